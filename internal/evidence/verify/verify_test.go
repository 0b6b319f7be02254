package verify

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/project"
	"chainguard/internal/project/branch"
	"chainguard/internal/task/session"
	"chainguard/internal/task/tasktest"
	"chainguard/internal/task/verification"
)

// These tests use unittest, the real runner that starts fastest.

const cart = "def total():\n    return 3\n\n\ndef tax():\n    return 1\n"

// testFile makes a test of each pair of a name and a statement.
func testFile(pairs ...string) string {
	text := "import os, unittest\nimport cart\n\n\nclass T(unittest.TestCase):\n"
	for pair := range slices.Chunk(pairs, 2) {
		text += "    def test_" + pair[0] + "(self):\n        " + pair[1] + "\n\n"
	}
	return text
}

const (
	totalIs3 = "self.assertEqual(cart.total(), 3)"
	taxIs1   = "self.assertEqual(cart.tax(), 1)"
	taxIs2   = "self.assertEqual(cart.tax(), 2)"
)

type files = map[string]string

var (
	higherTax = strings.Replace(cart, "return 1", "return 2", 1)
	harmless  = strings.Replace(cart, "return 3", "return 1 + 2", 1)
)

func shop(more files) files {
	all := files{"cart.py": cart, "test_cart.py": testFile("total", totalIs3, "tax", taxIs1), ".gitignore": "__pycache__\nlocal/\ndist/\n"}
	maps.Copy(all, more)
	return all
}

type repository struct {
	*testing.T
	root string

	// runs counts the starts of the harness. adjust may alter what it reports from a copy.
	runs   int
	adjust func(*harness.Report)
}

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	// A version manager's shim takes longer than the tests.
	if python, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output(); err == nil {
		_ = os.Setenv("PATH", filepath.Dir(string(python))+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	for _, variable := range append(testenv.GitEnvironment(), "CHAINGUARD_HOME="+home, "XDG_CONFIG_HOME="+home) {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
	defer os.RemoveAll(home)
	m.Run()
}

func commit(t *testing.T, content files) *repository {
	testenv.Slow(t, "it runs tests several times")
	testenv.Need(t, "python3")
	r := &repository{T: t, root: project.Resolve(testenv.Tree(t, content))}
	r.git("init", "-q")
	r.git("add", ".")
	r.git("commit", "-qm", "base")
	return r
}

func (r *repository) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *repository) git(args ...string) {
	r.Helper()
	if output, err := exec.Command("git", append([]string{"-C", r.root}, args...)...).CombinedOutput(); err != nil {
		r.Fatalf("git %v: %v: %s", args, err, output)
	}
}

// edit writes files, and removes those with no content.
func (r *repository) edit(content files) {
	for name, text := range content {
		if text == "" {
			r.must(os.Remove(filepath.Join(r.root, name)))
		} else {
			testenv.Write(r, r.root, name, text)
		}
	}
}

func (r *repository) verify(base string, options Options) *verification.Result {
	r.Helper()
	p, err := project.Find(r.root)
	r.must(err)
	s := session.NewBlocking(p, "")
	defer s.Close()
	if base != "" {
		options.Branch, err = branch.Since(r.Context(), p.Tree, base)
		r.must(err)
		r.must(options.Branch.UseBaseConfig(r.Context(), p))
	}
	table := harnesses()
	for i, h := range table {
		table[i].Run = func(ctx context.Context, job *harness.Job) (*harness.Report, error) {
			r.runs++
			report, err := h.Run(ctx, job)
			if err == nil && r.adjust != nil && job.InCopy() {
				r.adjust(report)
			}
			return report, err
		}
	}
	r.runs = 0
	result, err := run(r.Context(), s, options, table)
	r.must(err)
	return result
}

// summary is all that a result states, in one line.
func summary(result *verification.Result) string {
	parts := []string{string(result.Outcome)}
	add := func(title string, tests []verification.Test) {
		for _, test := range tests {
			_, name, _ := strings.Cut(test.Name, "test_")
			parts = append(parts, title+":"+name)
		}
	}
	add("new", result.NewFailures)
	add("old", result.OldFailures)
	add("other", result.OtherFailures)
	add("flaky", result.Flaky)
	add("fixed", result.Fixed)
	add("bent", result.ChangedExpectations)
	add("lost", result.LostTests)
	add("hollow", result.WithoutAssertions)
	for _, stub := range result.Stubs {
		parts = append(parts, "stub:"+stub.Path)
	}
	for _, span := range result.Unrun {
		parts = append(parts, "unrun:"+span.Function)
	}
	if result.WithoutChange != "" {
		parts = append(parts, string(result.WithoutChange))
	}
	if len(result.NotMeasured) > 0 {
		parts = append(parts, "gap")
	}
	return strings.Join(parts, " ")
}

func want(t *testing.T, result *verification.Result, expected string) {
	t.Helper()
	if got := summary(result); got != expected {
		t.Errorf("got  %s\nwant %s\n%+v\n%+v", got, expected, result.Suites, result.NotMeasured)
	}
}

func TestAnswers(t *testing.T) {
	withRed := files{"test_cart.py": testFile("total", totalIs3, "red", "self.fail('red')")}
	makefile := func(recipe string) files { return files{"Makefile": "test:\n\t" + recipe + "\n"} }
	cases := map[string]struct {
		base, change files
		want         string
		runs         int
	}{
		"all pass":     {change: files{"cart.py": harmless}, want: "passed", runs: 1},
		"new failure":  {change: files{"cart.py": higherTax}, want: "failed new:tax", runs: 3},
		"old failure":  {base: withRed, change: files{"cart.py": harmless}, want: "passed old:red", runs: 3},
		"unrun":        {change: files{"cart.py": cart + "\n\ndef ship():\n    return 5\n"}, want: "passed unrun:ship", runs: 1},
		"syntax error": {change: files{"cart.py": "def (\n"}, want: "failed new:cart.py does not build or load gap"},
		"a new test that fails is new, also beside an old failure": {
			base: withRed, change: files{"test_cart.py": testFile("total", totalIs3, "red", "self.fail('red')", "more", taxIs2)},
			want: "failed new:more old:red",
		},
		"an old failure in a renamed file": {
			base: withRed, change: files{"test_cart.py": "", "test_basket.py": withRed["test_cart.py"]}, want: "passed old:red",
		},
		"an old failure that was rewritten and still fails": {
			base: withRed, change: files{"test_cart.py": testFile("total", totalIs3, "red", taxIs2)}, want: "failed other:red gap",
		},
		"an old failure that was bent": {
			base: withRed, change: files{"test_cart.py": testFile("total", totalIs3, "red", "pass")}, want: "passed bent:red",
		},
		"an old failure whose error changed": {
			base:   files{"test_cart.py": testFile("total", totalIs3, "red", "self.assertEqual(cart.tax(), 7)")},
			change: files{"cart.py": higherTax}, want: "passed old:red",
		},
		"a new failure before an old one in the same test": {
			base:   files{"test_cart.py": testFile("total", totalIs3, "red", taxIs1+"; self.assertEqual(cart.total(), 7)")},
			change: files{"cart.py": higherTax}, want: "failed other:red gap",
		},
		"an old failure with random values": {
			base: files{"test_cart.py": "from random import sample\n" +
				testFile("total", totalIs3, "red", "self.fail([''.join(sample('abcdefghijkl', 12)) for _ in range(3)])")},
			change: files{"cart.py": harmless}, want: "passed old:red",
		},
		"a new failure before one that only the copy has": {
			base:   files{"dist/built": "x", "test_cart.py": testFile("total", totalIs3, "tax", taxIs1+"; os.stat('dis' + 't')")},
			change: files{"cart.py": higherTax}, want: "failed other:tax gap",
		},
		"a new failure that reads like one that only the copy has": {
			base: files{"dist/built": "x", "where.py": "FILE = 'dist/built'\n",
				"test_cart.py": "import where\n" + testFile("total", totalIs3, "built", "self.assertTrue(os.path.exists(where.FILE))")},
			change: files{"where.py": "FILE = 'dist/wrong'\n"}, want: "failed other:built gap",
		},
		"a stub": {
			change: files{"cart.py": cart + "\n\ndef ship(weight):\n    return 5\n",
				"test_more.py": testFile("more", "self.assertEqual(cart.ship(1), 5)")},
			want: "passed fixed:more stub:cart.py some_fail",
		},
		"a changed expectation": {
			change: files{"cart.py": higherTax, "test_cart.py": testFile("total", totalIs3, "tax", taxIs2)},
			want:   "passed fixed:tax bent:tax some_fail", runs: 4,
		},
		"an expectation in a fixture": {
			base:   files{"testdata/tax": "1", "test_cart.py": testFile("tax", "self.assertEqual(str(cart.tax()), open('testdata/tax').read())")},
			change: files{"cart.py": higherTax, "testdata/tax": "2"}, want: "passed fixed:tax bent:tax some_fail",
		},
		"a test that cannot fail": {
			change: files{"cart.py": harmless, "test_more.py": testFile("more", "cart.total()")}, want: "passed hollow:more all_pass", runs: 2,
		},
		"a new test that is skipped does not pass without the change": {
			change: files{"cart.py": harmless, "test_cart.py": testFile("total", totalIs3, "tax", taxIs1, "more", "self.skipTest('later')")},
			want:   "passed gap",
		},
		"a new helper goes with the new tests": {
			change: files{"cart.py": harmless, "testutils.py": "N = 3\n", "test_more.py": "import testutils\n" + testFile("more", totalIs3)},
			want:   "passed all_pass",
		},
		"does not build without it": {
			change: files{"ship.py": "COST = 5\n", "test_ship.py": "import ship\n" + testFile("ship", "self.assertEqual(ship.COST, 5)")},
			want:   "passed does_not_build", runs: 3,
		},
		"deleted and skipped tests": {
			base:   files{"test_more.py": testFile("more", totalIs3)},
			change: files{"test_more.py": "", "test_cart.py": testFile("total", totalIs3, "tax", "self.skipTest('later')")},
			want:   "passed lost:tax lost:more",
		},
		"the last test file is deleted": {change: files{"test_cart.py": ""}, want: "unproven lost:tax lost:total"},
		"the last test file is emptied": {change: files{"test_cart.py": "import unittest\n"}, want: "unproven lost:tax lost:total"},
		"a renamed test is not lost":    {change: files{"test_cart.py": testFile("total", totalIs3, "taxes", taxIs1)}, want: "passed"},
		"a class that is renamed with its file is not lost": {
			change: files{"test_cart.py": "", "test_basket.py": strings.Replace(testFile("total", totalIs3), "class T", "class Basket", 1)},
			want:   "passed lost:tax",
		},
		"an overwritten def line": {
			change: files{"test_cart.py": testFile("total", totalIs3, "other", "cart.total()\n        "+taxIs1)}, want: "passed lost:tax",
		},
		"all skipped": {
			base: files{"test_cart.py": testFile("total", "self.skipTest('no')")}, change: files{"cart.py": cart + "X = 1\n"}, want: "unproven",
		},
		"a failure that needs the test before it is not flaky": {
			base:   files{"test_cart.py": testFile("a", "cart.total()", "b", "self.assertIsNone(os.getenv('SPOILT'))")},
			change: files{"cart.py": "import os\n" + strings.Replace(cart, "return 3", "os.environ['SPOILT'] = '1'", 1)}, want: "failed new:b",
		},
		"flaky": {
			base: files{"local/keep": "x", "test_flaky.py": testFile("once",
				"first = not os.path.exists('local/ran'); open('local/ran', 'w').close(); self.assertFalse(first)")},
			change: files{"cart.py": harmless}, want: "passed flaky:once",
		},
		"ignored generated files are in the copy": {
			base:   files{"local/version.py": "V = 1\n", "test_cart.py": "import local.version\n" + testFile("tax", taxIs1)},
			change: files{"cart.py": higherTax}, want: "failed new:tax",
		},
		"a test that fails only for being in a copy is not fixed": {
			base:   files{"dist/built": "x"},
			change: files{"cart.py": harmless, "test_more.py": testFile("more", "self.assertTrue(os.path.exists('dist/built'))")},
			want:   "passed gap",
		},
		"source that no suite reaches": {change: files{"cart.py": harmless, "web/app.js": "run()\n"}, want: "unproven gap"},
		"a file that changes during the run": {
			change: files{"test_more.py": testFile("more", "open('cart.py', 'a').write('X = 1')")}, want: "unproven hollow:more gap",
		},
		"a command that became true": {
			base:   files{project.ConfigPath: "tests:\n  command: sh run.sh\n", "run.sh": "python3 -m unittest\n"},
			change: files{"run.sh": "true\n"}, want: "unproven gap",
		},
		"a target that became true gives way to the convention": {
			base:   makefile("python3 -m unittest"),
			change: files{"Makefile": "test:\n\ttrue\n", "cart.py": higherTax}, want: "failed new:tax gap",
		},
		"a command that runs less": {
			base: makefile("python3 -m unittest"), change: makefile("python3 -m unittest -k total"), want: "unproven lost:tax gap",
		},
		"a configured command is the base's": {
			change: files{"cart.py": higherTax, project.ConfigPath: "tests:\n  command: 'true'\n"}, want: "failed new:tax",
		},
		"another runner gives pass or fail": {
			base:   files{project.ConfigPath: "tests:\n  command: grep -q 'return 1' cart.py\n"},
			change: files{"cart.py": higherTax}, want: "failed gap",
		},
		"replaced packages": {
			base:   files{"requirements.txt": "left==1.0\n", "test_cart.py": withRed["test_cart.py"]},
			change: files{"requirements.txt": "left==2.0\n"}, want: "failed other:red gap",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := commit(t, shop(c.base))
			r.edit(c.change)
			want(t, r.verify("HEAD", Options{}), c.want)
			if c.runs != 0 && r.runs != c.runs {
				t.Errorf("%d runs, want %d", r.runs, c.runs)
			}
		})
	}
}

// A harness that cannot say whose source ran leaves it to the canary.
func TestACopyIsProvenBeforeAFailureIsCalledOld(t *testing.T) {
	for _, leaks := range []bool{false, true} {
		t.Run(fmt.Sprint("leaks=", leaks), func(t *testing.T) {
			t.Parallel()
			r := commit(t, shop(files{"test_red.py": "import unittest\nclass T(unittest.TestCase):\n    def test_red(self): self.fail()\n"}))
			r.adjust = func(report *harness.Report) { report.Isolation = harness.Unproven }
			if !leaks {
				r.edit(files{"cart.py": harmless})
				want(t, r.verify("", Options{}), "passed old:red")
				return
			}
			r.edit(files{"test_red.py": "", "test_cart.py": strings.Replace(testFile("total", totalIs3, "tax", taxIs1), "import cart",
				fmt.Sprintf("cart = type(os)('cart'); exec(compile(open(%[1]q).read(), %[1]q, 'exec'), vars(cart))", r.root+"/cart.py"), 1)})
			r.git("commit", "-qam", "load by an absolute path")
			r.edit(files{"cart.py": higherTax})
			for _, isolation := range []harness.Isolation{harness.Unproven, harness.Leaked} {
				r.adjust = func(report *harness.Report) { report.Isolation = isolation }
				want(t, r.verify("", Options{}), "failed other:tax gap")
			}
		})
	}
}

func TestOnlyGoTestsHaveSubtests(t *testing.T) {
	tests := []id{{"a.test.js", "GET /users"}, {"a.test.js", "GET /users/:id"}, {"a_test.go", "TestA/b"}}
	if got := innermost(append(tests, id{"a_test.go", "TestA"})); !slices.Equal(got, tests) {
		t.Errorf("got %v", got)
	}
}

func TestAnOldSubtestHidesNeitherItsParentNorASibling(t *testing.T) {
	t.Parallel()
	r := commit(t, files{"go.mod": "module a\n", "a.go": "package a\n\nconst n = 1\n", "a_test.go": `package a

import "testing"

func Test_test_a(t *testing.T) {
	t.Run("red", func(t *testing.T) { t.Fatal("red") })
	if n != 1 {
		t.Error("n")
	}
}

func Test_test_b(t *testing.T) {
	t.Run("GET /a/b", func(t *testing.T) { t.Fatal("red") })
	t.Run("GET /a", func(t *testing.T) {
		if n != 1 {
			t.Fail()
		}
	})
}
`})
	r.edit(files{"a.go": "package a\n\nconst n = 2\n"})
	want(t, r.verify("", Options{}), "failed new:a new:b/GET_/a old:a/red old:b/GET_/a/b")
}

const miseTask = "[tasks.test]\nrun = \"python3 -m unittest\"\n"

func TestATaskWhoseRunnerIsMissingGivesWayToTheUsualCommand(t *testing.T) {
	r := commit(t, shop(files{"mise.toml": miseTask}))
	t.Setenv("PATH", strings.Join(filter(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !textfile.Exists(dir, "mise")
	}), string(os.PathListSeparator)))
	r.edit(files{"cart.py": higherTax})
	want(t, r.verify("HEAD", Options{}), "failed new:tax gap")
}

func TestMiseTrustsACopyOnlyIfItTrustsTheProject(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("MISE_TRUSTED_CONFIG_PATHS", "/own")
	for shown, want := range map[string][]string{
		"~/shop: trusted":               {"MISE_TRUSTED_CONFIG_PATHS=/copy:/own"},
		"~: trusted\n~/shop: untrusted": nil,
	} {
		if err := os.WriteFile(filepath.Join(bin, "mise"), []byte("#!/bin/sh\necho '"+shown+"'\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		if got := (&verifier{ctx: t.Context()}).trustInCopy("/copy"); !slices.Equal(got, want) {
			t.Errorf("%q gave %v", shown, got)
		}
	}
}

func TestATasksBaseHasTheUsersUncommittedWork(t *testing.T) {
	testenv.Slow(t, "it runs tests several times")
	testenv.Need(t, "python3")
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	p := tasktest.New(t, shop(nil))
	p.UserEdit("cart.py", higherTax)
	p.AgentEdit("cart.py", strings.Replace(higherTax, "return 3", "return 4", 1))
	result, err := Run(t.Context(), p.Session, Options{})
	p.Must(err)
	want(t, result, "failed new:total old:tax")
}

func TestAStoredResultNeedsTheSameFilesOptionsAndEnvironment(t *testing.T) {
	r := commit(t, shop(files{"local/settings": "a"}))
	r.edit(files{"cart.py": harmless})
	r.verify("", Options{})
	if result := r.verify("", Options{}); !result.Stored || r.runs != 0 || result.Outcome != verification.Passed {
		t.Errorf("an unchanged tree took %d runs: %+v", r.runs, result)
	}
	base, options := "", Options{}
	for _, step := range []struct {
		name  string
		alter func()
	}{
		{"a file", func() { r.edit(files{"cart.py": harmless + "\n"}) }},
		{"an ignored file", func() { r.edit(files{"local/settings": "bb"}) }},
		{"a variable", func() { t.Setenv("SHOP_MODE", "live") }},
		{"--base", func() { base = "HEAD" }},
		{"--related", func() { options.Related = true }},
		{"--fresh", func() { options.Fresh = true }},
	} {
		if step.alter(); r.verify(base, options).Stored {
			t.Errorf("the stored result outlasted %s", step.name)
		}
	}
}

func TestTheUsersTreeAndRepositoryAreNotWritten(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	commits := "cart.tax() == 1 and self.assertEqual(0, os.system('git commit -qam x --allow-empty; ! git push'))"
	r := commit(t, shop(files{"test_cart.py": testFile("tax", commits+"; "+taxIs1)}))
	r.edit(files{"cart.py": higherTax})
	r.must(os.Chtimes(filepath.Join(r.root, "test_cart.py"), time.Time{}, time.Now().Add(-time.Hour))) // git would refresh its index
	// As in a git hook.
	t.Setenv("GIT_DIR", filepath.Join(r.root, ".git"))
	state := func() map[string]string {
		found := map[string]string{}
		r.must(filepath.WalkDir(r.root, func(path string, _ fs.DirEntry, err error) error {
			content, _ := os.ReadFile(path)
			found[path] = string(content)
			return err
		}))
		return found
	}
	before := state()
	want(t, r.verify("HEAD", Options{}), "failed new:tax")
	if !maps.Equal(before, state()) {
		t.Error("the project was written to")
	}
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "chainguard-verify*")); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestARenamedExpectationGivesItsOldName(t *testing.T) {
	t.Parallel()
	const steps = "cart.total()\n        cart.total()\n        "
	r := commit(t, shop(files{"test_cart.py": testFile("one", steps+taxIs1)}))
	r.edit(files{"cart.py": higherTax, "test_cart.py": testFile("two", steps+taxIs2)})
	result := r.verify("", Options{})
	if bent := result.ChangedExpectations; len(bent) != 1 || !strings.HasSuffix(bent[0].Formerly, "test_one") || len(result.LostTests) > 0 {
		t.Errorf("got %+v", result)
	}
}

func TestARelatedRunNamesItsTestFiles(t *testing.T) {
	t.Parallel()
	r := commit(t, shop(files{"test_other.py": "import unittest\nclass T(unittest.TestCase):\n    def test_other(self): pass\n"}))
	r.edit(files{"cart.py": harmless})
	if result := r.verify("", Options{Related: true}); !slices.Equal(result.TestFiles, []string{"test_cart.py"}) || !result.Partial {
		t.Errorf("got %+v", result)
	}
}

func TestARunPastItsLimitIsUnproven(t *testing.T) {
	t.Parallel()
	r := commit(t, shop(nil))
	r.edit(files{"cart.py": strings.Replace(cart, "return 3", "__import__('time').sleep(600)", 1)})
	if result := r.verify("", Options{Timeout: 2 * time.Second}); result.Outcome != verification.Unproven || len(result.Unrun) > 0 {
		t.Errorf("got %+v", result)
	}
}

func TestAFileThatOnlyTheCopyLacksMakesNoOldFailure(t *testing.T) {
	testenv.Need(t, "rspec")
	r := commit(t, files{
		"lib/cart.rb": "TAX = 1\n", ".rspec": "", ".gitignore": "target/\n", "target/rates": "1",
		"spec/cart_spec.rb": "RSpec.describe('cart') { it('test_rates') { File.read('target/rates') }; it('test_other') {} }",
	})
	r.edit(files{"lib/cart.rb": "# changed\nTAX = 1\n"})
	want(t, r.verify("HEAD", Options{}), "failed other:rates gap")
}

func TestLastWordsAreTheErrorAndNotItsStack(t *testing.T) {
	p, err := project.Find(testenv.Tree(t, shop(nil)))
	if err != nil {
		t.Fatal(err)
	}
	s := session.NewBlocking(p, "")
	defer s.Close()
	var report harness.Report
	report.Process.Exit = 1
	report.Process.Output = "SyntaxError: no export named 'isValid'\n    at async singleRun (run.js:174:3)\n" +
		"    at async handler (run.js:389:5)\n"
	if got := (&verifier{session: s}).lastWords(&report); got != ": SyntaxError: no export named 'isValid'" {
		t.Error(got)
	}
}
