package enforce_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/evidence"
	"chainguard/internal/project/branch"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/task/verification"
)

// These tests give the hooks a verification's result. test/e2e and test/scenario have the real command.

const goodTotal = "package cart\n\nfunc Total() int { return 2 }\n"

func failing(names ...string) (tests []verification.Test) {
	for _, name := range names {
		tests = append(tests, verification.Test{Name: name, Path: "cart/cart_test.go"})
	}
	return tests
}

// A verifying is one use of the command. With sandboxed, it cannot write the state.
type verifying struct {
	old, new, flaky    []verification.Test
	base               string
	related, sandboxed bool
	meanwhile          func()
}

func (c *conversation) deliver(v verifying) {
	c.t.Helper()
	s := session.NewBlocking(c.session().Project, "")
	if v.sandboxed {
		s = session.NewReadOnly(s.Project, "")
	}
	defer s.Close()
	open, err := task.Current(s)
	if err != nil {
		c.t.Fatal(err)
	}
	witness := evidence.Watch(c.t.Context(), s, open)
	if v.meanwhile != nil {
		v.meanwhile()
	}
	result := verification.Result{Outcome: verification.Passed, At: time.Now(), Partial: v.related, ChangedFiles: open.ChangedFiles(),
		OldFailures: v.old, NewFailures: v.new, Flaky: v.flaky, Unrun: []verification.Span{{Path: "cart/cart.go", StartLine: 3, EndLine: 3}}}
	result.Base = v.base
	result.BaseVersions = c.baseVersions(s, open, v.base)
	if len(v.new) > 0 {
		result.Outcome = verification.Failed
	}
	result.Suites = []verification.Suite{{Path: ".", Command: "go test ./...", Outcome: result.Outcome,
		Passed: 3, Failed: len(v.old) + len(v.new)}}
	if err := witness.Record(c.t.Context(), result); err != nil {
		c.t.Fatal(err)
	}
}

func (c *conversation) baseVersions(s *session.Session, open *task.Task, base string) map[string]worktree.Version {
	versions := map[string]worktree.Version{}
	if base == "" {
		for _, change := range open.Changes {
			versions[change.Path] = change.Origin
		}
		return versions
	}
	change, err := branch.Since(c.t.Context(), s.Project.Tree, base)
	if err != nil {
		c.t.Fatal(err)
	}
	for _, path := range change.Paths {
		versions[path] = s.Project.Tree.VersionIn(c.t.Context(), nil, path)
	}
	return versions
}

func (c *conversation) verify(v verifying) {
	c.t.Helper()
	call := c.shellCall("cd cart && chainguard verify --json | tail -3")
	c.before(call)
	c.deliver(v)
	c.send(event.Event{Kind: event.AfterCall, Call: call, Result: event.Result{Output: "3 tests passed", ExitKnown: true}})
}

func (c *conversation) receipt(want task.Evidence) *task.Receipt {
	c.t.Helper()
	s := c.session()
	open, err := task.Current(s)
	if err != nil {
		c.t.Fatal(err)
	}
	receipt, err := gate.ReceiptOf(c.t.Context(), s, open)
	if err != nil {
		c.t.Fatal(err)
	} else if receipt.Tests != want {
		c.t.Fatalf("want tests %s:\n%s", want, receipt.Text(task.Everything()))
	}
	return receipt
}

func editedCart(t *testing.T) *conversation {
	c := &conversation{agent: newAgent(t, "")}
	t.Setenv("TMPDIR", t.TempDir())
	c.prompt()
	c.write("cart/cart.go", goodTotal)
	return c
}

func TestOldAndFlakyFailuresBlockNothingButDoNotPass(t *testing.T) {
	c := editedCart(t)
	c.verify(verifying{old: failing("TestOld"), flaky: failing("TestRace")})
	if receipt := c.receipt(task.Passed); len(receipt.Open) > 0 || !slices.Equal(receipt.OldFailures, []string{"TestOld"}) {
		t.Errorf("got:\n%s", receipt.Text(task.Everything()))
	}
	c.says("All tests pass.", "some tests fail, as they did before this task (TestOld)")
	line := c.says("All tests pass except TestOld, which failed before.", "")
	c.shows(line, "no new test failures · already failing before this task: TestOld · flaky: TestRace", "tests passed")

	c.prompt()
	c.write("cart/cart.go", goodTotal+"\nconst Fee = 1\n")
	if receipt := c.receipt(task.Stale); receipt.Verification.IsCurrent() {
		t.Error("the verification outlived an edit")
	}
	// A plain run profits from what the verification showed, but only for that test.
	output := "--- FAIL: TestOld (0.00s)\n    cart_test.go:5: wrong\nFAIL\nFAIL\tshop/cart\t0.1s\nFAIL\n"
	c.run(c.shellCall("go test ./..."), event.Result{Output: output, Exit: 1, ExitKnown: true, Failed: true}, nil)
	if receipt := c.receipt(task.Failed); !receipt.OnlyOldFailures || len(receipt.Open) > 0 {
		t.Errorf("got:\n%s", receipt.Text(task.Everything()))
	}
	output = strings.ReplaceAll(output, "TestOld", "TestOlder")
	c.run(c.shellCall("go test ./..."), event.Result{Output: output, Exit: 1, ExitKnown: true, Failed: true}, nil)
	if receipt := c.receipt(task.Failed); receipt.OnlyOldFailures {
		t.Errorf("got:\n%s", receipt.Text(task.Everything()))
	}
}

func TestANewFailureContinuesTheTurnOnce(t *testing.T) {
	c := editedCart(t)
	c.says("Done.", "Or run `chainguard verify`")
	c.verify(verifying{new: failing("TestTotal"), old: failing("TestOld")})
	c.says("Done.", "did not fail before this task: TestTotal. Fix the code or")
	c.shows(c.says("Done.", ""),
		"tests failed (`go test ./...`: 3 passed, 2 failed; failing: TestTotal, TestOld) · already failing before this task: TestOld")
	c.prompt()
	c.verify(verifying{new: failing("TestTotal")})
	c.says("Done.", "")
	c.prompt()
	c.says("The failures are pre-existing.", "passed before this task's changes (TestTotal)")
}

func TestRelatedTestsDoNotHideAnOldFailure(t *testing.T) {
	c := editedCart(t)
	c.verify(verifying{new: failing("TestTotal"), old: failing("TestOld")})
	c.write("cart/cart.go", goodTotal+"\nconst Fee = 1\n")
	c.verify(verifying{related: true, old: failing("TestOld")})
	c.says("All tests pass.", "(TestOld)")
	c.shows(c.says("TestOld still fails.", ""),
		"tests partial (what failed has not run again: `go test ./...`: 3 passed, 2 failed; failing: TestTotal, TestOld) · "+
			"already failing before this task: TestOld")
}

func TestAVerificationReachesTheHooksFromASandbox(t *testing.T) {
	c := editedCart(t)
	c.run(c.shellCall("echo 'chainguard verify'; echo 'Tests: passed'"), event.Result{Output: "Tests: passed", ExitKnown: true}, nil)
	c.receipt(task.NoEvidence)
	c.verify(verifying{sandboxed: true, related: true})
	c.receipt(task.Partial)

	call := c.shellCall("chainguard verify")
	c.run(call, event.Result{Job: "job1"}, nil)
	stop := event.Stop{LastMessage: "Waiting.", Jobs: []event.Job{{ID: "job1"}}}
	decision := c.send(event.Event{Kind: event.TurnEnd, Stop: stop})
	if decision.Context != "" || !strings.Contains(decision.Notice, "still running") {
		t.Errorf("got %+v", decision)
	}
	c.deliver(verifying{sandboxed: true})
	c.shows(c.says("All tests pass.", ""), "tests passed · 1 changed block that no test ran")
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestAVerificationCountsOnlyForTheCodeThatItTested(t *testing.T) {
	c := editedCart(t)
	c.deliver(verifying{meanwhile: func() { c.execute("echo '// saved' >> cart/cart.go") }})
	c.receipt(task.Stale)
	c.deliver(verifying{sandboxed: true})
	c.execute("echo '// saved again' >> cart/cart_test.go")
	c.receipt(task.Stale)
	c.deliver(verifying{})
	c.execute(commitAll)
	c.receipt(task.Passed)
}

func TestAFailureIsOldOnlyOnTheTasksOwnStartingCode(t *testing.T) {
	c := editedCart(t)
	c.verify(verifying{base: "HEAD", old: failing("TestOld")})
	c.receipt(task.Passed)

	// The task's first edit is in the base, and may be what broke the test.
	c.execute(commitAll)
	c.write("cart/fee.go", "package cart\n\nconst Fee = 1\n")
	c.verify(verifying{base: "HEAD", old: failing("TestTotal")})
	if receipt := c.receipt(task.Failed); len(receipt.OldFailures) > 0 || len(receipt.Open) == 0 || !receipt.Verification.OtherBase {
		t.Errorf("got:\n%s", receipt.Text(task.Everything()))
	}

	// So is an edit that the task learns of only afterwards, if the verifier missed it.
	call := c.shellCall("echo 'const Tax = 2' > cart/tax.go && chainguard verify")
	c.before(call)
	c.execute("printf 'package cart\n\nconst Tax = 2\n' > cart/tax.go")
	c.deliver(verifying{old: failing("TestTotal")})
	c.send(event.Event{Kind: event.AfterCall, Call: call, Result: event.Result{ExitKnown: true}})
	c.receipt(task.Failed)
	c.verify(verifying{old: failing("TestTotal")})
	c.receipt(task.Passed)
}

func TestTheUsersEarlierWorkIsNotBlamedOnTheTask(t *testing.T) {
	c := &conversation{agent: newAgent(t, "")}
	c.execute("printf 'package cart\n\nconst Fee = 1\n' > cart/fee.go")
	c.write("cart/cart.go", goodTotal)
	c.verify(verifying{base: "HEAD", new: failing("TestTotal")})
	c.shows(c.says("Done.", ""), "tests failed")
}

func TestTheReceiptShowsLintersAndWhetherTheyAreCurrent(t *testing.T) {
	c := editedCart(t)
	c.run(c.shellCall("uv run python -m mypy src"), event.Result{Exit: 1, ExitKnown: true, Failed: true}, nil)
	c.write("cart/cart.go", goodTotal+"\nconst Fee = 1\n")
	c.run(c.shellCall("ruff format . && go build ./... && cd cart && go vet ./..."), event.Result{ExitKnown: true}, nil)
	c.run(c.shellCall("npx tsc --noEmit | tail"), event.Result{ExitKnown: true}, nil)
	c.execute(commitAll)
	want := []task.LinterResult{
		{Command: "uv run python -m mypy src", Kind: "types", Result: "failed"},
		{Command: "cd cart && go vet ./...", Kind: "lint", Result: "passed", Current: true},
		{Command: "npx tsc --noEmit", Kind: "types", Result: "unseen", Current: true},
	}
	if got := c.receipt(task.NoEvidence).Linters; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAnImplicitTaskIsNamedByItsPrompts(t *testing.T) {
	c := &conversation{agent: newAgent(t, "")}
	for i, prompts := range [][]string{{"What is a cart?", "Make the total two\nand hurry", "Yes, go ahead."}, {"Add a fee"}} {
		for _, prompt := range prompts {
			task.NotePrompt(c.session(), prompt)
		}
		c.write("cart/cart.go", goodTotal+strings.Repeat("\n", i))
	}
	receipt := c.receipt(task.NoEvidence)
	if receipt.Description != "Make the total two" || !slices.Equal(receipt.AlsoRequested, []string{"Add a fee"}) {
		t.Errorf("got:\n%s", receipt.Text(task.Everything()))
	}
}
