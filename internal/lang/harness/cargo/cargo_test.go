package cargo

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
	"chainguard/internal/lang/harness/reports"
	"chainguard/internal/lang/runner"
)

func TestCargo(t *testing.T) {
	testenv.Slow(t, "compiles Rust")
	testenv.Need(t, "cargo")
	h := Harness()
	own := harnesstest.Job(t, harnesstest.Project(t, "testdata/shop.txtar"), "cargo test -q --workspace")
	t.Setenv("CARGO_TARGET_DIR", filepath.Join(own.Root, "target"))
	job, tree := harnesstest.InCopy(t, h, own)
	job.Cover = []string{"calc/src/sum.rs", "till/src/lib.rs"}
	report := harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, map[string]harness.Status{
		"calc/src/sum.rs: sum::tests::wrong":  harness.Failed,
		"calc/src/sum.rs: sum::tests::panics": harness.Passed,
		"calc/src/sum.rs: sum::tests::later":  harness.Skipped,
		"till/tests/it.rs: adds":              harness.Passed,
		"till/src/lib.rs: open (doc test)":    harness.Skipped,
	})
	harnesstest.WantIsolation(t, report, harness.Isolated)
	if findTools(t.Context(), job).cov != "" {
		harnesstest.WantUnrun(t, report, "calc/src/sum.rs", 3, 17)
		harnesstest.WantUnrun(t, report, "till/src/lib.rs", 4)
	} else if len(report.Coverage) > 0 || len(report.Gaps) != 1 {
		t.Errorf("without LLVM tools: coverage %v, gaps %v", report.Coverage, report.Gaps)
	}

	// A file that is changed and put back is compiled again each time.
	job.Cover = nil
	job.Command = "cargo test --test it"
	job.Tests = []harness.Test{{Path: "till/tests/it.rs", Name: "adds"}}
	source := reports.Text(job.Root, "calc/src/sum.rs")
	harnesstest.Put(t, tree, "calc/src/sum.rs", strings.Replace(source, "a + b", "a - b", 1))
	harnesstest.WantTests(t, harnesstest.Run(t, h, job), map[string]harness.Status{"till/tests/it.rs: adds": harness.Failed})
	harnesstest.Put(t, tree, "calc/src/sum.rs", source)
	harnesstest.WantTests(t, harnesstest.Run(t, h, job), map[string]harness.Status{"till/tests/it.rs: adds": harness.Passed})

	harnesstest.Put(t, tree, "till/tests/it.rs", "#[test]\nfn adds() { calc::missing(); }")
	harnesstest.WantBroken(t, harnesstest.Run(t, h, job), "till/tests/it.rs")

	// Not even the folder that the user's environment names was built into.
	if textfile.Exists(own.Root, "target") || textfile.Exists(own.Root, "Cargo.lock") {
		t.Error("the runs wrote into the user's tree")
	}
}

func TestArguments(t *testing.T) {
	job := &harness.Job{Root: t.TempDir(), Cache: "/c", Tests: []harness.Test{{Name: "a::b"}}}
	for command, want := range map[string]string{
		"cargo test --workspace":                  "cargo test --workspace --no-fail-fast -- --exact a::b",
		"cargo test --target-dir /t -- --ignored": "cargo test --target-dir /c/target --no-fail-fast -- --ignored --exact a::b",
		"cargo test parser":                       "cargo test parser --no-fail-fast",
		"cargo test -- --skip slow --nocapture":   "cargo test --no-fail-fast -- --skip slow",
		"cargo nextest run":                       "cargo nextest run --no-fail-fast",
	} {
		job.Command = command
		if got := strings.Join(arguments(job, strings.Fields(command)), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOutputOfOneProgram(t *testing.T) {
	for _, c := range []struct {
		name, output string
		want         []string
		whole        bool
	}{
		{"a child process prints between name and verdict", "running 2 tests\ntest a ... noise\nFAILED\ntest b ... noise\nok\n\n" +
			"failures:\n\nfailures:\n    a\n\ntest result: FAILED. 1 passed; 1 failed; 0 ignored;", []string{"a failed", "b passed"}, true},
		{"an abort", "running 2 tests\ntest a ... ok\ntest b ... error: test failed, to rerun pass `--lib`", []string{"a passed"}, false},
		{"a stack overflow", "running 2 tests\n\nthread 'b' (7) has overflowed its stack\n", []string{"b failed"}, false},
		{"its own main", "oops\nerror: test failed, to rerun pass `--test ui`", []string{"the whole program failed"}, true},
	} {
		tests, whole := readProgram(runner.CleanLines(c.output))
		var got []string
		for _, test := range tests {
			got = append(got, test.Name+" "+string(test.Status))
		}
		if !slices.Equal(got, c.want) || whole != c.whole {
			t.Errorf("%s: got %q, whole: %t", c.name, got, whole)
		}
	}
}

func TestNextest(t *testing.T) {
	job := &harness.Job{Root: t.TempDir()}
	test := target{Name: "calc", Kind: []string{"test"}, Source: filepath.Join(job.Root, "tests/calc.rs")}
	space := workspace{Packages: []crate{{Name: "calc", Targets: []target{test}}}}
	report := &harness.Report{}
	readOutput(job, report, space, runner.CleanLines(reports.Text("../../runner/testdata/captured/nextest/fail-all.txt")))
	want := map[string]harness.Status{"tests/calc.rs: adds": harness.Passed, "tests/calc.rs: wrong": harness.Failed}
	harnesstest.WantTests(t, report, want)
}
