package httpclient

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"chainguard/internal/evidence/endpoint"
)

// A page holds the parts of an HTML response that this package uses.
type page struct {
	forms []*form
	text  string

	// csrf is the token that Rails and Laravel put in a meta element.
	csrf string
}

type form struct {
	action string

	// preset holds the hidden fields, and with them any framework's CSRF token.
	preset url.Values

	// texts and passwords name the fields that a user fills in.
	texts, passwords []string
	newPassword      bool
	hasButton        bool
}

func (r *Response) isHTML() bool { return strings.Contains(r.Header.Get("Content-Type"), "html") }

// page parses the response. It uses a tokenizer, which takes linear time however deeply the markup is nested.
func (r *Response) page() (p page) {
	if !r.isHTML() {
		return p
	}
	var text []string
	var open *form
	inScriptOrStyle := false
	for tokens := html.NewTokenizer(strings.NewReader(r.Body)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		switch {
		case token.Type == html.TextToken && !inScriptOrStyle:
			text = append(text, strings.Fields(token.Data)...)
		case token.Type == html.EndTagToken && token.Data == "form":
			open = nil
		case token.Type != html.StartTagToken && token.Type != html.SelfClosingTagToken:
		case token.Data == "form":
			open = &form{action: attribute(token, "action"), preset: url.Values{}}
			p.forms = append(p.forms, open)
		case (token.Data == "input" || token.Data == "button") && open != nil:
			open.add(token)
		case token.Data == "meta" && attribute(token, "name") == "csrf-token":
			p.csrf = attribute(token, "content")
		}
		inScriptOrStyle = token.Type == html.StartTagToken && (token.Data == "script" || token.Data == "style")
	}
	p.text = strings.Join(text, " ")
	return p
}

func attribute(token html.Token, name string) string {
	for _, a := range token.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func (f *form) add(input html.Token) {
	name := attribute(input, "name")
	kind := strings.ToLower(attribute(input, "type"))
	if input.Data == "button" && kind == "" {
		kind = "submit"
	}
	// The Enter key presses the first button, and plain PHP often looks for its name.
	if kind == "submit" && !f.hasButton {
		f.hasButton, kind = true, "hidden"
	}
	if name == "" {
		return
	}
	switch kind {
	case "hidden":
		f.preset.Add(name, attribute(input, "value"))
	case "password":
		f.passwords = append(f.passwords, name)
		f.newPassword = f.newPassword || attribute(input, "autocomplete") == "new-password"
	case "", "text", "email", "tel":
		f.texts = append(f.texts, name)
	}
}

// loginForm returns the page's login form, or nil. It skips forms for signing up and for
// changing or confirming a password.
func (p page) loginForm() *form {
	const maxTextFields = 2 // a name, and perhaps a code or a tenant
	for _, f := range p.forms {
		if len(f.passwords) == 1 && !f.newPassword && len(f.texts) > 0 && len(f.texts) <= maxTextFields &&
			!pathEndsIn(f.action, signUpWords) {
			return f
		}
	}
	return nil
}

const (
	loginWords  = "login signin logon"
	logoutWords = "logout signout logoff"
	signUpWords = "register signup"
)

// pathEndsIn reports whether a path ends in one of the words, ignoring case, hyphens,
// underscores and the extension: /users/sign_in, /wp-login.php.
func pathEndsIn(reference, words string) bool {
	reference, _, _ = strings.Cut(strings.ToLower(reference), "?")
	last := path.Base(reference)
	last = strings.NewReplacer("-", "", "_", "").Replace(strings.TrimSuffix(last, path.Ext(last)))
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.HasSuffix(last, word) })
}

// wall reports how a response demands a login, or "" if it does not. A login page that was
// requested directly does not count.
func wall(asked *url.URL, response *Response, p page) endpoint.Wall {
	moved := strings.TrimRight(response.URL.Path, "/") != strings.TrimRight(asked.Path, "/")
	switch {
	case response.Status == http.StatusUnauthorized:
		return endpoint.Unauthorized
	case response.Status == http.StatusForbidden:
		return endpoint.Forbidden
	case pathEndsIn(asked.Path, loginWords+" "+logoutWords+" "+signUpWords):
		return ""
	case moved && (pathEndsIn(response.URL.Path, loginWords) || p.loginForm() != nil),
		response.isRedirect() && pathEndsIn(response.Header.Get("Location"), loginWords):
		return endpoint.LoginRedirect
	case p.loginForm() != nil && response.Status/100 == 2:
		return endpoint.LoginForm
	}
	return ""
}
