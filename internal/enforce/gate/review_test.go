package gate

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/testenv"
	"chainguard/internal/evidence"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

func TestACheckThatHangsHoldsNothingUp(t *testing.T) {
	testenv.Slow(t, "it waits for a time limit")
	testenv.Need(t, "sleep")
	programs := testenv.Tree(t, map[string]string{"php": "#!/bin/sh\nexec sleep 60\n"})
	t.Setenv("PATH", programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	const cart = "<?php echo 1;\n"
	p, err := project.Find(testenv.Tree(t, map[string]string{"cart.php": cart}))
	must(t, err, os.Chmod(filepath.Join(programs, "php"), 0o755))
	s := session.NewBlocking(p, "one")
	defer s.Close()
	ref := task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}
	must(t, s.Write(ref.Touch(), ref.Record(task.Change{Path: "cart.php", Origin: worktree.Absent, Base: worktree.Absent,
		Latest: worktree.VersionOf([]byte(cart)), Certain: true,
		Findings: []diagnostic.Finding{{Check: "syntax", Path: "cart.php", Line: 1, Message: "fixed since", Certain: true}}})))
	run := evidence.Run{Command: "phpunit", Tests: &runner.Result{Outcome: runner.Passed}}
	must(t, run.Store(t.Context(), s, evidence.Execution{Tree: s.Project.Tree}))
	current, err := task.Current(s)
	must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 6*time.Second)
	defer cancel()
	review, err := ReviewTask(ctx, s, current)
	must(t, err)
	if receipt := review.Receipt; receipt.Tests != task.Passed || len(receipt.Open) > 0 || len(receipt.Hints) == 0 {
		t.Errorf("want passed tests, nothing open, and a word of the check that could not run:\n%s", receipt.Text(task.Everything()))
	}
	if notices := strings.Join(s.Notices.All(), "\n"); !strings.Contains(notices, "no time to check") {
		t.Errorf("the user was told %q", notices)
	}

	// With no time left at all, the receipt blames no file.
	cancel()
	review, err = ReviewTask(ctx, s, current)
	must(t, err)
	if note := review.Receipt.TestsNote; note != "the files could not be compared with those that `phpunit` tested" {
		t.Errorf("got %q", note)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}
