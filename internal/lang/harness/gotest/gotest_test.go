package gotest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
)

const price = `package price

func Of(n int) int {
	if n > 9 {
		return 5
	}
	return n
}
`

const useTest = `package use

import (
	"os"
	"strings"
	"testing"

	"shop/price"
)

func TestOf(t *testing.T) {
	t.Run("small one", func(t *testing.T) {
		if price.Of(2) != 2 || strings.Contains(os.Getenv("GOFLAGS"), "-json") {
			t.Fatal("wrong price")
		}
	})
}

func TestLater(t *testing.T) { t.Run("a", func(t *testing.T) { t.Skip() }) }
`

var passing = []string{
	"use/use_test.go TestLater skipped", "use/use_test.go TestLater/a skipped",
	"use/use_test.go TestOf passed", "use/use_test.go TestOf/small_one passed",
}

func newJob(t *testing.T, command string, more map[string]string) *harness.Job {
	testenv.Slow(t, "it compiles tests")
	testenv.Need(t, "go")
	t.Parallel()
	root := testenv.Tree(t, map[string]string{"go.mod": "module shop\n\ngo 1.22\n", "price/price.go": price, "use/use_test.go": useTest})
	for name, content := range more {
		testenv.Write(t, root, name, content)
	}
	return harnesstest.Job(t, root, command)
}

func wantTests(t *testing.T, report *harness.Report, want ...string) {
	t.Helper()
	var got []string
	for _, test := range report.Tests {
		got = append(got, fmt.Sprint(test.Path, " ", test.Name, " ", test.Status))
	}
	for _, broken := range report.Broken {
		got = append(got, broken.Path+" broken")
	}
	slices.Sort(got)
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q\n%s", got, want, report.Process.Output)
	}
}

func TestResultsAndCoverageThroughAnyCommand(t *testing.T) {
	program, _ := exec.LookPath("go")
	for name, command := range map[string]string{
		"a script with other go commands": "go test -coverprofile=own.out $(go list ./...) | grep -v nothing && test -s own.out",
		"a go that is not from PATH":      program + " test ./...",
	} {
		t.Run(name, func(t *testing.T) {
			job := newJob(t, command, map[string]string{"idle/idle.go": "package idle\n\nfunc F() {\n\tprintln()\n}\n"})
			job.Cover = []string{"price/price.go", "idle/idle.go"}
			report := harnesstest.Run(t, Harness(), job)
			wantTests(t, report, passing...)
			got := fmt.Sprint(report.Coverage, report.Process.Exit, report.Incomplete)
			if want := "map[idle/idle.go:{[] [4]} price/price.go:{[4 7] [5]}] 0 false"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func testFile(body string) string {
	return "package a\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nvar _ = os.Exit\n\n" + body
}

const panicking = `func TestA(t *testing.T) {
	t.Run("x+y", func(*testing.T) { panic("boom") })
	t.Run("z", func(*testing.T) {})
}

func TestB(t *testing.T) {}
`

func TestCrashesAndBuildFailures(t *testing.T) {
	job := newJob(t, "go test ./...", map[string]string{
		"panics/a_test.go":  testFile(panicking),
		"exits/a_test.go":   testFile("func TestA(t *testing.T) { os.Exit(3) }\n"),
		"main/a_test.go":    testFile("func TestMain(m *testing.M) { m.Run(); os.Exit(1) }\nfunc TestA(t *testing.T) {}\n"),
		"unbuilt/a_test.go": testFile("func TestA(t *testing.T) { missing() }\n"),
	})
	job.Files = []string{"panics/a_test.go", "exits/a_test.go", "main/a_test.go", "unbuilt/a_test.go"}
	report := harnesstest.Run(t, Harness(), job)
	wantTests(t, report, "panics/a_test.go TestA failed", "panics/a_test.go TestA/x+y failed",
		"panics/a_test.go TestA/z passed", "panics/a_test.go TestB passed", "exits/a_test.go TestA failed",
		"main/a_test.go TestA passed", "main (package) failed", "unbuilt broken")
	text := fmt.Sprint(report.Tests, report.Broken)
	if report.Incomplete || report.CoverageLacks == "" || !strings.Contains(text, "boom") || !strings.Contains(text, "missing") {
		t.Errorf("incomplete is %v, with %s", report.Incomplete, text)
	}
}

func TestNarrowing(t *testing.T) {
	job := newJob(t, "go test ./...", map[string]string{"other/a_test.go": testFile("func TestOf(t *testing.T) { missing() }\n")})
	job.RelatedTo = []string{"price/price.go"}
	wantTests(t, harnesstest.Run(t, Harness(), job), passing...)
	job.RelatedTo = nil
	job.Tests = []harness.Test{{Path: "use/use_test.go", Name: "TestOf/small_one"}}
	wantTests(t, harnesstest.Run(t, Harness(), job), passing[2:]...)
}

// Together with -coverprofile, go compiles the file on disk instead of its overlay, and the test would pass.
func TestCoverageNeverUndoesAnOverlay(t *testing.T) {
	job := newJob(t, "go test -overlay overlay.json -run TestOf ./use", map[string]string{
		"overlay.json": `{"Replace": {"price/price.go": "wrong.txt"}}`, "wrong.txt": strings.Replace(price, "return n", "return 0", 1),
	})
	job.Cover = []string{"price/price.go"}
	report := harnesstest.Run(t, Harness(), job)
	wantTests(t, report, "use/use_test.go TestOf failed", "use/use_test.go TestOf/small_one failed")
	if len(report.Coverage) > 0 || len(report.Gaps) != 1 {
		t.Errorf("got %v and %v", report.Coverage, report.Gaps)
	}
}

func TestModulesOfAWorkspaceInACopy(t *testing.T) {
	job := newJob(t, "go test -C use ./...", map[string]string{
		"go.work": "go 1.22\n\nuse .\nuse ./use\n", "use/go.mod": "module example.com/use\n\ngo 1.22\n",
	})
	job.Cover = []string{"price/price.go"}
	moved, tree := harnesstest.InCopy(t, Harness(), job)
	report := harnesstest.Run(t, Harness(), moved)
	wantTests(t, report, passing...)
	if report.Isolation != harness.Isolated || len(report.Coverage["price/price.go"].Ran) != 2 {
		t.Errorf("got %v and %v", report.Isolation, report.Coverage)
	}
	harnesstest.Put(t, tree, "go.work", fmt.Sprintf("go 1.22\n\nuse %q\nuse ./use\n", filepath.ToSlash(job.Origin)))
	if report := harnesstest.Run(t, Harness(), moved); report.Isolation != harness.Leaked {
		t.Errorf("a module in the user's tree gives %v", report.Isolation)
	}
}
