package runner

import (
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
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

// recordingRoot has the files without which a recorded command would mean something else.
func recordingRoot(t *testing.T) string {
	return testenv.Tree(t, map[string]string{"Rakefile": "task default: :test\n", "CMakeLists.txt": ""})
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
		if strings.HasPrefix(name, "gradle/skipped") {
			continue // only its reports show this; see TestBuildReports
		}
		rec := load(t, name)
		root := recordingRoot(t)
		for how, got := range map[string]Result{
			"direct": judged(t, root, "", rec.command, rec.output, rec.exit),
			"masked": judged(t, root, "", rec.command+" || true", strings.ReplaceAll(rec.output, "\n", "\r\n"), 0),
		} {
			if got.Outcome != outcomes[kind] {
				t.Errorf("%s, %s: got %+v, want %s", name, how, got, outcomes[kind])
			}
			want, counted := map[string][3]int{"pass": {1, 0, 1}, "fail": {1, 1, 1}}[kind]
			if name == "playwright/pass-flaky" {
				want[0] = 2
			}
			if strings.HasPrefix(name, "gradle/pass") {
				want = [3]int{} // Gradle prints counts only after a failure
			}
			if strings.HasPrefix(name, "go/") && strings.HasSuffix(name, "-plain") {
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
	dotnetFailure := Failure{"CalcTests.Wrong", "CalcTests.cs", 3, "got 3, want 4"}
	mavenFailure := Failure{"CalcTest.wrong", "CalcTest.java", 5, "java.lang.AssertionError: expected:<4> but was:<3>"}
	bunFailure := Failure{"calc > wrong", "test/calc.test.ts", 5, "error: expect(received).toBe(expected)"}
	minitestFailure := Failure{"CalcTest#test_wrong", "test/calc_test.rb", 5, "Expected: 4"}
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
		"dotnet/broken":  {"CS0103", "Calc.cs", 3, "The name 'c' does not exist in the current context"},

		"dotnet/fail": dotnetFailure, "dotnet/fail-ja": dotnetFailure, "dotnet/fail-fr": dotnetFailure, "dotnet/fail-verbose-ru": dotnetFailure,
		"dotnet/fail-terminal": dotnetFailure, "dotnet/fail-terminal-fr": dotnetFailure,
		"maven/fail": mavenFailure, "maven/fail-quiet": mavenFailure, "maven/fail-old": mavenFailure,
		"bun/fail": bunFailure, "bun/fail-agent": bunFailure, "bun/fail-colour": bunFailure,
		"minitest/fail": minitestFailure, "rails/fail": minitestFailure,

		"testingplatform/fail": {"Wrong", "CalcTests.cs", 3, "got 3, want 4"},
		"maven/broken":         {"error", "src/test/java/CalcTest.java", 3, "cannot find symbol"},
		"gradle/fail":          {"CalcTest > wrong", "CalcTest.java", 5, "java.lang.AssertionError"},
		"rspec/fail":           {"calc wrong", "spec/calc_spec.rb", 4, `Failure/Error: it("wrong") { expect(1 + 2).to eq(4) }`},
		"ctest/fail":           {"wrong", "calc_test.c", 4, "got 3, want 4"},
		"deno/fail":            {"wrong", "calc_test.js", 4, "AssertionError: 3 == 4"},
		"deno/broken":          {"TS2322", "other_test.ts", 1, "Type 'string' is not assignable to type 'number'."},
		"ava/fail":             {"wrong", "test/calc.test.js", 4, "Difference (- actual, + expected):"},
		"playwright/fail":      {"tests/calc.spec.js › wrong", "tests/calc.spec.js", 4, "Error: expect(received).toBe(expected) // Object.is equality"},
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
			if r.parse(CleanLines(load(t, name).output)).count > 0 {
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
	testenv.Slow(t, "judges every cut of every failing recording")
	root := recordingRoot(t)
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
		for _, word := range []string{"ok", "pass", "Pass", "Tests", "SUCCESS", "0 fail", "examples", "assertions"} {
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
			if s := r.parse(CleanLines(output)); s.count < 0 || s.passed < 0 || s.failed < 0 {
				t.Errorf("%s: got %+v", r.name, s)
			}
		}
	})
}
