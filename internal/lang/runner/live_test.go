package runner

import (
	"testing"

	"chainguard/internal/base/process"
	"chainguard/internal/base/testenv"
)

// Trusting "go test | tail" rests on the go command ending a failed run with a
// line of its own, so the installed one is asked.
func TestRealGoRuns(t *testing.T) {
	testenv.Slow(t, "compares many cases with a real tool")
	testenv.Need(t, "go")
	testenv.Need(t, "make")
	// Under "make test", an inner make would announce its folder after the summary.
	t.Setenv("MAKELEVEL", "")
	t.Setenv("MAKEFLAGS", "")
	root := testenv.Tree(t, map[string]string{
		"go.mod":      "module example.com/m\ngo 1.22\n",
		"Makefile":    "test:\n\t@go test -vet=off ./...\n",
		"a/a_test.go": "package a\nvar _ = missing\n",
		"b/b_test.go": "package b\nimport \"testing\"\nfunc TestB(t *testing.T) {}\n",
	})
	want := func(command string, outcome Outcome) {
		t.Helper()
		ran, err := process.Run(t.Context(), process.Spec{Command: command, Dir: root})
		if err != nil {
			t.Fatal(err)
		}
		if got := judged(t, root, "", command, ran.Output, ran.Exit); got.Outcome != outcome {
			t.Errorf("%s: got %+v, want %s, from\n%s", command, got, outcome, ran.Output)
		}
	}
	want("go test -vet=off ./... 2>&1 | tail -1", Failed)
	want("make test 2>&1 | grep ^ok", Unproven)
	testenv.Write(t, root, "a/a_test.go", "package a\n")
	want("make test | tail -1", Passed)
	want("go test -vet=off ./b", Partial)
}
