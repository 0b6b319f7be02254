package bridge

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"chainguard/internal/project"
	"chainguard/internal/rules"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

type object = map[string]any

// A mock is the part of the service that the bridge uses.
type mock struct {
	memories []object
	writes   []string

	// override, if it returns true, has answered in the mock's place.
	override func(http.ResponseWriter, *http.Request) bool
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if m.override != nil && m.override(w, r) {
		return
	}
	var body object
	_ = json.NewDecoder(r.Body).Decode(&body)
	hash := path.Base(r.URL.Path)
	if r.Method == http.MethodPost {
		hash = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ToLower(body["content"].(string)))))
	}
	at := slices.IndexFunc(m.memories, func(memory object) bool { return memory["content_hash"] == hash })
	answer := object{"success": (at < 0) == (r.Method == http.MethodPost), "content_hash": hash}
	switch {
	case r.Header.Get("X-API-Key") != "key":
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method == http.MethodGet:
		page, _ := strconv.Atoi(r.FormValue("page"))
		answer = object{"memories": append([]object{},
			m.memories[min((page-1)*100, len(m.memories)):min(page*100, len(m.memories))]...), "has_more": page*100 < len(m.memories)}
	case answer["success"] == false:
	case r.Method == http.MethodPost:
		body["content_hash"] = hash
		m.memories = append(m.memories, body)
		m.writes = append(m.writes, r.Method)
	case r.Method == http.MethodPut:
		m.memories[at]["metadata"] = body["metadata"]
		m.writes = append(m.writes, r.Method)
	default:
		m.memories = slices.Delete(m.memories, at, at+1)
		m.writes = append(m.writes, r.Method)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func serve(t *testing.T) *mock {
	m := &mock{}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	t.Setenv("MEMORY_BRIDGE_URL", server.URL+"/api")
	t.Setenv("MEMORY_BRIDGE_API_KEY", "key")
	return m
}

// A user has a home of their own, with approved rules named prefix-0 and so on.
type user struct {
	*session.Session
	t *testing.T
}

func newPerson(t *testing.T, prefix string, count int) user {
	t.Setenv("INSTINCTS_PATH", "")
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	p, err := project.Find(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := session.New(p, "")
	err = instinct.Edit(rules.Store(s).File, func(book *instinct.Book) (err error) {
		for n := 0; n < count && err == nil; n++ {
			err = book.Put(&instinct.Instinct{ID: fmt.Sprint(prefix, "-", n), Rule: "Use pnpm here and never npm.",
				Domain: "js", Tags: []string{"js"},
				Triggers: []string{`\bnpm\b`}, Confidence: 0.6, MinConfidence: 0.5, ApprovedBy: instinct.Human, Active: true})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return user{s, t}
}

func (p user) do(change rules.Change) {
	p.t.Helper()
	if _, err := rules.Apply(p.Session, change, func([]approval.Request) error { return nil }); err != nil {
		p.t.Fatal(err)
	}
}

func (p user) sync(options Options, want string) *Report {
	p.t.Helper()
	report, err := Sync(p.t.Context(), p.Session, options)
	if err != nil || !strings.Contains(report.String(), want) || (len(report.Problems) > 0 && !strings.Contains(want, "refused")) {
		p.t.Fatalf("want %q; got %.300s, %v", want, report, err)
	}
	return report
}

func reword(id, text string) rules.Tuning {
	return rules.Tuning{ID: id, Values: map[string]string{"rule": text}}
}

// exchange runs the checks that must pass with both the mock and the real service.
func exchange(t *testing.T, prefix string) {
	const count = 105
	first := prefix + "-0"
	ours := newPerson(t, prefix, count)
	theirs := newPerson(t, prefix, 0)
	ours.sync(Options{DryRun: true}, "Pushed")
	if report := ours.sync(Options{}, "Pushed"); len(report.Pushed) != count {
		t.Fatalf("%d were pushed", len(report.Pushed))
	}
	ours.sync(Options{}, "in sync")
	for _, change := range []rules.Change{rules.Outcome{ID: first, Result: "positive", Delta: 0.1},
		reword(first, "Use yarn here and never npm."), reword(first, "Use pnpm here and never npm."),
		reword(first, "Use pnpm here and NEVER npm.")} {
		ours.do(change)
		ours.sync(Options{}, "Pushed: "+first)
		ours.sync(Options{}, "in sync")
	}

	if report := theirs.sync(Options{}, "Pulled"); len(report.Pulled) != count {
		t.Fatalf("%d were pulled", len(report.Pulled))
	}
	pulled, err := rules.Load(theirs.Session).Find(first)
	if err != nil || pulled.ApprovedBy != instinct.Auto || pulled.Active || pulled.Confidence != 0.7 ||
		!strings.Contains(pulled.Rule, "NEVER") {
		t.Fatalf("pulled %+v, %v", pulled.Instinct, err)
	}
	theirs.do(rules.Approval{ID: first})
	theirs.sync(Options{}, "in sync")
	theirs.do(reword(first, "Use bun here and never npm."))
	theirs.sync(Options{}, "differs (--force replaces it): "+first)
	theirs.sync(Options{Force: true}, "Pushed: "+first)
	ours.sync(Options{Force: true}, "Pushed: "+first)

	ours.do(rules.Removal{ID: first})
	ours.sync(Options{}, "you pushed): "+first)
	if err := os.Remove(rules.Store(ours.Session).File); err != nil {
		t.Fatal(err)
	}
	ours.sync(Options{Prune: true}, "Deleted")
	ours.sync(Options{}, "in sync")
}

func TestExchangeWithMock(t *testing.T) {
	serve(t)
	exchange(t, "rule")
}

func TestExchangeWithRealService(t *testing.T) {
	address := os.Getenv("CHAINGUARD_TEST_MEMORY_URL")
	if address == "" {
		t.Skip("set CHAINGUARD_TEST_MEMORY_URL to an empty mcp-memory-service on loopback")
	}
	t.Setenv("MEMORY_BRIDGE_URL", address)
	t.Setenv("MEMORY_BRIDGE_API_KEY", cmp.Or(os.Getenv("CHAINGUARD_TEST_MEMORY_KEY"), "key"))
	exchange(t, instinct.Slug(rand.Text()[:8]))
}

func TestRemoteCopyIsNeverGone(t *testing.T) {
	m := serve(t)
	p := newPerson(t, "rule", 1)
	p.sync(Options{}, "Pushed")
	p.do(reword("rule-0", "Use yarn here and never npm."))
	m.override = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			fmt.Fprint(w, `{"success": false, "message": "Duplicate content"}`)
		}
		return r.Method == http.MethodPost
	}
	p.sync(Options{}, "refused: Duplicate content")
	m.override = nil
	p.sync(Options{}, "Pushed")
	if !slices.Equal(m.writes, []string{"POST", "POST", "DELETE"}) {
		t.Errorf("the writes were %v", m.writes)
	}
}

func TestOutageChangesNothingLocal(t *testing.T) {
	m := serve(t)
	p := newPerson(t, "rule", 1)
	before, _ := os.ReadFile(rules.Store(p.Session).File)
	for want, answer := range map[string]http.HandlerFunc{
		"503":                   func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"MEMORY_BRIDGE_API_KEY": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"ending in /api":        func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"not a list":            func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"memories": [{"content"`) },
		"302":                   func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
		"same page":             func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"memories": [{}], "has_more": true}`) },
		"cannot be reached":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		m.override = func(w http.ResponseWriter, r *http.Request) bool { answer(w, r); return true }
		_, err := Sync(t.Context(), p.Session, Options{})
		if after, _ := os.ReadFile(rules.Store(p.Session).File); err == nil || !strings.Contains(err.Error(), want) ||
			!slices.Equal(before, after) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestPullsAnotherProgramsMemories(t *testing.T) {
	m := serve(t)
	p := newPerson(t, "rule", 0)
	m.memories = []object{
		{"content_hash": "a", "content": "Run the linter before every commit.", "tags": []string{"instinct", "instinct-id:lint"},
			"metadata": object{"confidence": 0.8, "trigger_patterns": []string{"git commit"}, "approved_by": "human"}},
		{"content_hash": "b", "content": "No triggers come with this one.", "tags": []string{"instinct", "instinct-id:bare"}},
	}
	report, err := Sync(t.Context(), p.Session, Options{})
	rule, _ := rules.Load(p.Session).Find("lint")
	if err != nil || rule.Instinct == nil || rule.State(p.Session) != "unapproved" || !slices.Equal(report.Orphans, []string{"bare"}) {
		t.Errorf("%s, %v", report, err)
	}
}
