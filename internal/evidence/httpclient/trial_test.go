package httpclient

import (
	"fmt"
	"net/http"
	"testing"

	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task"
)

func TestPathsLieBelowTheBaseURLAndOnlyItsServerIsEvidence(t *testing.T) {
	v := newVisitor(t)
	s := v.client.session
	other := v.serve(func(http.ResponseWriter, *http.Request) {})
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/away" {
			http.Redirect(w, r, other, http.StatusFound)
		}
		if r.URL.Query().Has("broken") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprintf(w, "[%s]", r.URL.Path)
	})
	s.Project.Config.HTTP.BaseURL = own + "/api"
	if err := s.Write(task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}.Touch()); err != nil {
		t.Fatal(err)
	}
	want := func(evidence task.Evidence) {
		t.Helper()
		current, _ := task.Current(s)
		routes, err := endpoint.RoutesOf(s, current)
		if got, lines := routes.Evidence(); got != evidence || err != nil {
			t.Errorf("want %s, got %s: %v (%v)", evidence, got, lines, err)
		}
	}
	v.try(endpoint.Trial{URL: other}, "passed")
	v.try(endpoint.Trial{URL: "/away"}, "passed")
	want(task.NoEvidence)
	v.try(endpoint.Trial{URL: "/cart", ExpectStatus: 201}, "expected 201")
	want(task.Failed)
	for _, path := range []string{"cart", "/cart", "//cart", "/api/cart", "/cart?next=http://shop.test"} {
		v.try(endpoint.Trial{URL: path}, "[/api/cart]")
	}
	want(task.Passed)
	v.try(endpoint.Trial{URL: "/other?broken"}, "a server error")
	want(task.Failed)
	v.try(endpoint.Trial{URL: "/other"}, "passed")
	want(task.Passed)
	v.try(endpoint.Trial{URL: "/cart?broken"}, "a server error")
	want(task.Failed)
	v.try(endpoint.Trial{URL: "/cart"}, "passed")
	want(task.Passed)
}
