package python_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
	"chainguard/internal/lang/harness/python"
)

// Under the older Python the probe uses sys.settrace, and under the newer sys.monitoring.
const (
	older = "pytest-python-3.11"
	newer = "pytest-python-3.13"
)

// installed returns the bin folder of an environment that .ci/run made.
func installed(t *testing.T, name string) string {
	t.Helper()
	testenv.Slow(t, "runs Python's test runners")
	cache, _ := os.UserCacheDir()
	bin := filepath.Join(cache, "chainguard-ci", name, "bin")
	if _, err := os.Stat(filepath.Join(bin, "pytest")); err != nil {
		testenv.Missing(t, name+" is not installed; run .ci/run --install-only")
	}
	return bin
}

// use puts an environment first on the PATH.
func use(t *testing.T, name string) {
	t.Helper()
	t.Setenv("PATH", installed(t, name)+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("VIRTUAL_ENV", "")
}

// project writes a project from testdata, and then the further files.
func project(t *testing.T, name string, more map[string]string) string {
	t.Helper()
	files := map[string]string{}
	for _, file := range testenv.Archived(t, "testdata/"+name+".txtar") {
		files[file.Name] = string(file.Data)
	}
	maps.Copy(files, more)
	return testenv.Tree(t, files)
}

func shell(t *testing.T, dir, command string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", command)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
}

func snapshot(t *testing.T, root string) (files []string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, path+" "+info.ModTime().String())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// run runs a job, and checks that it leaves the user's tree as it was.
func run(t *testing.T, job *harness.Job) *harness.Report {
	t.Helper()
	before := snapshot(t, job.Origin)
	report := harnesstest.Run(t, python.Pytest(), job)
	changed := slices.DeleteFunc(snapshot(t, job.Origin), func(file string) bool { return slices.Contains(before, file) })
	if len(changed) > 0 {
		t.Errorf("the run wrote %q", changed)
	}
	return report
}

// expect compares the results, each as "STATUS PATH NAME" or "broken PATH".
func expect(t *testing.T, report *harness.Report, want ...string) {
	t.Helper()
	var got []string
	for _, test := range report.Tests {
		got = append(got, string(test.Status)+" "+test.Path+" "+test.Name)
	}
	for _, broken := range report.Broken {
		got = append(got, "broken "+broken.Path)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), report.Process.Output)
	}
}

// expectUnrun compares a file's unrun lines with those that end in "# unrun".
func expectUnrun(t *testing.T, job *harness.Job, report *harness.Report) {
	t.Helper()
	for _, file := range job.Cover {
		content, _ := os.ReadFile(filepath.Join(job.Root, file))
		var want []int
		for i, line := range strings.Split(string(content), "\n") {
			if strings.HasSuffix(line, "# unrun") {
				want = append(want, i+1)
			}
		}
		if got, measured := report.Coverage[file]; !measured || !slices.Equal(got.Unrun, want) {
			t.Errorf("%s: unrun %v, want %v; gaps %v", file, got.Unrun, want, report.Gaps)
		}
	}
}

func expectGap(t *testing.T, report *harness.Report, why string) {
	t.Helper()
	if len(report.Coverage) > 0 || len(report.Gaps) != 1 || !strings.Contains(report.Gaps[0].Why, why) {
		t.Errorf("coverage %v and gaps %v, want only a gap with %q\n%s", report.Coverage, report.Gaps, why, report.Process.Output)
	}
}

func TestPytestResultsAndCoverage(t *testing.T) {
	for environment, command := range map[string]string{older: "python -m pytest", newer: "pytest -n 2"} {
		t.Run(command, func(t *testing.T) {
			use(t, environment)
			job := harnesstest.Job(t, project(t, "pytest", nil), command)
			job.Cover = []string{"shop/cart.py", "shop/unused.py"}
			report := run(t, job)
			expect(t, report,
				"broken tests/test_broken.py",
				"skipped tests/test_optional.py (module)",
				"failed tests/test_cart.py test_fails",
				"failed tests/test_cart.py test_teardown_fails",
				"passed tests/test_cart.py TestTotal::test_total[1]",
				"passed tests/test_cart.py TestTotal::test_total[2]",
				"skipped tests/test_cart.py test_known_bug",
				"passed tests/test_processes.py test_thread",
				"passed tests/test_processes.py test_child_with_its_own_environment",
				"passed tests/test_processes.py test_killed_fork",
				"passed tests/test_processes.py test_starts_a_runner",
			)
			expectUnrun(t, job, report)
			failed := slices.IndexFunc(report.Tests, func(test harness.Test) bool { return test.Name == "test_fails" })
			if report.Incomplete || failed < 0 || !strings.Contains(report.Tests[failed].Message, "assert 0 == 1") {
				t.Errorf("incomplete %v, tests %v", report.Incomplete, report.Tests)
			}
		})
	}
}

func TestPytestNarrowing(t *testing.T) {
	use(t, newer)
	job := harnesstest.Job(t, project(t, "pytest", map[string]string{
		"shop/tax.py": "RATE = 1\n", "shop/bill.py": "from . import (\n  tax,\n)\n",
		"tests/test_pay.py": "import shop.bill\ndef test_pay(): pass\n",
	}), "python -m pytest")
	job.Tests = []harness.Test{{Path: "tests/test_cart.py", Name: "TestTotal::test_total[2]"}}
	job.Files = []string{"tests/test_broken.py"}
	job.RelatedTo = []string{"shop/tax.py"}
	expect(t, run(t, job), "passed tests/test_cart.py TestTotal::test_total[2]",
		"broken tests/test_broken.py", "passed tests/test_pay.py test_pay")
}

func TestPytestThatStopsEarly(t *testing.T) {
	use(t, newer)
	for want, files := range map[string]map[string]string{
		"broken tests":                  {"tests/conftest.py": "import missing\n", "tests/test_a.py": "def test_a(): pass\n"},
		"failed tests/test_a.py test_a": {"tests/test_a.py": "import os\ndef test_a(): os._exit(0)\ndef test_b(): pass\n"},
	} {
		files["a.py"] = "A = 1\n"
		job := harnesstest.Job(t, testenv.Tree(t, files), "pytest")
		job.Cover = []string{"a.py"}
		report := run(t, job)
		expect(t, report, want)
		expectGap(t, report, "stopped early")
	}
}

func TestABrokenConftestBreaksTheFilesBelowIt(t *testing.T) {
	use(t, newer)
	root := testenv.Tree(t, map[string]string{"conftest.py": "import missing\n", "tests/test_a.py": "def test_a(): pass\n"})
	job := harnesstest.Job(t, root, "pytest")
	job.Files = []string{"tests/test_a.py"}
	expect(t, run(t, job), "broken .", "broken tests/test_a.py")
}

func TestUnittest(t *testing.T) {
	use(t, older)
	job := harnesstest.Job(t, project(t, "unittest", nil), "python -m unittest discover --failfast -s tests")
	job.Cover = []string{"calc.py"}
	report := run(t, job)
	expect(t, report,
		"broken tests/test_broken.py",
		"passed tests/test_calc.py Add.test_adds",
		"failed tests/test_calc.py Add.test_subtests",
		"skipped tests/test_calc.py Add.test_skipped",
		"passed tests/test_calc.py Add.test_starts_a_runner",
		"failed tests/test_calc.py NoSetUp.test_never_starts",
	)
	expectUnrun(t, job, report)

	job.Tests = []harness.Test{{Path: "tests/test_calc.py", Name: "Add.test_adds"}}
	expect(t, run(t, job), "passed tests/test_calc.py Add.test_adds")
}

func TestDjango(t *testing.T) {
	use(t, newer)
	job := harnesstest.Job(t, project(t, "django", nil), "python manage.py test --parallel 2")
	job.Cover = []string{"shop/views.py"}
	report := run(t, job)
	expect(t, report, "passed shop/tests.py Home.test_home", "passed shop/tests.py Other.test_other")
	expectUnrun(t, job, report)

	job.Tests = []harness.Test{{Path: "shop/tests.py", Name: "Other.test_other"}}
	expect(t, run(t, job), "passed shop/tests.py Other.test_other")
}

const (
	answerTest   = "import unittest, answer\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(answer.VALUE, 1)\n"
	answerPasses = "passed tests/test_answer.py T.test"
	answerFails  = "failed tests/test_answer.py T.test"
	discover     = " -m unittest discover -s tests"
)

func answerProject(t *testing.T, more map[string]string) string {
	t.Helper()
	files := map[string]string{"src/answer/__init__.py": "VALUE = 1\n", "tests/test_answer.py": answerTest, ".gitignore": ".venv\n"}
	maps.Copy(files, more)
	return testenv.Tree(t, files)
}

// withEnvironment adds a .venv, and runs a command in its site-packages with $ROOT set.
func withEnvironment(t *testing.T, root, install string) string {
	t.Helper()
	shell(t, root, "ROOT=$(pwd -P); python -m venv --without-pip .venv; cd .venv/lib/*/site-packages; "+install)
	return root
}

func TestACopyDoesNotImportTheUsersTree(t *testing.T) {
	use(t, newer)
	const finder = `import sys, importlib.util as u
class Finder:
    def find_spec(name, path=None, target=None):
        return u.spec_from_file_location(name, '$ROOT/src/answer/__init__.py') if name == 'answer' else None
sys.meta_path.append(Finder)`
	for name, install := range map[string]string{
		"path file": `echo "$ROOT/src" > answer.pth`,
		"finder":    `echo "` + finder + `" > finder.py; echo "import finder" > answer.pth`,
	} {
		t.Run(name, func(t *testing.T) {
			root := withEnvironment(t, answerProject(t, nil), install)
			job, tree := harnesstest.InCopy(t, python.Unittest(), harnesstest.Job(t, root, ".venv/bin/python"+discover))
			expect(t, run(t, job), answerPasses)

			harnesstest.Put(t, tree, "src/answer/__init__.py", "VALUE = 2\n")
			report := run(t, job)
			expect(t, report, answerFails)
			if report.Isolation != harness.Isolated {
				t.Errorf("isolation %v", report.Isolation)
			}

			harnesstest.Put(t, tree, "src/answer/__init__.py", "")
			expect(t, run(t, job), "broken tests/test_answer.py")
		})
	}
}

func TestARunThatUsesOtherSourceIsLeaked(t *testing.T) {
	use(t, newer)
	const byPath = `import sys, importlib.util as u; s = u.spec_from_file_location('answer', '$ROOT/src/answer/__init__.py'); ` +
		`m = sys.modules['answer'] = u.module_from_spec(s); exec(open(s.origin).read(), vars(m))`
	for name, install := range map[string]string{"not editable": `cp -R "$ROOT/src/answer" .`, "loaded by path": `echo "` + byPath + `" > a.pth`} {
		t.Run(name, func(t *testing.T) {
			root := withEnvironment(t, answerProject(t, nil), install)
			job, tree := harnesstest.InCopy(t, python.Unittest(), harnesstest.Job(t, root, ".venv/bin/python"+discover))
			harnesstest.Put(t, tree, "src/answer/__init__.py", "VALUE = 2\n")
			if report := run(t, job); report.Isolation != harness.Leaked {
				t.Errorf("isolation %v\n%s", report.Isolation, report.Process.Output)
			}
		})
	}
}

func TestStaleBytecodeIsNotRun(t *testing.T) {
	use(t, older)
	const tests = "import a\ndef test_a(): assert a.A == 1\ndef test_b(): assert 1\n"
	root := testenv.Tree(t, map[string]string{"a.py": "A = 1\n", "test_a.py": tests})
	// The last run shows the trap: plain pytest still passes after both edits.
	shell(t, root, `unset PYTHONDONTWRITEBYTECODE; touch -t 202001010000 *.py; pytest
		for f in *.py; do sed 's/A = 1/A = 2/; s/assert 1/assert 0/' $f > new; cat new > $f; done
		touch -t 202001010000 *.py; pytest`)
	expect(t, run(t, harnesstest.Job(t, root, "pytest")), "failed test_a.py test_a", "failed test_a.py test_b")
}

func TestLaunchers(t *testing.T) {
	use(t, newer)
	testenv.Need(t, "make")
	root := answerProject(t, map[string]string{
		"Makefile":               "test:\n\tPYTHONPATH=src python" + discover + "\n",
		"src/sitecustomize.py":   "import answer\nanswer.VALUE += 1\n",
		"src/answer/__init__.py": "VALUE = 0\n",
	})
	for _, command := range []string{"make test", "PYTHONPATH=src python" + discover} {
		expect(t, run(t, harnesstest.Job(t, root, command)), answerPasses)
	}
}

func TestUvInstallsNothingIntoTheUsersEnvironment(t *testing.T) {
	use(t, newer)
	t.Setenv("UV_OFFLINE", "1")
	t.Setenv("UV_CACHE_DIR", t.TempDir())
	root := answerProject(t, map[string]string{"pyproject.toml": "[project]\nname = 'answer'\nversion = '1'\nrequires-python = '>=3.9'\n"})
	withEnvironment(t, root, `echo "$ROOT/src" > answer.pth`)
	job := harnesstest.Job(t, root, "uv run python"+discover)
	expect(t, run(t, job), answerPasses)

	job.Command = "uv run python -c \"import site; open(site.getsitepackages()[0] + '/new.py', 'w')\" && " + job.Command
	job, tree := harnesstest.InCopy(t, python.Unittest(), job)
	harnesstest.Put(t, tree, "src/answer/__init__.py", "VALUE = 2\n")
	expect(t, run(t, job), answerFails)
}

func TestCoverageThatCannotBeTrustedIsAGap(t *testing.T) {
	use(t, older)
	const start = "import subprocess, sys, unittest\nclass T(unittest.TestCase):\n    def test(self): "
	for _, c := range []struct{ command, body, why string }{
		{"coverage run", "pass", "another tracer"},
		{"python", "subprocess.run([sys.executable, '-I', 'a.py'])", "with -I"},
		{"python -E -B", "pass", "does not inherit PYTHONPATH"},
	} {
		job := harnesstest.Job(t, testenv.Tree(t, map[string]string{"a.py": "A = 1\n", "tests/test_a.py": start + c.body}), c.command+discover)
		job.Cover = []string{"a.py"}
		expectGap(t, run(t, job), c.why)
	}
}
