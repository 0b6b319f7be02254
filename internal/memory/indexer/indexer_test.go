package indexer

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/version"
	"chainguard/internal/memory"
	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/embed/embedtest"
	"chainguard/internal/project"
)

type shop struct {
	*testing.T
	Project *project.Project
	engine  Engine
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newShop(t *testing.T, files map[string]string) *shop {
	testenv.Need(t, "git")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	s := &shop{T: t, Project: &project.Project{}}
	s.Project.Tree.Root = t.TempDir()
	for path, content := range files {
		s.put(path, content)
	}
	s.git("init", "-q", "-b", "main")
	s.commit()
	var err error
	s.Project, err = project.Find(s.Project.Tree.Root)
	must(t, err)
	t.Cleanup(s.engine.Close)
	return s
}

func (s *shop) put(path, content string) {
	must(s.T, textfile.Write(s.Project.Tree.Abs(path), []byte(content), 0o644))
}

func (s *shop) git(args ...string) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = s.Project.Tree.Root, append(os.Environ(), testenv.GitEnvironment()...)
	if output, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("git %s: %v: %s", args, err, output)
	}
}

func (s *shop) commit() {
	s.git("add", "-A")
	s.git("commit", "-q", "--allow-empty", "-m", "More")
}

// refresh returns how many files were read.
func (s *shop) refresh(o Options) (read int) {
	s.Helper()
	time.Sleep(30 * time.Millisecond) // a file that has only just changed is always read again
	o.Progress = func(string, int, int) { read++ }
	must(s.T, Refresh(s.Context(), s.Project, o))
	return read
}

func (s *shop) search(query memory.Query) []memory.Hit {
	s.Helper()
	answer, err := s.engine.Search(s.Context(), s.Project, query)
	must(s.T, err)
	return answer.Results
}

func (s *shop) finds(text string, want ...string) {
	s.Helper()
	var got []string
	for _, hit := range s.search(memory.Query{Text: text, Limit: 10}) {
		got = append(got, hit.Path)
	}
	if !slices.Equal(got, want) {
		s.Errorf("%q finds %q, want %q", text, got, want)
	}
}

func (s *shop) status() Status {
	status, err := s.engine.Status(s.Project)
	must(s.T, err)
	return status
}

func function(name string) string { return "def " + name + "():\n    pass\n" }

func TestCatchesUpWithOnlyWhatChanged(t *testing.T) {
	s := newShop(t, map[string]string{"a.py": function("walrus"), "b.py": function("badger"),
		".gitignore": "out/\n", "out/c.py": function("walrus")})
	s.refresh(Options{})
	s.finds("walrus", "a.py")
	if read := s.refresh(Options{}); read != 0 {
		t.Errorf("read %d unchanged files", read)
	}
	s.git("checkout", "-q", "-b", "other")
	s.put("a.py", function("otter"))
	s.refresh(Options{})
	s.put("a.py", function("heron")) // git's answer is the same as before
	if read := s.refresh(Options{}); read != 1 {
		t.Errorf("read %d files after one edit", read)
	}
	s.finds("heron", "a.py")
	s.finds("walrus otter")
	s.git("mv", "b.py", "moved.py")
	s.commit()
	s.refresh(Options{})
	s.finds("badger", "moved.py")
	s.git("checkout", "-q", "main")
	s.refresh(Options{})
	s.finds("badger", "b.py")
	s.finds("heron")
	must(t, os.RemoveAll(memory.Dir(s.Project)))
	s.refresh(Options{})
	s.finds("walrus", "a.py")
}

func TestCompactionChangesNoAnswer(t *testing.T) {
	s := newShop(t, map[string]string{"b.py": function("count_badgers")})
	for n := range 20 {
		s.put("a.py", function(fmt.Sprint("count_v", n)))
		must(t, Refresh(t.Context(), s.Project, Options{}))
	}
	query := memory.Query{Text: "count badgers", Limit: 5}
	before := s.search(query)
	s.refresh(Options{Compact: true})
	s.engine.answers = nil
	if after := s.search(query); len(before) == 0 || !slices.Equal(before, after) {
		t.Errorf("before %v, after %v", before, after)
	}
	s.finds("v3")
	s.finds("v19", "a.py")
}

func TestAnInterruptedBuildResumes(t *testing.T) {
	files := map[string]string{}
	for n := range 600 {
		files[fmt.Sprintf("f%d.py", n)] = function("walrus")
	}
	s := newShop(t, files)
	ctx, cancel := context.WithCancel(t.Context())
	err := Refresh(ctx, s.Project, Options{Progress: func(_ string, done, _ int) {
		if done == 10 {
			// A second builder leaves the work to the first.
			if read := s.refresh(Options{SkipIfLocked: true}); read != 0 {
				t.Errorf("a second builder read %d files", read)
			}
			cancel()
		}
	}})
	cut := s.status()
	if err == nil || cut.State != Building || cut.Files < 10 {
		t.Fatalf("got %v and %+v", err, cut)
	}
	if read, whole := s.refresh(Options{}), s.status(); read != 600-cut.Files || whole.State != Fresh || whole.Files != 600 {
		t.Errorf("read %d more after %d, and got %+v", read, cut.Files, whole)
	}
}

func TestAFailedFileKeepsTheIndexFromBeingFresh(t *testing.T) {
	s := newShop(t, map[string]string{"a.py": function("walrus"), "loop/b.py": function("badger")})
	must(t, os.RemoveAll(s.Project.Tree.Abs("loop")))
	must(t, os.Symlink("loop", s.Project.Tree.Abs("loop")))
	s.refresh(Options{})
	if status := s.status(); status.State != Incomplete || !strings.Contains(status.Text(), "loop/b.py") {
		t.Errorf("got %+v", status)
	}
	must(t, os.Remove(s.Project.Tree.Abs("loop")))
	if s.refresh(Options{}); s.status().State != Fresh {
		t.Error("it stays incomplete")
	}
}

func TestLimitsAndPatterns(t *testing.T) {
	s := newShop(t, map[string]string{"src/a.py": function("walrus"), "old/b.py": function("walrus")})
	outside := filepath.Join(t.TempDir(), "c.py")
	must(t, os.WriteFile(outside, []byte(function("walrus")), 0o644))
	must(t, os.Symlink(outside, s.Project.Tree.Abs("link.py")))
	s.Project.Config.Memory.AutoMaxFiles = 1
	if s.refresh(Options{}); s.status().State != Unbuilt {
		t.Error("a project past the limit was indexed unasked")
	}
	s.refresh(Options{Asked: true, Patterns: Patterns{Exclude: []string{"old"}}})
	s.put("old/d.py", function("walrus"))
	s.refresh(Options{})
	s.finds("walrus", "src/a.py")
}

func TestRanking(t *testing.T) {
	s := newShop(t, map[string]string{
		"basket.py":            "class Basket:\n    def remove_item(self):\n        pass\n",
		"tests/test_basket.py": "def test_remove_item():\n    Basket().remove_item()\n",
		"requirements.txt":     "flask\n",
	})
	s.refresh(Options{})
	s.finds("remove an item", "basket.py", "tests/test_basket.py")
	s.finds("the test for remove item", "tests/test_basket.py", "basket.py")
	s.finds("Warenkorb löschen", "basket.py", "tests/test_basket.py")
	if hits := s.search(memory.Query{Text: "which framework", Limit: 1}); len(hits) != 1 || !strings.Contains(hits[0].Summary, "Flask") {
		t.Errorf("the architecture is not found: %v", hits)
	}
}

func TestNotesAreReplacedAndLeaveRoomForCode(t *testing.T) {
	s := newShop(t, map[string]string{"a.py": "def pay():\n    return refund\n"})
	must(t, memory.Replace(s.Project, memory.Schema, []memory.Note{{Title: "walruses", Text: "id, tusk"}}))
	s.refresh(Options{})
	s.finds("walrus", "")
	must(t, memory.Replace(s.Project, memory.Schema, nil))
	s.finds("walrus") // even before a refresh
	for n := range 4 {
		must(t, memory.Remember(s.Project, memory.Note{Text: fmt.Sprint("Refund rule ", n)}))
	}
	s.refresh(Options{})
	if hits := s.search(memory.Query{Text: "refund", Limit: 3}); len(hits) != 3 ||
		!slices.ContainsFunc(hits, func(hit memory.Hit) bool { return hit.Path == "a.py" }) {
		t.Errorf("got %v", hits)
	}
}

func TestFindsByMeaning(t *testing.T) {
	model, sources := embedtest.Options(t).Model, embedtest.Sources(t)
	s := newShop(t, map[string]string{"a.py": function("feed_the_dog"), "b.py": function("compute_sales_tax")})
	s.refresh(Options{})
	s.finds("giving a puppy its meal")
	// The same files under a second name are a change of model, once its identity differs.
	for _, name := range []string{model, "other/model"} {
		s.Project.Config.Memory.Model = name
		must(t, embed.Setup(t.Context(), ModelOptions(s.Project), sources, nil))
		if name != model {
			must(t, os.WriteFile(filepath.Join(s.Project.Home, "embeddings", "models", "other+model", "id"), []byte("0123456789abcdef"), 0o600))
		}
		if pending := s.status().Unembedded; pending != 2 {
			t.Errorf("%s: %d to embed", name, pending)
		}
		must(t, s.engine.Embed(t.Context(), s.Project, Options{}))
		s.finds("giving a puppy its meal", "a.py")
	}
}

func TestWhatIsSuggestedUnasked(t *testing.T) {
	s := newShop(t, map[string]string{"main.py": function("main"), "sessions.py": function("sign_session_cookie")})
	s.refresh(Options{})
	for prompt, want := range map[string]string{
		"commit this and push it to the main branch": "",
		"rebase on main and push again":              "",
		"fix the crash in main":                      "main.py",
		"修复 session cookie 签名的问题，它在重定向之后丢失了，用户每次都要重新登录": "sessions.py",
		"谢谢你，这个看起来非常好，我们明天再继续讨论吧":                       "",
	} {
		hits, err := memory.Suggest(s.Project, memory.Prompt{Text: prompt, Mode: func() string { return "" }})
		got := ""
		if len(hits) > 0 {
			got = hits[0].Path
		}
		if err != nil || got != want {
			t.Errorf("%q suggests %q, want %q (%v)", prompt, got, want, err)
		}
	}
}

func TestSuggestionsKeepToTheLanguagesThatAPromptNames(t *testing.T) {
	s := newShop(t, map[string]string{
		"a/discount.py": function("round_discount"),
		"b/discount.go": "package b\n\nfunc RoundDiscount() {}\n",
		"c/discount.ts": "export function roundDiscount() {}\n",
	})
	s.refresh(Options{})
	const all = "a/discount.py b/discount.go c/discount.ts"
	for prompt, want := range map[string]string{
		"Fix the discount rounding in Go.":                "b/discount.go",
		"fix the discount rounding in python and TS":      "a/discount.py c/discount.ts",
		"Go and fix the discount rounding":                all,
		"Fix the discount rounding, as Ruby would round.": all,
	} {
		hits, err := memory.Suggest(s.Project, memory.Prompt{Text: prompt, Mode: func() string { return "" }})
		var paths []string
		for _, hit := range hits {
			paths = append(paths, hit.Path)
		}
		if slices.Sort(paths); err != nil || strings.Join(paths, " ") != want {
			t.Errorf("%q suggests %q, want %q (%v)", prompt, paths, want, err)
		}
	}
}

func TestSuggestionsInAConversation(t *testing.T) {
	s := newShop(t, map[string]string{
		"shop/coupons.py": function("list_coupons") + function("round_discount"),
		"shop/review.py":  function("publish_review"),
		"shop/timeout.py": function("report_failure"),
		"a/util.py":       function("first_helper"),
		"b/util.py":       function("second_helper"),
		"README.md":       "# Shop\n",
	})
	s.refresh(Options{})
	padding := strings.Repeat("Nothing here is of use.\n", 200)
	for _, c := range []struct {
		prompt   string
		followUp bool
		want     string
	}{
		{"is that failure yours?", false, ""},
		{"was the timeout your doing?", false, ""},
		{"can you review the changes in this branch?", false, ""},
		{"fix how a review is published", false, "shop/review.py publish_review"},
		{"can you fix this timeout bug?", false, "shop/timeout.py timeout.py"},
		{"yes, and fix the discount rounding there too", true, ""},
		{"why did you change round_discount?", true, ""},
		{"mention that in README.md as well", true, ""},
		{"Fix the rounding of discounts", true, "shop/coupons.py round_discount"},
		{"ok, put it in round_discount instead", true, "shop/coupons.py round_discount"},
		{"Carry out this plan:\n" + padding + "Extend `second_helper`.", false, "b/util.py second_helper"},
		{"it crashed:\n" + padding + `at C:\ci\work\shop\coupons.py:2:7`, true, "shop/coupons.py list_coupons"},
		{`now File "/srv/shop/coupons.py", line 4, in <module>`, true, "shop/coupons.py round_discount"},
		{"it is in util.py somewhere", true, ""},
		{"it is in a/util.py:1.", true, "a/util.py first_helper"},
	} {
		hits, err := memory.Suggest(s.Project, memory.Prompt{Text: c.prompt, FollowUp: c.followUp, Mode: func() string { return "" }})
		got := ""
		if len(hits) > 0 {
			got = hits[0].Path + " " + hits[0].Name
		}
		if err != nil || got != c.want {
			t.Errorf("%.50q suggests %q, want %q (%v)", c.prompt, got, c.want, err)
		}
	}
}

func TestTwoReleasesDoNotTakeTurnsRebuilding(t *testing.T) {
	s := newShop(t, map[string]string{"a.py": function("walrus")})
	s.refresh(Options{})
	x, err := memory.OpenToWrite(s.Project)
	must(t, err)
	defer x.Close()
	// Release 0.1.0 rebuilds whenever "recipe" is not its own.
	must(t, x.SetFacts(memory.Facts{releaseFact + version.Number: "", "recipe": "0.1.0512"}))
	if first, second := s.refresh(Options{}), s.refresh(Options{}); first != 1 || second != 0 {
		t.Errorf("a new release read %d files, and then %d", first, second)
	}
	must(t, x.SetFacts(memory.Facts{releaseFact + "99.0.0": "yes"}))
	read := s.refresh(Options{})
	if facts, _ := x.Facts(); read != 0 || facts["recipe"] != "0.1.0512" || facts[releaseFact+"99.0.0"] == "" {
		t.Errorf("beside two other releases it read %d files, and left %v", read, facts)
	}
}
