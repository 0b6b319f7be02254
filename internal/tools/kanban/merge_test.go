package kanban

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"chainguard/internal/base/testenv"
)

var merges = flag.Int("merges", 0, "measure the rate of clean merges, with this many for each size of board")

// mergesCleanly adds one to five cards on each of two branches, and has git merge them.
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
