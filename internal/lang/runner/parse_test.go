package runner

import (
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"chainguard/internal/base/words"
	"chainguard/internal/project/shell"
)

// A recording is a command with its exit status and output. Those under
// testdata/captured come from the real runners; those under testdata/written
// were written from the runners' source.
type recording struct {
	command, output string
	exit            int
}

func load(t testing.TB, name string) recording {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*/" + name + ".txt")
	if len(paths) != 1 {
		t.Fatalf("no recording %s", name)
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.SplitN(string(text), "\n", 3)
	exit, err := strconv.Atoi(strings.TrimPrefix(parts[1], "exit "))
	if err != nil {
		t.Fatal(err)
	}
	return recording{strings.TrimPrefix(parts[0], "$ "), parts[2], exit}
}

func recordings() []string {
	paths, _ := filepath.Glob("testdata/*/*/*.txt")
	for i, path := range paths {
		paths[i] = filepath.Base(filepath.Dir(path)) + "/" + strings.TrimSuffix(filepath.Base(path), ".txt")
	}
	return paths
}

func judged(t *testing.T, root, configured, command, output string, exit int) Result {
	t.Helper()
	script := shell.Parse(command, root)
	result, ok := Judge(Call{Script: script, Root: root, Configured: configured, Output: output, Exit: exit, ExitKnown: true})
	if !ok || !Recognise(script, root, configured) {
		t.Errorf("%s: not recognised as a test run", command)
	}
	return result
}

// Every sample project has one passing and one skipped test, and in "fail" a
// failing one too. The verdict must not depend on the exit status or line ends.
func TestRecordings(t *testing.T) {
	outcomes := map[string]Outcome{"pass": Passed, "fail": Failed, "broken": Failed, "threshold": Failed, "zero": Empty, "skipped": Empty, "filtered": Partial, "usage": CouldNotRun}
	for _, name := range recordings() {
		kind, _, _ := strings.Cut(filepath.Base(name), "-")
		rec, root := load(t, name), t.TempDir()
		for how, got := range map[string]Result{
			"direct": judged(t, root, "", rec.command, rec.output, rec.exit),
			"masked": judged(t, root, "", rec.command+" || true", strings.ReplaceAll(rec.output, "\n", "\r\n"), 0),
		} {
			if got.Outcome != outcomes[kind] {
				t.Errorf("%s, %s: got %+v, want %s", name, how, got, outcomes[kind])
			}
			want, counted := map[string][3]int{"pass": {1, 0, 1}, "fail": {1, 1, 1}}[kind]
			if strings.HasSuffix(name, "-plain") {
				want[0], want[2] = 0, 0 // without -v, go test names only failures
			}
			if name == "gotestsum/fail" {
				want[1] = 2 // it counts the subtest and its parent
			}
			if counted && [3]int{got.Passed, got.Failed, got.Skipped} != want {
				t.Errorf("%s, %s: got %+v, want the counts %v", name, how, got, want)
			}
		}
	}
}

func TestFailureDetails(t *testing.T) {
	goFailure := Failure{"TestWrong/sum", "calc_test.go", 4, "got 3, want 4"}
	pytestFailure := Failure{"test_calc.py::test_wrong", "test_calc.py", 6, "assert 3 == 4"}
	jestFailure := Failure{"calc › wrong", "test/calc.test.js", 4, "expect(received).toBe(expected) // Object.is equality"}
	for name, want := range map[string]Failure{
		"go/fail": goFailure, "go/fail-plain": goFailure, "go/fail-json": goFailure, "gotestsum/fail": goFailure,
		"nextest/fail": {"wrong", "tests/calc.rs", 4, "assertion `left == right` failed"},
		"node24/fail":  {"wrong", "test/calc.test.js", 6, "AssertionError [ERR_ASSERTION]: 3 == 4"},
		"pytest/fail":  pytestFailure, "pytest/fail-quiet": pytestFailure, "pytest/fail-colour": pytestFailure,
		"jest/fail": jestFailure, "jest/fail-colour": jestFailure,
		"go/broken":      {"example.com/calc", "calc.go", 3, "undefined: c"},
		"unittest/fail":  {"test_wrong (test_calc.Calc.test_wrong)", "test_calc.py", 7, "AssertionError: 3 != 4"},
		"vitest/fail":    {"test/calc.test.js > calc > wrong", "test/calc.test.js", 5, "AssertionError: expected 3 to be 4 // Object.is equality"},
		"mocha/fail":     {"calc wrong", "test/calc.test.js", 5, "AssertionError [ERR_ASSERTION]: 3 == 4"},
		"node/fail":      {"wrong", "test/calc.test.js", 6, "3 == 4"},
		"node/fail-spec": {"wrong", "test/calc.test.js", 6, "AssertionError [ERR_ASSERTION]: 3 == 4"},
		"phpunit/fail":   {"CalcTest::testWrong", "tests/CalcTest.php", 5, "Failed asserting that 3 is identical to 4."},
		"pest/fail":      {`Tests\CalcTest > it is wrong`, "tests/CalcTest.php", 5, "Failed asserting that 3 is identical to 4."},
		"cargo/fail":     {"wrong", "tests/calc.rs", 4, "assertion `left == right` failed"},
		"cargo/broken":   {"error[E0425]", "src/lib.rs", 1, "cannot find value `c` in this scope"},
		"dotnet/fail":    {"CalcTests.Wrong", "CalcTests.cs", 9, "Assert.Equal() Failure: Values differ"},
		"dotnet/broken":  {"CS0103", "Calc.cs", 3, "The name 'c' does not exist in the current context"},
	} {
		for _, root := range []string{t.TempDir(), filepath.Join(t.TempDir(), "my shöp (2)")} {
			rec := load(t, name)
			output := strings.NewReplacer("file:///project", "file://"+(&url.URL{Path: root}).EscapedPath(), "/project", root).Replace(rec.output)
			if got := judged(t, root, "", rec.command, output, rec.exit).Failures; len(got) != 1 || got[0] != want {
				t.Errorf("%s in %s: got %+v, want %+v", name, root, got, want)
			}
		}
	}
}

func TestTracebackEndsInTheProject(t *testing.T) {
	got := tracebackEnd("test_a", []string{`  File "/shop/my tests/test_a.py", line 7, in test_a`, "    json.loads('')",
		`  File "/usr/lib/python3.13/json/decoder.py", line 363, in raw_decode`, "JSONDecodeError: Expecting value", "", "-----"})
	if want := (Failure{"test_a", "/shop/my tests/test_a.py", 7, "JSONDecodeError: Expecting value"}); got != want {
		t.Errorf("got %+v", got)
	}
}

// Behind an unknown script every parser sees the output, and only one may answer.
func TestParsersDoNotReadEachOthersOutput(t *testing.T) {
	for _, name := range recordings() {
		var readers []string
		for _, r := range runners() {
			if r.parse(cleanLines(load(t, name).output)).count > 0 {
				readers = append(readers, r.name)
			}
		}
		if len(readers) > 1 {
			t.Errorf("%s is read by %v", name, readers)
		}
	}
}

// Wherever head, tail or grep cuts a failing run, what is left must not pass.
func TestNoCutOfAFailingRunPasses(t *testing.T) {
	root := t.TempDir()
	for _, name := range recordings() {
		if !words.ContainsAny(name, "/fail", "/broken") {
			continue
		}
		rec := load(t, name)
		lines := strings.SplitAfter(strings.TrimSuffix(rec.output, "\n"), "\n")
		cuts := map[string]string{}
		for n := 1; n < len(lines); n++ {
			cuts["head -"+strconv.Itoa(n)] = strings.Join(lines[:n], "")
			cuts["tail -n "+strconv.Itoa(n)] = strings.Join(lines[len(lines)-n:], "")
		}
		for _, word := range []string{"ok", "pass", "Tests"} {
			for _, line := range lines {
				if strings.Contains(line, word) {
					cuts["grep "+word] += line
				}
			}
		}
		for filter, output := range cuts {
			if got := judged(t, root, "", rec.command+" 2>&1 | "+filter, strings.Trim(output, "\n"), 0); got.Outcome != Failed && got.Outcome != Unproven {
				t.Errorf("%s | %s: got %+v", name, filter, got)
			}
		}
	}
}

func TestFailuresAreBounded(t *testing.T) {
	var output strings.Builder
	for i := range 500 {
		output.WriteString("--- FAIL: Test" + strconv.Itoa(i) + " (0.00s)\n    a_test.go:1: " + strings.Repeat("é", 900) + "\n")
	}
	got := judged(t, t.TempDir(), "", "go test ./...", output.String(), 1)
	if got.Failed != 500 || len(got.Failures) != maxFailures || len(got.Failures[0].Message) > maxText+len("…") {
		t.Errorf("got %d failed and %d details", got.Failed, len(got.Failures))
	}
}

func FuzzParsers(f *testing.F) {
	for _, name := range recordings() {
		f.Add(load(f, name).output)
	}
	f.Add("---- stdout ----\n\x1b[\n\x1b]\n  Failed []\n\x1b")
	f.Fuzz(func(t *testing.T, output string) {
		for _, r := range runners() {
			if s := r.parse(cleanLines(output)); s.count < 0 || s.passed < 0 || s.failed < 0 {
				t.Errorf("%s: got %+v", r.name, s)
			}
		}
	})
}
