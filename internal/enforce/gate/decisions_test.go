package gate

import (
	"strings"
	"testing"

	"chainguard/internal/evidence"
	"chainguard/internal/lang/runner"
	"chainguard/internal/task"
	"chainguard/internal/task/tasktest"
)

const (
	validCart  = "package shop\n\nfunc Total() int { return 2 }\n"
	brokenCart = "package shop\n\nfunc Total( {\n"
	cartTest   = "package shop\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != 2 {\n\t\tt.Fatal()\n\t}\n}\n"
)

// A shop is a Go module in which an agent works.
type shop struct {
	*tasktest.Project
	t *testing.T
}

func newShop(t *testing.T) shop {
	p := shop{tasktest.New(t, map[string]string{
		"go.mod":       "module shop\n\ngo 1.22\n",
		"cart.go":      "package shop\n\nfunc Total() int { return 1 }\n",
		"cart_test.go": cartTest,
	}), t}
	p.Session.Project.Config.Checks.Checkers = false // in a scratch home go vet would compile the standard library
	return p
}

func (p shop) passTests() {
	run := evidence.Run{Command: "go test ./...", Tests: &runner.Result{Outcome: runner.Passed, Runner: "go", Passed: 1}}
	p.Must(run.Store(p.t.Context(), p.Session, evidence.Execution{Tree: p.Session.Project.Tree}))
}

// stop ends the turn, and checks that it is continued with a message that contains want or, for "", that it is not.
func (p shop) stop(lastMessage, want string) Decision {
	p.t.Helper()
	decision, err := AtStop(p.t.Context(), p.Session, Stop{PromptID: "prompt", LastMessage: lastMessage})
	p.Must(err)
	if (decision.Continue == "") != (want == "") || !strings.Contains(decision.Continue, want) {
		p.t.Fatalf("the turn was continued with %q, want %q", decision.Continue, want)
	}
	return decision
}

func TestUntestedCodeContinuesOneTurnOfATask(t *testing.T) {
	p := newShop(t)
	p.stop("Hello.", "")
	p.AgentEdit("cart.go", validCart)
	p.stop("Done.", "No test run proves these changes")
	p.AgentEdit("cart.go", validCart+"\nconst Fee = 1\n")
	if receipt := p.stop("Done.", "").Receipt; !strings.Contains(receipt, "No test run") {
		t.Errorf("the user sees %q", receipt)
	}
}

func TestAQuestionPostponesTheDemandForTests(t *testing.T) {
	p := newShop(t)
	p.AgentEdit("cart.go", validCart)
	p.stop("Should the total include tax?", "")
	p.stop("Done.", "No test run")
}

func TestTestedWorkGetsItsReceiptOnce(t *testing.T) {
	p := newShop(t)
	p.Declare(task.Declaration{Description: "Fix the total"})
	p.AgentEdit("cart.go", validCart)
	p.passTests()
	first := p.stop("Done.", "").Receipt
	second := p.stop("You are welcome.", "").Receipt
	if !strings.Contains(first, "tests passed") || second != "" {
		t.Errorf("the user sees %q, then %q", first, second)
	}
}

func TestASyntaxErrorContinuesEachNewStateUpToTheLimit(t *testing.T) {
	p := newShop(t)
	p.Session.Project.Config.Gate.MaxContinuations = 2
	p.AgentEdit("cart.go", brokenCart)
	p.stop("Is this right?", "cart.go:3")
	p.stop("Nothing changed.", "")
	p.AgentEdit("cart.go", brokenCart+"// second try\n")
	p.stop("Done.", "cart.go:3")
	p.AgentEdit("cart.go", brokenCart+"// third try\n")
	p.stop("Done.", "")

	p.Must(task.BeginTurn(p.Session))
	p.AgentEdit("cart.go", brokenCart+"// next turn\n")
	p.stop("Done.", "cart.go:3")
}

func TestObserveOnlyNeverContinuesATurn(t *testing.T) {
	p := newShop(t)
	p.Session.Project.Config.ObserveOnly = true
	p.AgentEdit("cart.go", brokenCart)
	if receipt := p.stop("Done.", "").Receipt; !strings.Contains(receipt, "cart.go:3") {
		t.Errorf("the user sees %q", receipt)
	}
}

func TestADeletedTestIsRaisedOnceAndDoesNotBlockTheFinish(t *testing.T) {
	p := newShop(t)
	p.Declare(task.Declaration{Description: "Fix the total"})
	p.AgentEdit("cart_test.go", "package shop\n")
	p.passTests()
	p.stop("Done.", "1 test deleted")
	p.AgentEdit("cart.go", validCart)
	p.passTests()
	p.stop("Done.", "")
	receipt, err := Finish(t.Context(), p.Session, p.Task(), true, false)
	if err != nil || !strings.Contains(receipt, "(finished)") || !strings.Contains(receipt, "Reason: none given") {
		t.Errorf("got %v:\n%s", err, receipt)
	}
}

func TestFinishRefusesOpenItemsUnlessForced(t *testing.T) {
	p := newShop(t)
	p.AgentEdit("cart.go", validCart)
	if _, err := Finish(t.Context(), p.Session, p.Task(), true, false); err == nil || p.Task() == nil {
		t.Fatalf("untested work was finished; error %v", err)
	}
	receipt, err := Finish(t.Context(), p.Session, p.Task(), false, true)
	if err != nil || !strings.Contains(receipt, "(unproven)") || p.Task() != nil {
		t.Errorf("got %v:\n%s", err, receipt)
	}
}

func TestAWaiverNeedsAReasonAndShowsInTheReceipt(t *testing.T) {
	p := newShop(t)
	p.AgentEdit("cart.go", brokenCart)
	p.passTests()
	if _, err := Waive(t.Context(), p.Session, p.Task(), []string{"cart.go"}, " "); err == nil {
		t.Fatal("waived without a reason")
	}
	_, err := Waive(t.Context(), p.Session, p.Task(), []string{"cart.go"}, "a parser fixture")
	p.Must(err)
	receipt, err := Finish(t.Context(), p.Session, p.Task(), true, false)
	if err != nil || !strings.Contains(receipt, "Reason: a parser fixture") {
		t.Errorf("got %v:\n%s", err, receipt)
	}
}
