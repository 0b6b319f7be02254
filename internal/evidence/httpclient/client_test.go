package httpclient

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/project"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// A visitor resolves every host name to loopback, so no test reaches past its own servers.
type visitor struct {
	Browser
	t      *testing.T
	client Client
}

func newVisitor(t *testing.T) *visitor {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	p, err := project.Find(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := session.NewBlocking(p, "test")
	t.Cleanup(s.Close)
	return &visitor{t: t, client: Client{session: s, lookup: resolveTo("127.0.0.1")}}
}

func resolveTo(address string) func(context.Context, string, string) ([]netip.Addr, error) {
	return func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(address)}, nil
	}
}

func (v *visitor) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	v.t.Cleanup(server.Close)
	return server.URL
}

// try runs a trial and checks the text of its outcome or error.
func (v *visitor) try(trial endpoint.Trial, want string) string {
	v.t.Helper()
	if trial.Method == "" {
		trial.Method = "GET"
	}
	outcome, err := v.Try(v.t.Context(), v.client, trial)
	got := fmt.Sprintf("%s\n%s\n%v", outcome.Summary, outcome.Body, err)
	if !strings.Contains(got, want) {
		v.t.Errorf("%s %s: want %q in:\n%.500s", trial.Method, trial.URL, want, got)
	}
	return got
}

func TestRedirectToAnotherHostNeedsApproval(t *testing.T) {
	v := newVisitor(t)
	var reached atomic.Int32
	other := strings.Replace(v.serve(func(http.ResponseWriter, *http.Request) { reached.Add(1) }), "127.0.0.1", "other.test", 1)
	own := v.serve(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusFound) })
	v.try(endpoint.Trial{URL: own}, "trust https://other.test")
	target, _ := endpoint.Parse(other)
	if _, err := v.client.Do(t.Context(), Request{Method: "GET", URL: target}); err == nil || reached.Load() != 0 {
		t.Fatalf("an unapproved host was reached (%v)", err)
	}
	if err := approval.Grant(v.client.session, endpoint.HostRequests(target)); err != nil {
		t.Fatal(err)
	}
	v.try(endpoint.Trial{URL: own}, "passed: GET / answered 302, then 200")
	if response, err := v.client.Do(t.Context(), Request{Method: "GET", URL: target}); err != nil || response.Status != 200 {
		t.Errorf("got %+v, %v", response, err)
	}
}

func TestLoopbackNameMustResolveToLoopback(t *testing.T) {
	v := newVisitor(t)
	own := strings.Replace(v.serve(func(http.ResponseWriter, *http.Request) {}), "127.0.0.1", "shop.localhost", 1)
	v.try(endpoint.Trial{URL: own}, "passed")
	// Were the check missing, this address would still lead only to the test's own server.
	v.client.lookup = resolveTo("0.0.0.0")
	v.try(endpoint.Trial{URL: own}, "which is not loopback")
}

func TestCredentialsStayAtTheirOrigin(t *testing.T) {
	v := newVisitor(t)
	other := v.serve(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if seen := fmt.Sprint(r.Header, string(body)); strings.Contains(seen, "private") {
			t.Errorf("another port got %s", seen)
		}
	})
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/login":
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: "private"})
			fmt.Fprint(w, `{"token": "private"}`)
		case "/form":
			fmt.Fprintf(w, `<html><form action="%s"><input name=u><input type=password name=p></form>`, other)
		case "/moved":
			http.Redirect(w, r, other, http.StatusTemporaryRedirect)
		default:
			http.Redirect(w, r, other, http.StatusFound)
		}
	})
	v.logIn(own+"/form", "private", "another origin")
	v.logIn(own+"/moved", "private", "another origin")
	v.logIn(own+"/login", "private", "Logged in")
	v.try(endpoint.Trial{URL: other}, "passed")
	v.try(endpoint.Trial{URL: own, Method: "POST", Data: "a=private", Headers: map[string]string{"X-Own": "private"}}, "passed")
	v.try(endpoint.Trial{URL: own + "/moved", Method: "POST", Data: "a=private"}, "send the body on to another origin")
}

func TestBounds(t *testing.T) {
	v := newVisitor(t)
	v.client.session.Project.Config.HTTP.MaxBodyKB = 4
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/endless":
			w.Header().Set("Content-Encoding", "gzip")
			for packed := gzip.NewWriter(w); r.Context().Err() == nil; _ = packed.Flush() {
				fmt.Fprint(packed, strings.Repeat("a", 1<<16))
			}
		case "/silent":
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		default:
			http.Redirect(w, r, "/loop", http.StatusFound)
		}
	})
	if got := v.try(endpoint.Trial{URL: own + "/endless"}, "first 4 KB"); len(got) > 5000 {
		t.Errorf("%d bytes were kept", len(got))
	}
	v.try(endpoint.Trial{URL: own + "/loop"}, "10 redirects")
	v.try(endpoint.Trial{URL: own, Method: "POST", Data: strings.Repeat("a", 5000)}, "the limit is 4096")
	v.try(endpoint.Trial{URL: own, Headers: map[string]string{"X-A": "b\r\nX-C: d"}}, "invalid header")
	v.try(endpoint.Trial{URL: own, Method: "CONNECT"}, "method must be one of")
	v.client.session.Project.Config.HTTP.TimeoutSeconds = 1
	v.try(endpoint.Trial{URL: own + "/silent"}, "a complete response within 1s")
}

func TestData(t *testing.T) {
	v := newVisitor(t)
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s|%s|%s", r.URL.RawQuery, r.Header.Get("Content-Type"), body)
	})
	data := map[string]any{"q": "a=b c", "n": []any{1.0, 12000000.0}, "user": map[string]any{"id": true}}
	const encoded = "n=1&n=12000000&q=a%3Db+c&user%5Bid%5D=true"
	v.try(endpoint.Trial{URL: own, Method: "PUT", Data: data}, `|application/json|{"n":[1,12000000],"q":"a=b c","user":{"id":true}}`)
	v.try(endpoint.Trial{URL: own, Method: "POST", Data: data, Form: true}, "|"+formType+"|"+encoded)
	v.try(endpoint.Trial{URL: own, Method: "POST", Data: data, Headers: map[string]string{"content-type": formType}}, encoded)
	v.try(endpoint.Trial{URL: own + "?x=1", Data: data}, "x=1&"+encoded+"||")
	v.try(endpoint.Trial{URL: own, Method: "POST", Data: `{"broken":`}, `|application/json|{"broken":`)
}

func TestLoopbackMaySignItsOwnCertificate(t *testing.T) {
	v := newVisitor(t)
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	v.try(endpoint.Trial{URL: server.URL, ExpectStatus: 404}, "passed")
	v.client.session.Project.Config.Trust.Hosts = []string{"other.test"}
	v.try(endpoint.Trial{URL: strings.Replace(server.URL, "127.0.0.1", "other.test", 1)}, "certificate")
}

func TestRequestsAsModelsWriteThem(t *testing.T) {
	v := newVisitor(t)
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/add":
			http.Redirect(w, r, "/add/", http.StatusMovedPermanently)
		case "/escaped":
			fmt.Fprint(w, `{"name": "Caf\u00e9 \"a\"", "link": "\/cart\\", "": ""}`)
		default:
			fmt.Fprintf(w, "%s|%s|%s", r.URL.Path, r.URL.RawQuery, r.PostFormValue("a"))
		}
	})
	v.client.session.Project.Config.HTTP.BaseURL = own + "/api"
	v.try(endpoint.Trial{URL: strings.TrimPrefix(own, "http://") + "/cart?q=é 1"}, "\n/cart|q=%C3%A9%201|")
	v.try(endpoint.Trial{URL: "/api?q=1"}, "\n/api|q=1|")
	v.try(endpoint.Trial{URL: own, Method: "POST", Data: `{"a": "b c"}`, Headers: map[string]string{"Content-Type": partsType}}, "||b c")
	v.try(endpoint.Trial{URL: own + "/add", Method: "POST"}, "it was not carried out")
	v.try(endpoint.Trial{URL: own + "/add"}, "passed")
	v.try(endpoint.Trial{URL: own + "/escaped", ExpectBody: `"name":"Café`}, "passed")
	v.try(endpoint.Trial{URL: own + "/escaped"}, `{"name": "Café \"a\"", "link": "/cart\\", "": ""}`)
}

func TestEventStreamIsReadUpToTheExpectedText(t *testing.T) {
	v := newVisitor(t)
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, ": hello\n\ndata: one\n\ndata: two\r\n\r\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	v.try(endpoint.Trial{URL: own}, "data: one\n<nil>")
	v.try(endpoint.Trial{URL: own, ExpectBody: "two"}, "passed")
	v.client.session.Project.Config.HTTP.TimeoutSeconds = 1
	v.try(endpoint.Trial{URL: own, ExpectBody: "three"}, "the expected text is not in the answer")
}

func TestServerThatIsDown(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	newVisitor(t).try(endpoint.Trial{URL: server.URL}, "Start the application")
}

func TestSecretThatWasSentIsHiddenWithoutItsName(t *testing.T) {
	v := newVisitor(t)
	own := v.serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "bad value Tr0ub4dor3x") })
	for _, trial := range []endpoint.Trial{
		{URL: own, Method: "POST", Data: map[string]any{"password": "Tr0ub4dor3x"}},
		{URL: own + "?api_key=Tr0ub4dor3x"},
		{URL: own, Headers: map[string]string{"Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte("ada:Tr0ub4dor3x"))}},
	} {
		v.Clear()
		v.try(trial, "bad value [redacted]")
	}
}
