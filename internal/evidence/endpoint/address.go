// Package endpoint knows where the running application is, which hosts need a
// user's approval, which files serve requests, and what requests have proven.
// Hooks link it, so it sends nothing; package httpclient does.
package endpoint

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const maxURLLength = 8000

// Parse reads an absolute http or https URL. Its errors never repeat the text, which may contain a secret.
func Parse(text string) (*url.URL, error) {
	if len(text) > maxURLLength {
		return nil, fmt.Errorf("the URL is longer than %d bytes", maxURLLength)
	}
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil:
		return nil, errors.New("the URL cannot be read; look for a bad port, % escape or control character")
	case (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "":
		return nil, errors.New("the URL must start with http:// or https:// and a host, as in http://localhost:8000")
	case u.User != nil:
		return nil, errors.New("the URL must not contain a user or password; use chainguard_login or an Authorization header")
	case strings.ContainsFunc(u.Host, func(r rune) bool { return r > '~' }):
		return nil, errors.New("write the URL's host in ASCII (its xn-- form), so that a user can tell it from a look-alike")
	}
	u.Host = strings.ToLower(u.Host)
	u.Fragment = ""
	u.RawQuery = EscapeQuery(u.RawQuery)
	u.Path = cmp.Or(u.Path, "/")
	return u, nil
}

// EscapeQuery escapes what is not allowed in a request line, and leaves the rest as it was written.
func EscapeQuery(query string) string {
	var escaped []byte
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' || strings.IndexByte(`"#<>`, c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// IsURL reports whether text is meant as an absolute URL rather than a path or a command.
func IsURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && !strings.ContainsAny(scheme, "/? ")
}

// withScheme completes localhost:8000/cart, as a loopback host needs no scheme.
func withScheme(text string) string {
	text = strings.TrimSpace(text)
	if u, err := Parse("http://" + text); err == nil && !IsURL(text) && IsLoopback(u.Hostname()) {
		return "http://" + text
	}
	return text
}

// Resolve reads a URL, or a path below the base URL.
func Resolve(s *session.Session, text string) (*url.URL, error) {
	if text = withScheme(text); IsURL(text) {
		return Parse(text)
	}
	base, err := Base(s, s.Project.Tree.Root)
	if err != nil {
		return nil, err
	}
	if base == nil {
		return nil, errors.New("no base URL is set; call chainguard_set_base_url, or give a whole URL")
	}
	path := "/" + strings.TrimLeft(text, "/")
	prefix := strings.TrimRight(base.EscapedPath(), "/")
	if bare, _, _ := strings.Cut(path, "?"); !strings.HasPrefix(bare+"/", prefix+"/") {
		path = prefix + path
	}
	return Parse(base.Scheme + "://" + base.Host + path)
}

// Base returns a worktree's base URL, or nil.
func Base(s *session.Session, root string) (*url.URL, error) {
	text := cmp.Or(note.BaseURL(root).Get(s), s.Project.Config.HTTP.BaseURL)
	if text == "" {
		return nil, nil
	}
	base, err := ParseBase(text)
	if err != nil {
		return nil, fmt.Errorf("http.base_url in config.yaml: %w", err)
	}
	return base, nil
}

// ParseBase is Parse for a URL that is stored.
func ParseBase(text string) (*url.URL, error) {
	text = withScheme(text)
	base, err := Parse(text)
	if err == nil && (base.RawQuery != "" || redact.Text(text) != text) {
		return nil, errors.New("a base URL is stored, so it may contain no query and no secret")
	}
	return base, err
}

// SetBase stores the base URL or, for nil, goes back to the config's. Dropping
// or replacing one changes what the gate asks for, so the receipt shows it.
func SetBase(s *session.Session, base *url.URL) error {
	text := ""
	if base != nil {
		text = base.String()
	}
	ops := []session.Op{note.BaseURL(s.Project.Tree.Root).Set(s, text)}
	if before, _ := Base(s, s.Project.Tree.Root); before != nil && before.String() != text {
		amendment := fmt.Sprintf("base URL changed from %s to %s", before, cmp.Or(text, s.Project.Config.HTTP.BaseURL, "none"))
		ops = append(ops, task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}.Add(task.Amendment, amendment))
	}
	return s.Write(ops...)
}

// IsLoopback reports whether a host is named as this machine. Whoever connects
// must still check what a name resolves to.
func IsLoopback(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLoopback()
	}
	host = strings.TrimSuffix(host, ".")
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// Origin is a URL's scheme, host and port, with a default port left out.
func Origin(u *url.URL) string {
	if u.Scheme == "https" {
		return "https://" + strings.TrimSuffix(u.Host, ":443")
	}
	return "http://" + strings.TrimSuffix(u.Host, ":80")
}

// sameServer treats localhost and 127.0.0.1 on one port as the same application.
func sameServer(a, b *url.URL) bool {
	return Origin(a) == Origin(b) || (IsLoopback(a.Hostname()) && IsLoopback(b.Hostname()) && a.Port() == b.Port())
}

// HostRequests is what the user must approve before a request goes to u.
func HostRequests(u *url.URL) []approval.Request {
	if u == nil || IsLoopback(u.Hostname()) {
		return nil
	}
	return []approval.Request{{Kind: approval.KindHost, Subject: u.Hostname(), Lasting: true,
		Question: "Let Chainguard send HTTP requests to " + u.Hostname() + ", now and later?"}}
}

// RequestsFor is HostRequests for URLs and paths as given. One that cannot be read needs nothing, as it is never sent.
func RequestsFor(s *session.Session, targets ...string) []approval.Request {
	var requests []approval.Request
	for _, target := range targets {
		u, _ := Resolve(s, target)
		requests = append(requests, HostRequests(u)...)
	}
	return requests
}

// HowToApprove tells how a user approves a host outside the client.
func HowToApprove(s *session.Session, host string) string {
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return "The user can approve it in a terminal (" + s.Project.Command() + " trust " + words.ShellWord("https://"+host) +
		") or under trust.hosts in their own config.yaml"
}
