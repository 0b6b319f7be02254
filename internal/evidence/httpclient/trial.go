package httpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task"
)

// statusPageExpired is Laravel's status for a CSRF token whose session has expired.
const statusPageExpired = 419

// An Outcome is the result of a trial, with secrets redacted.
type Outcome struct {
	Passed bool

	// Summary is the verdict with any advice. Body is the response as text.
	Summary, Body string
}

// Try sends a request, logs in again once if the session has expired, and records the response as evidence.
func (b *Browser) Try(ctx context.Context, c Client, trial endpoint.Trial) (Outcome, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	t, err := task.Current(c.session)
	if err != nil {
		return Outcome{}, err
	}
	// The routes are read before the request, so that a route edited during the request does not count as tested.
	routes, _ := endpoint.RoutesOf(c.session, t) // an invalid base URL is reported in the receipt
	a := attempt{browser: b, client: c, want: trial.Expectation()}
	if err := a.run(ctx, trial); err != nil {
		return Outcome{}, errors.New(b.secrets.hide(err.Error()))
	}
	problem := a.want.Problem(&a.exchange)
	outcome := Outcome{Passed: problem == "", Summary: b.secrets.hide(a.summary(problem)),
		Body: b.secrets.hide(a.body())}
	return outcome, errors.Join(routes.Record(c.session, &a.exchange, problem), evidence.Answered(ctx, c.session, t, &a.exchange))
}

// An attempt is a trial in progress.
type attempt struct {
	browser *Browser
	client  Client
	want    endpoint.Expectation

	request  Request
	response *Response
	exchange endpoint.Exchange
	notes    []string
}

func (a *attempt) run(ctx context.Context, trial endpoint.Trial) (err error) {
	if a.request, a.exchange.Data, err = a.client.requestFor(trial); err != nil {
		return err
	}
	a.browser.secrets.addSent(a.request, a.exchange.Data)
	if err := a.send(ctx); err != nil {
		return err
	}
	site := a.browser.site(a.request.URL)
	if a.loggedOut() {
		site.login = nil
	}
	login := site.login
	if login == nil || !a.expired() {
		return nil
	}
	// A failed login is forgotten together with the site. It is not retried, so it cannot lock the account.
	if _, err := a.browser.login(ctx, a.client, *login); err != nil {
		a.notes = append(a.notes, "A fresh login failed: "+err.Error())
		return nil
	}
	a.notes = append(a.notes, "The session seemed to have expired, so this is the response after one fresh login.")
	return a.send(ctx)
}

func (a *attempt) send(ctx context.Context) error {
	response, p, err := a.browser.visit(ctx, a.client, a.request)
	if err != nil {
		return err
	}
	u := a.request.URL
	a.response = response
	// The name is stored, so it leaves out the query and whatever in the path may be a token.
	path := redact.InPath(u.EscapedPath()).Hide(u.EscapedPath())
	a.exchange = endpoint.Exchange{Method: a.request.Method, URL: u, Data: a.exchange.Data,
		Name:  words.Line(a.browser.secrets.hide(a.request.Method+" "+path), 200),
		First: response.first().Status, Location: response.first().Header.Get("Location"),
		Final: response.URL, Status: response.Status, Body: response.Body, Visible: p.text, Wall: wall(u, response, p)}
	return nil
}

// loggedOut reports whether the session was ended on purpose, which a fresh login would undo.
func (a *attempt) loggedOut() bool {
	x := &a.exchange
	return x.First < 400 && (pathEndsIn(x.URL.Path, logoutWords) || (x.Method == http.MethodDelete && pathEndsIn(x.URL.Path, "session")))
}

// expired reports whether a fresh login may help, and the request can safely be sent again.
func (a *attempt) expired() bool {
	x := &a.exchange
	switch {
	case a.request.Header.Get("Authorization") != "" || a.request.Header.Get("Cookie") != "":
		return false // the caller is trying credentials of their own
	case !isSafe(x.Method) && len(a.response.Redirects) > 0 && (len(a.response.Redirects) > 1 || x.Wall != endpoint.LoginRedirect):
		return false // the request was carried out, and only a later page needs a login
	case x.Wall == endpoint.LoginRedirect:
		return true
	}
	return (x.Wall != "" || x.Status == statusPageExpired) && a.want.Problem(x) != ""
}

func (a *attempt) summary(problem string) string {
	lines := []string{a.exchange.Line(problem) + "."}
	if len(a.response.Redirects) > 0 {
		lines = append(lines, "It ended at "+endpoint.Origin(a.response.URL)+words.Clip(a.response.URL.EscapedPath(), 200))
	} else if a.response.isRedirect() {
		lines = append(lines, "Location: "+words.Line(a.browser.secrets.hide(a.exchange.Location), 300))
	}
	if problem != "" && problem == string(a.exchange.Wall) && len(a.notes) == 0 {
		lines = append(lines, "Log in with chainguard_login. "+
			"If this response is the expected one, say so with expect_status and expect_body.")
	}
	if a.response.Truncated {
		lines = append(lines, fmt.Sprintf("Only the first %d KB of the body were read (http.max_body_kb).", a.client.maxBody()>>10))
	}
	return strings.Join(append(lines, a.notes...), "\n")
}

func (a *attempt) body() string {
	if raw := []byte(a.response.Body); textfile.IsBinary(raw) {
		contentType := cmp.Or(a.response.Header.Get("Content-Type"), http.DetectContentType(raw))
		return fmt.Sprintf("(%d bytes of %s)", len(raw), words.Line(contentType, 100))
	}
	return strings.TrimSpace(strings.ToValidUTF8(cmp.Or(a.exchange.Visible, endpoint.Unescaped(a.response.Body)), "\uFFFD"))
}
