package httpclient

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"

	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task/session"
)

// Browsers holds every session's cookies and logins, in memory only. The zero value is ready.
type Browsers struct {
	mutex sync.Mutex
	open  map[string]*Browser
}

// For returns the browser of a session in its worktree.
func (all *Browsers) For(s *session.Session) *Browser {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	key := s.ID + "\x00" + s.Project.Tree.Root
	if all.open == nil {
		all.open = map[string]*Browser{}
	}
	if all.open[key] == nil {
		all.open[key] = &Browser{}
	}
	return all.open[key]
}

// A Browser holds one session's cookies, tokens and logins for the applications that it
// visits. The zero value is ready to use.
type Browser struct {
	// mutex is held for a whole call, so that parallel calls share one fresh login.
	mutex   sync.Mutex
	sites   map[string]*site
	secrets secrets
}

// A site is the state for one origin. Each has its own cookie jar, because a shared jar would ignore the port.
type site struct {
	jar           *cookiejar.Jar
	authorization string
	csrf          string

	// login is the last login that succeeded here, or nil.
	login *endpoint.Login
}

func (b *Browser) site(u *url.URL) *site {
	origin := endpoint.Origin(u)
	if b.sites == nil {
		b.sites = map[string]*site{}
	}
	if b.sites[origin] == nil {
		jar, _ := cookiejar.New(nil) // cannot fail
		b.sites[origin] = &site{jar: jar}
	}
	return b.sites[origin]
}

// Clear forgets all cookies, tokens and passwords.
func (b *Browser) Clear() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.sites, b.secrets = nil, nil
}

// visit is like [Client.Do], but sends and updates the cookies and tokens of each origin in the chain of redirects.
func (b *Browser) visit(ctx context.Context, c Client, request Request) (*Response, page, error) {
	response, err := c.follow(ctx, request, func(ctx context.Context, step Request) (*Response, error) {
		site := b.site(step.URL)
		step.Header = site.headersFor(step)
		response, err := c.send(ctx, step)
		if err == nil && site.adoptScheme(step, response) {
			step.Header.Set("Authorization", site.authorization)
			response, err = c.send(ctx, step)
		}
		if err == nil {
			cookies := (&http.Response{Header: response.Header}).Cookies()
			site.jar.SetCookies(step.URL, cookies)
			b.secrets.addCookies(cookies)
		}
		return response, err
	})
	if err != nil {
		return nil, page{}, err
	}
	p := response.page()
	site := b.site(response.URL)
	site.csrf = cmp.Or(p.csrf, site.csrf)
	return response, p, nil
}

// headersFor returns a request's headers with the site's credentials added. Headers that
// the caller set take precedence.
func (s *site) headersFor(request Request) http.Header {
	var pairs []string
	header := http.Header{"Accept": {"*/*"}}
	if s.authorization != "" {
		header.Set("Authorization", s.authorization)
		header.Set("Accept", jsonType+", */*") // otherwise Laravel responds to an expired token with a redirect or a 500
	}
	cookies := s.jar.Cookies(request.URL)
	for _, cookie := range cookies {
		pairs = append(pairs, cookie.String())
	}
	if len(pairs) > 0 {
		header.Set("Cookie", strings.Join(pairs, "; "))
	}
	if !isSafe(request.Method) {
		s.addCSRF(header, request.URL, cookies)
	}
	maps.Copy(header, request.Header)
	return header
}

// adoptScheme switches from "Bearer" to the scheme that a 401 response asks for, and reports
// whether it did. Django REST framework, for example, wants "Token".
func (s *site) adoptScheme(sent Request, response *Response) bool {
	token, isBearer := strings.CutPrefix(s.authorization, "Bearer ")
	scheme, _, _ := strings.Cut(response.Header.Get("WWW-Authenticate"), " ")
	sentOurToken := isBearer && sent.Header.Get("Authorization") == s.authorization
	if !sentOurToken || response.Status != http.StatusUnauthorized || (scheme != "Token" && scheme != "JWT") {
		return false
	}
	s.authorization = scheme + " " + token
	return true
}

func isSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// addCSRF sends the token back as a page's own script would.
func (s *site) addCSRF(header http.Header, u *url.URL, cookies []*http.Cookie) {
	header.Set("Origin", endpoint.Origin(u))
	header.Set("Referer", endpoint.Origin(u)+"/")
	if s.csrf != "" {
		header.Set("X-CSRF-Token", s.csrf)
	}
	for _, cookie := range cookies {
		switch cookie.Name {
		case "csrftoken":
			header.Set("X-CSRFToken", cookie.Value)
		case "XSRF-TOKEN":
			token, _ := url.PathUnescape(cookie.Value)
			header.Set("X-XSRF-Token", token)
			header.Del("X-CSRF-Token") // Laravel prefers it, and it may date from before the login
		}
	}
}
