package harnesstest

import (
	"maps"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/harness"
)

// Project writes the files of a txtar archive into a folder with a space in its name.
func Project(t testing.TB, archive string) string {
	t.Helper()
	root := t.TempDir() + "/my shop"
	files, err := txtar.ParseFile(archive)
	must(t, err)
	for _, file := range files.Files {
		testenv.Write(t, root, file.Name, string(file.Data))
	}
	return root
}

// WantTests fails unless the report is complete and has exactly these tests, each as "path: name".
func WantTests(t testing.TB, report *harness.Report, want map[string]harness.Status) {
	t.Helper()
	got := map[string]harness.Status{}
	for _, test := range report.Tests {
		got[test.Path+": "+test.Name] = test.Status
	}
	if !maps.Equal(got, want) || len(report.Tests) != len(want) || report.Incomplete {
		t.Fatalf("got  %q (incomplete: %t)\nwant %q\n%s", got, report.Incomplete, want, report.Process.Output)
	}
}

// WantBroken fails unless exactly this file did not build, with a message.
func WantBroken(t testing.TB, report *harness.Report, path string) {
	t.Helper()
	if len(report.Broken) != 1 || report.Broken[0].Path != path || report.Broken[0].Message == "" {
		t.Fatalf("broken: %+v, want %s\n%s", report.Broken, path, report.Process.Output)
	}
}

// WantUnrun fails unless the file was measured and exactly these lines did not run.
func WantUnrun(t testing.TB, report *harness.Report, path string, lines ...int) {
	t.Helper()
	if coverage, measured := report.Coverage[path]; !measured || !slices.Equal(coverage.Unrun, lines) {
		t.Errorf("%s: got %+v, want %v unrun; gaps: %+v", path, report.Coverage, lines, report.Gaps)
	}
}

// WantIsolation fails unless the report has this isolation.
func WantIsolation(t testing.TB, report *harness.Report, want harness.Isolation) {
	t.Helper()
	if report.Isolation != want {
		t.Errorf("isolation is %d, want %d\n%s", report.Isolation, want, report.Process.Output)
	}
}
