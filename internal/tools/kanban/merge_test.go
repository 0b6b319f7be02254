package kanban

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

var merges = flag.Int("merges", 0, "measure the rate of clean merges, with this many for each size of board")

func TestMerge(t *testing.T) {
	card := func(id string, more ...string) string {
		return "- id: " + id + "\n  title: T\n" + strings.Join(more, "")
	}
	a, b, c, x, y := card("a"), card("b"), card("c"), card("x"), card("y")
	const head, moved, raised = "cards:\n", "  column: done\n", "  priority: high\n"
	crlf := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, m := range map[string]struct{ base, ours, theirs, want string }{
		"two new boards":       {"", head + x, head + y, head + y + x},
		"two new archives":     {"", x, y, y + x},
		"first cards":          {"cards: [] # mine\n", "cards: # mine\n" + x, "cards: # mine\n" + y, "cards: # mine\n" + y + x},
		"the same place":       {head + a, head + a + x, head + a + y, head + a + y + x},
		"neighbours removed":   {head + a + b + c, head + b + c, head + a + c, head + c},
		"the last two removed": {head + a + b, head + b, head + a, head},
		"removed and added":    {head + a, "cards: []\n", head + a + y, head + y},
		"moved beside removed": {head + a + b, head + card("a", moved), head + a + b + y, head + card("a", moved) + y},
		"a comment of theirs":  {head + a, head + a + x, head + a + "# soon\n" + y, head + a + x + "# soon\n" + y},
		"their order":          {head + a + b, head + a + x + b, head + b + a, head + b + a + x},
		"blank lines":          {head + a, head + a + "\n" + x, head + "\n" + y + a + "\n\n", head + y + a + "\n" + x},
		"no last line end": {head + "- title: A", head + "- title: A\n- title: X", head + "- title: A\n- title: Y",
			head + "- title: A\n- title: Y\n- title: X\n"},
		"Windows":        {crlf(head + a), crlf(head + a + x), crlf(head + a + y), crlf(head + a + y + x)},
		"archived twice": {"", card("a", "  archived_at: May\n"), card("a", "  archived_at: June\n"), card("a", "  archived_at: May\n")},

		"changed twice":       {head + a, head + card("a", moved), head + card("a", raised), ""},
		"changed and removed": {head + a + b, head + b, head + card("a", moved) + b, ""},
		"removed and changed": {head + a + b, head + card("a", moved) + b, head + b, ""},
		"one id added twice":  {"", head + card("a", moved), head + a, ""},
		"other columns":       {"", "columns: [p, q]\n" + head + x, "columns: [r, s]\n" + head + y, ""},
		"two comments":        {head + a, head + "# one\n" + a, head + "# two\n" + a, ""},
		"an id twice":         {head + a, head + a + a, head + a + y, ""},
		"another anchor": {head + "- {id: a, tags: &t [p]}\n", head + "- {id: a, tags: &t [q]}\n",
			head + "- {id: a, tags: &t [p]}\n- {id: y, tags: *t}\n", ""},
		"brackets":  {"cards: [{id: a}]", "cards: [{id: a}, {id: x}]", "cards: [{id: a}, {id: y}]", ""},
		"malformed": {head + a, head + a + x, head + "- [", ""},
	} {
		dir := testenv.Tree(t, map[string]string{"base": m.base, "ours": m.ours, "theirs": m.theirs})
		err := Merge(filepath.Join(dir, "base"), filepath.Join(dir, "ours"), filepath.Join(dir, "theirs"))
		if got := string(must(os.ReadFile(filepath.Join(dir, "ours")))); (err != nil) != (m.want == "") || got != cmp.Or(m.want, m.ours) {
			t.Errorf("%s: got %v and %q, want %q", name, err, got, m.want)
		}
	}
}

// mergesCleanly adds one to five cards on each of two branches, and has git merge them without our driver.
// Apart, the branches know nothing of each other, as in two clones.
func mergesCleanly(t *testing.T, cards int, apart bool) bool {
	root, home := t.TempDir(), t.TempDir()
	git := func(args ...string) error {
		command := exec.CommandContext(t.Context(), "git", args...)
		command.Dir, command.Env = root, append(testenv.GitEnvironment(), "HOME="+home, "PATH="+os.Getenv("PATH"))
		return command.Run()
	}
	mustGit := func(args ...string) {
		if err := git(args...); err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
	}
	mustGit("init", "--template=", "-b", "main")
	if cards > 0 {
		testenv.Write(t, root, ".claude/kanban.yaml", manyCards(cards))
	}
	must(storeIn(root, home).Init("", nil))
	mustGit("add", ".")
	mustGit("commit", "-m", "Start")
	for _, branch := range []string{"left", "right"} {
		mustGit("checkout", "-b", branch, "main")
		s := storeIn(root, home)
		if apart {
			s = storeIn(root, t.TempDir())
		}
		for range 1 + rand.N(5) {
			must(s.Add(Fields{Title: "Same title"}))
			cards++
		}
		mustGit("commit", "-am", branch)
	}
	if git("merge", "--no-edit", "left") != nil {
		return false
	}
	if got := len(must(storeIn(root, home).Read()).Cards); got != cards {
		t.Errorf("the merge has %d cards of %d", got, cards)
	}
	return true
}

func TestBranchesOfOneCloneMerge(t *testing.T) {
	testenv.Slow(t, "merges real branches")
	testenv.Need(t, "git")
	for _, cards := range []int{0, 0, 0, 1, 2, 5, 30} {
		if !mergesCleanly(t, cards, false) {
			t.Errorf("a conflict on a board of %d cards", cards)
		}
	}
}

func TestMergeRate(t *testing.T) {
	if *merges == 0 {
		t.Skip("a measurement; pass -merges")
	}
	for _, cards := range []int{0, 5, 20, 100} {
		clean := map[bool]int{}
		for range *merges {
			for _, apart := range []bool{false, true} {
				if mergesCleanly(t, cards, apart) {
					clean[apart]++
				}
			}
		}
		t.Logf("%d cards: of %d merges, %d are clean in one clone and %d between two", cards, *merges, clean[false], clean[true])
	}
}
