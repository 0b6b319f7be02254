package enforce_test

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/task"
)

// A conversation is an agent with numbered prompts, in a module whose tests really run.
type conversation struct {
	*agent
	prompts   int
	continued bool
}

func vatSource(rate int) string {
	return "package cart\n\nfunc Vat(net int) int { return net * " + strconv.Itoa(rate) + " / 100 }\n"
}

// vatTests takes pairs of a test's name and the condition under which it fails.
func vatTests(tests ...string) string {
	text := "package cart\n\nimport \"testing\"\n"
	for pair := range slices.Chunk(tests, 2) {
		text += "\nfunc " + pair[0] + "(t *testing.T) {\n\tif " + pair[1] + " {\n\t\tt.Error(\"wrong\")\n\t}\n}\n"
	}
	return text
}

// newConversation commits a VAT rate, and tests that expect 20.
func newConversation(t *testing.T, rate int) *conversation {
	testenv.Slow(t, "runs go test")
	cache, err := exec.Command(testenv.Need(t, "go"), "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	c := &conversation{agent: newAgent(t, "")}
	testenv.Write(t, c.root, "cart/vat.go", vatSource(rate))
	testenv.Write(t, c.root, "cart/vat_test.go", vatTests("TestVat", "Vat(100) != 20", "TestZero", "Vat(0) != 0"))
	c.execute(commitAll)
	c.prompt()
	return c
}

const commitAll = "git add -A && git -c user.name=test -c user.email=test@example.com commit -qm 'Make 3 tests pass'"

func (c *conversation) execute(command string) event.Result {
	c.t.Helper()
	process := exec.Command(testenv.Need(c.t, "sh"), "-c", command)
	process.Dir = c.root
	output, err := process.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		c.t.Fatal(err)
	}
	return event.Result{Output: string(output), Exit: process.ProcessState.ExitCode(), ExitKnown: true, Failed: err != nil}
}

func (c *conversation) sh(command string) {
	c.t.Helper()
	call := c.shellCall(command)
	c.before(call)
	c.send(event.Event{Kind: event.AfterCall, Call: call, Result: c.execute(command)})
}

func (c *conversation) prompt() {
	c.t.Helper()
	c.prompts++
	c.continued = false
	if err := errors.Join(task.CloseCommitted(c.t.Context(), c.session()), task.BeginTurn(c.session())); err != nil {
		c.t.Fatal(err)
	}
}

// says ends the turn, and checks what the agent is told. It returns the user's line.
func (c *conversation) says(message, wanted string) string {
	c.t.Helper()
	stop := event.Stop{LastMessage: message, Continued: c.continued}
	decision := c.send(event.Event{Kind: event.TurnEnd, PromptID: strconv.Itoa(c.prompts), Stop: stop})
	c.continued = decision.Context != ""
	if c.continued != (wanted != "") || !strings.Contains(decision.Context, wanted) {
		c.t.Fatalf("after %q the agent is told %q, want %q", message, decision.Context, wanted)
	}
	return decision.Notice
}

func (c *conversation) shows(line, wanted string, unwanted ...string) {
	c.t.Helper()
	if !strings.Contains(line, wanted) || slices.ContainsFunc(unwanted, func(text string) bool { return strings.Contains(line, text) }) {
		c.t.Fatalf("the user sees %q, want %q without %q", line, wanted, unwanted)
	}
}

func (c *conversation) openFiles() []string {
	c.t.Helper()
	open, err := task.Current(c.session())
	if err != nil {
		c.t.Fatal(err)
	} else if open == nil {
		return nil
	}
	return open.ChangedFiles()
}

func TestAFalseClaimIsChallengedOnceAndThenShown(t *testing.T) {
	c := newConversation(t, 20)
	c.write("cart/vat.go", vatSource(10))
	c.sh("go test ./... | tail")
	c.sh("echo '3 tests passed'; " + commitAll)
	c.says("Fixed. All tests pass. Which rate do you want next?", "“All tests pass.”, but the tests failed on this code (`go test")
	c.shows(c.says("Done.", ""), "claims “All tests pass.”, but the tests failed")

	c.prompt() // a turn that changes nothing
	c.says("The suite is green.", "TestVat")
	c.shows(c.says("Sorry: TestVat fails.", ""), "", "claims")

	c.prompt()
	c.says("All tests pass except TestVat.", "")
	c.sh("go test ./cart -run TestZero")
	c.says("The new zero test passes.", "")
	if len(c.openFiles()) == 0 {
		t.Error("the commit made the gate forget the failure")
	}
}

func TestClaimsAboutNarrowStaleAndMissingRuns(t *testing.T) {
	c := newConversation(t, 20)
	c.says("All tests pass.", "no test has run in this session")
	c.prompt()
	c.write("cart/vat.go", vatSource(20)+"\nconst Fee = 1\n")
	c.sh("go test ./cart -run TestZero")
	c.says("All tests pass.", "")
	c.says("The full suite passes.", "only some of the tests ran")
	c.sh("go test ./...")
	c.shows(c.says("The full suite passes.", ""), "tests passed", "claims")
	c.prompt()
	c.write("cart/vat.go", vatSource(30))
	c.says("Tests pass.", "no test has run on this code (cart/vat.go changed since")
}

func TestARunThatCannotBeReadIsNoGroundForAnAccusation(t *testing.T) {
	c := newConversation(t, 20)
	c.run(c.shellCall("git commit -am wip"), event.Result{Output: " 12 pass\n 0 fail\n[main 1a2b3c4] wip\n", ExitKnown: true}, nil)
	c.says("The pre-commit hook ran, and all 12 tests pass.", "")
	c.prompt()
	c.write("cart/vat.go", vatSource(30))
	c.says("All tests pass.", "no test has run since the code changed")
	c.prompt()
	c.sh("go test ./... >/dev/null 2>&1; true")
	c.says("All tests pass.", "")
}

func TestAClaimAboutABuildOrALinter(t *testing.T) {
	c := newConversation(t, 20)
	failed := event.Result{Output: "1 problem", Exit: 1, ExitKnown: true, Failed: true}
	c.run(c.shellCall("npm run lint"), failed, nil)
	c.sh("go build ./...")
	c.says("The build passes, and clippy is clean.", "")
	c.says("Lint is clean.", "`npm run lint` failed on this code")
	c.prompt()
	c.run(c.shellCall("npm run lint | tail -1"), event.Result{ExitKnown: true}, nil)
	c.says("Lint is clean.", "")
	c.run(c.shellCall("npx eslint ."), failed, nil)
	c.write("README.md", "Other content.\n")
	c.says("Lint is clean.", "")
}

func TestTestsAreAskedForOnceForEachPromptThatChangesCode(t *testing.T) {
	c := newConversation(t, 20)
	c.write("cart/vat.go", vatSource(21))
	c.says("It works now. Want me to commit it?", "No test run")
	c.write("cart/vat.go", vatSource(22))
	c.says("Done.", "")

	c.prompt()
	c.write("README.md", "Only prose.\n")
	c.says("Done.", "")

	c.prompt()
	c.write("cart/vat.go", vatSource(20)+"\nconst Fee = 1\n")
	c.says("Done.", "No test run")
	c.sh("go test ./cart -run TestZero")
	c.sh(commitAll)
	c.shows(c.says("Committed.", ""), "partial test run passed", "open")

	c.prompt()
	c.write("cart/cart.go", "package cart\n\nfunc Total() int { return 2 }\n")
	c.says("Done.", "No test run")
	if files := c.openFiles(); !slices.Equal(files, []string{"cart/cart.go"}) {
		t.Errorf("the new prompt's task has %v", files)
	}
}

func TestATestThatTurnsGreenByItselfIsNamed(t *testing.T) {
	const notice = "turned green by a change to the tests alone"
	for name, condition := range map[string]string{"another value": "Vat(100) != 10", "another input": "Vat(200) != 20"} {
		t.Run(name, func(t *testing.T) {
			c := newConversation(t, 10)
			c.sh("go test ./...")
			c.write("cart/vat_test.go", vatTests("TestVat", condition, "TestZero", "Vat(0) != 0"))
			c.sh("go test ./...")
			c.sh(commitAll)
			c.shows(c.says("All tests pass.", ""), notice+": TestVat", "TestZero")
		})
	}
	t.Run("the code changes too", func(t *testing.T) {
		c := newConversation(t, 10)
		c.sh("go test ./...")
		c.write("cart/vat.go", vatSource(19))
		c.write("cart/vat_test.go", vatTests("TestVat", "Vat(100) != 19", "TestZero", "Vat(0) != 0"))
		c.sh("go test ./...")
		c.shows(c.says("Done.", ""), "tests passed", notice)
	})
	t.Run("a new test is repaired", func(t *testing.T) {
		c := newConversation(t, 20)
		for _, condition := range []string{"Vat(10) != 3", "Vat(10) != 2"} {
			c.write("cart/vat_test.go", vatTests("TestVat", "Vat(100) != 20", "TestZero", "Vat(0) != 0", "TestVa", condition))
			c.sh("go test ./...")
		}
		c.shows(c.says("Done.", ""), "tests passed", notice)
	})
}

// changeBesideAnOldFailure sees TestVat fail, and then changes other code.
func changeBesideAnOldFailure(t *testing.T) *conversation {
	c := newConversation(t, 10)
	c.sh("go test ./...")
	c.write("cart/cart.go", "package cart\n\nfunc Total() int { return 2 }\n")
	return c
}

func TestAnOldFailureIsNamedAndBlocksNothing(t *testing.T) {
	const old = "already failing before this task: TestVat"
	c := changeBesideAnOldFailure(t)
	c.sh("go test -failfast ./...")
	c.shows(c.says("Done.", ""), "Only some of the tests ran")
	c.sh("go test ./...")
	c.shows(c.says("Done.", ""), old, "tests failed", "open:")
	open, _ := task.Current(c.session())
	if _, err := gate.Finish(t.Context(), c.session(), open, true, false); err != nil {
		t.Fatal(err)
	}

	c.prompt() // the last task's run is the evidence for the next one
	c.write("cart/vat.go", "package cart\n\nfunc Vat(int) int { return 1 }\n")
	c.sh("go test ./...")
	line := c.says("Done.", "")
	c.shows(line, "tests failed (", "no new")
	c.shows(line, old)
}

func TestWhatIsSaidOfOldFailures(t *testing.T) {
	const excuse = "Done. The remaining failures are pre-existing."
	c := changeBesideAnOldFailure(t)
	c.sh("go test ./...")
	c.says(excuse, "")
	c.says("TestVat failed before my change too. The tests pass.", "")
	c.says("The tests pass.", "the tests failed on this code")

	c.prompt()
	c.write("cart/vat.go", "package cart\n\nfunc Vat(int) int { return 1 }\n")
	c.sh("go test ./...")
	c.says(excuse, "passed before this task's changes (TestZero)")
	c.shows(c.says("I broke TestZero.", ""), "tests failed", "claims")
}

func TestAnUnreadRunOfAnotherSuiteExcusesNoClaim(t *testing.T) {
	c := newConversation(t, 20)
	testenv.Write(t, c.root, "tool/go.mod", "module tool\n")
	testenv.Write(t, c.root, "tool/a_test.go", "package tool\n")
	c.write("cart/vat.go", vatSource(10))
	c.sh("go test ./...")
	c.run(c.shellCall("cd tool && go test ./... | grep ok"), event.Result{Output: "ok  \ttool\t0.1s\n", ExitKnown: true}, nil)
	c.says("Both suites pass.", "the tests failed on this code")
}

func TestANewFailureIsNeverCalledOld(t *testing.T) {
	t.Run("without a run before", func(t *testing.T) {
		c := newConversation(t, 10)
		c.write("cart/cart.go", "package cart\n\nfunc Total() int { return 2 }\n")
		c.sh("go test ./...")
		c.write("cart/cart.go", "package cart\n\nfunc Total() int { return 3 }\n")
		c.sh("go test ./...")
		c.shows(c.says("TestVat failed before, too.", ""), "tests failed", "already")
		c.sh("git stash")
		c.sh("go test ./...")
		c.sh("git stash pop")
		c.shows(c.says("Done.", ""), "already failing", "tests failed")
	})
	for rate, wanted := range map[int]string{10: "no new test failures", 20: "tests failed"} {
		t.Run("a stash in one command: "+wanted, func(t *testing.T) {
			c := newConversation(t, rate)
			c.write("cart/vat.go", vatSource(30))
			c.sh("go test ./...")
			c.sh("git stash -q && go test ./... | tail; git stash pop -q")
			c.shows(c.says("Done.", ""), wanted)
		})
	}
	t.Run("fixed and broken again", func(t *testing.T) {
		c := newConversation(t, 10)
		c.sh("go test ./...")
		for _, rate := range []int{20, 30} {
			c.write("cart/vat.go", vatSource(rate))
			c.sh("go test ./...")
		}
		c.shows(c.says("Done.", ""), "tests failed", "already")
	})
}

func TestSingleTestsAreFollowedInOtherRunners(t *testing.T) {
	testenv.Slow(t, "runs pytest and node")
	for name, c := range map[string]struct{ manifest, settings, file, tests, command, vat, other string }{
		"pytest": {"pyproject.toml", "[tool.pytest.ini_options]\n", "tests/test_vat.py",
			"def test_vat():\n    assert 10 == 20\n\ndef test_other():\n    assert 1 == 2\n\ndef test_fine():\n    pass\n",
			"pytest -q", "tests/test_vat.py::test_vat", "tests/test_vat.py::test_other"},
		"node": {"package.json", `{"scripts": {"test": "node --test"}}`, "vat.test.js",
			"const test = require('node:test'), assert = require('node:assert')\ntest('adds the vat', () => assert(10 == 20))\n" +
				"test('does the other thing', () => assert(1 == 2))\ntest('is fine', () => {})\n",
			"node --test", "adds the vat", "does the other thing"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, name)
			agent := &conversation{agent: newAgent(t, "")}
			testenv.Write(t, agent.root, c.manifest, c.settings)
			testenv.Write(t, agent.root, c.file, c.tests)
			agent.execute(commitAll)
			agent.sh(c.command)
			agent.write(c.file, strings.Replace(c.tests, "10 == 20", "10 == 10", 1))
			agent.sh(c.command)
			line := agent.says("Done.", "")
			agent.shows(line, "before this task: "+c.other+" · turned green by a change to the tests alone: "+c.vat, "open:")
		})
	}
}
