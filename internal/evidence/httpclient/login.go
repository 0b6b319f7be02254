package httpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/nesting"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence/endpoint"
)

// Login signs in with the form at the login URL or, if there is no form, with JSON. It replaces the
// cookies and tokens for that origin, and returns a description of what it did.
func (b *Browser) Login(ctx context.Context, c Client, login endpoint.Login) (string, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	how, err := b.login(ctx, c, login)
	if err != nil {
		return "", errors.New("the login failed: " + b.secrets.hide(err.Error()))
	}
	return how, nil
}

func (b *Browser) login(ctx context.Context, c Client, login endpoint.Login) (string, error) {
	u, err := endpoint.Resolve(c.session, login.URL)
	if err != nil {
		return "", err
	}
	origin := endpoint.Origin(u)
	login.URL = u.String() // the base URL may change before the next login
	b.secrets.add(login.Password, minPasswordLength)
	delete(b.sites, origin)
	response, p, err := b.visit(ctx, c, Request{Method: http.MethodGet, URL: u})
	if err != nil {
		return "", err
	}
	request := jsonLogin(u, login)
	how := "JSON"
	if f := p.loginForm(); f != nil {
		if request, err = formLogin(response, f, login); err != nil {
			return "", err
		}
		how = "its form"
	}
	for _, target := range []*url.URL{response.URL, request.URL} {
		if endpoint.Origin(target) != origin {
			return "", fmt.Errorf("the login page leads to another origin, %s, so the password was not sent. "+
				"If it belongs there, give that login_url", endpoint.Origin(target))
		}
	}
	if err := b.submit(ctx, c, request, login); err != nil {
		return "", err
	}
	site := b.site(u)
	kept := "cookies are"
	if site.login = &login; site.authorization != "" {
		kept = "token is"
	}
	return fmt.Sprintf("Logged in at %s with %s. The %s sent with later requests to that origin.", origin, how, kept), nil
}

func jsonLogin(u *url.URL, login endpoint.Login) Request {
	fields := map[string]any{}
	setField(fields, login.UsernameField, login.Username)
	setField(fields, login.PasswordField, login.Password)
	return Request{Method: http.MethodPost, URL: u, Header: http.Header{"Content-Type": {jsonType}, "Accept": {jsonType}},
		Body: asText(fields)}
}

// setField nests a name that is written as in a Rails form: user[email].
func setField(fields map[string]any, name, value string) {
	outer, inner, nested := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	if !nested {
		fields[name] = value
	} else if within, ok := fields[outer].(map[string]any); ok {
		within[inner] = value
	} else {
		fields[outer] = map[string]any{inner: value}
	}
}

// formLogin builds the request that submits a login form. If the form lacks the configured
// username field, its first text field is used.
func formLogin(shown *Response, f *form, login endpoint.Login) (Request, error) {
	target, err := shown.link(f.action)
	if err != nil {
		return Request{}, fmt.Errorf("the form's action: %w", err)
	}
	name := f.texts[0]
	if slices.Contains(f.texts, login.UsernameField) {
		name = login.UsernameField
	}
	f.preset.Set(name, login.Username)
	f.preset.Set(f.passwords[0], login.Password)
	return Request{Method: http.MethodPost, URL: target, Body: f.preset.Encode(),
		Header: http.Header{"Content-Type": {formType}, "Accept": {"text/html, */*"}, "Referer": {shown.URL.String()}}}, nil
}

// submit sends the credentials and keeps the token, if one comes back.
func (b *Browser) submit(ctx context.Context, c Client, request Request, login endpoint.Login) error {
	jar := b.site(request.URL).jar
	before := fmt.Sprint(jar.Cookies(request.URL))
	response, p, err := b.visit(ctx, c, request)
	if err == nil && request.Header.Get("Content-Type") == jsonType && b.prepareRetry(ctx, c, &request, response, login) {
		before = fmt.Sprint(jar.Cookies(request.URL))
		response, p, err = b.visit(ctx, c, request)
	}
	if err != nil {
		return err
	}
	token := ""
	if endpoint.Origin(response.URL) == endpoint.Origin(request.URL) {
		token = tokenIn(response)
		b.secrets.add(token, minPasswordLength)
	}
	if reason := loginFailure(response, p, token != "" || fmt.Sprint(jar.Cookies(request.URL)) != before); reason != "" {
		detail := words.Line(b.secrets.hide(cmp.Or(p.text, endpoint.Unescaped(response.Body))), 400)
		return fmt.Errorf("%s (status %d). %s", reason, response.Status, detail)
	}
	if token != "" {
		b.site(request.URL).authorization = "Bearer " + token
	}
	return nil
}

// prepareRetry prepares a second attempt if the endpoint rejected a JSON login without
// checking the credentials, and reports whether it did.
func (b *Browser) prepareRetry(ctx context.Context, c Client, request *Request, response *Response, login endpoint.Login) bool {
	if response.Status == statusPageExpired {
		// Laravel Sanctum sets its CSRF cookie at a separate URL.
		cookieURL := request.URL.ResolveReference(&url.URL{Path: "/sanctum/csrf-cookie"})
		_, _, err := b.visit(ctx, c, Request{Method: http.MethodGet, URL: cookieURL})
		return err == nil
	}
	if !wantsForm(response) {
		return false
	}
	if gjson.Get(response.Body, `detail.#(loc.1=="username")`).Exists() {
		login.UsernameField = "username"
	}
	request.Header.Set("Content-Type", formType)
	request.Body = url.Values{login.UsernameField: {login.Username}, login.PasswordField: {login.Password}}.Encode()
	return true
}

// wantsForm reports whether the endpoint expects a form rather than JSON, as OAuth's password flow does.
func wantsForm(response *Response) bool {
	return response.Status == http.StatusUnsupportedMediaType ||
		(response.Status == http.StatusUnprocessableEntity && gjson.Get(response.Body, `detail.#(loc.1=="password")`).Exists())
}

// loginFailure returns the reason why a response shows that the login failed, or "" if it succeeded. A 404 after
// a redirect is not a failure, because Django's default redirect target does not exist.
func loginFailure(response *Response, p page, gaveCredential bool) string {
	// A 307 or 308 only forwards the request. Any other redirect is the application's response to it.
	redirected := slices.ContainsFunc(response.Redirects, func(r *Response) bool { return r.Status < http.StatusTemporaryRedirect })
	denied := func(path string) bool { return gjson.Get(response.Body, path).Type == gjson.False }
	switch {
	case p.loginForm() != nil || (redirected && pathEndsIn(response.URL.Path, loginWords)):
		return "the login page came back"
	case response.Status == http.StatusUnauthorized, response.Status >= 400 && !redirected, denied("success"), denied("ok"):
		return "the application refused it"
	case !gaveCredential && !redirected:
		return "the response has neither a token nor a new cookie"
	}
	return ""
}

// tokenIn finds a bearer token under the names that frameworks give it.
func tokenIn(response *Response) string {
	if token, ok := strings.CutPrefix(response.Header.Get("Authorization"), "Bearer "); ok {
		return token
	}
	if !nesting.ValidJSON(response.Body) {
		return ""
	}
	for _, within := range []string{
		"", "data.", "user.", "result.", "tokens.", "token.",
		"authorization.", "authorisation.", "data.tokens.", "session.", "data.user.",
	} {
		for name := range strings.FieldsSeq("access_token accessToken token access jwt auth_token authToken plainTextToken id_token") {
			if token := gjson.Get(response.Body, within+name); token.Type == gjson.String && token.Str != "" {
				return strings.TrimPrefix(token.Str, "Bearer ")
			}
		}
	}
	return ""
}
