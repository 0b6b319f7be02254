package evidence

import (
	"testing"

	"chainguard/internal/project/shell"
	"chainguard/internal/task"
	"chainguard/internal/task/tasktest"
)

const (
	passing = "ok  \tshop\t0.01s\n"
	failing = "--- FAIL: TestCart (0.00s)\nFAIL\nFAIL\tshop\t0.01s\nFAIL\n"
	cart    = "package shop\n\nconst Tax = 2\n"
)

// editedShop is a Go module in which the agent has changed one file.
func editedShop(t *testing.T) *tasktest.Project {
	p := tasktest.New(t, map[string]string{
		"go.mod": "module shop\n", "cart.go": "package shop\n", "price.go": "package shop\n", "cart_test.go": "package shop\n",
	})
	p.AgentEdit("cart.go", cart)
	return p
}

// ran records a command as if it had ended with this output and status.
func ran(t *testing.T, p *tasktest.Project, command, output string, exit int) {
	t.Helper()
	tree := p.Session.Project.Tree
	e := Execution{Command: command, Script: shell.Parse(command, tree.Root), Tree: tree, Output: output, Exit: exit, ExitKnown: true}
	if run := Judge(p.Session, p.Task(), e); run != nil {
		p.Must(run.Store(t.Context(), p.Session, e))
	}
}

func assess(t *testing.T, p *tasktest.Project) *Assessor {
	t.Helper()
	assessor, err := Assess(t.Context(), p.Session, p.Task())
	p.Must(err)
	return assessor
}

func wantTests(t *testing.T, p *tasktest.Project, want task.Evidence) TestState {
	t.Helper()
	state := assess(t, p).Tests()
	if state.Evidence != want {
		t.Fatalf("tests are %s (%s), want %s", state.Evidence, state.Note, want)
	}
	return state
}

func TestAPassCountsOnlyForTheCodeThatItRanOn(t *testing.T) {
	p := editedShop(t)
	wantTests(t, p, task.NoEvidence)
	ran(t, p, "go test ./...", passing, 0)
	wantTests(t, p, task.Passed)
	p.AgentEdit("README.md", "Prose is not tested.\n")
	wantTests(t, p, task.Passed)
	p.AgentEdit("cart.go", cart+"const Fee = 1\n")
	if !wantTests(t, p, task.Stale).Suites[0].Due {
		t.Error("the task's own edit is blamed on others")
	}
	p.AgentEdit("cart.go", cart)
	wantTests(t, p, task.Passed)
}

func TestAnEditByTheUserMakesAPassStaleWithoutBlame(t *testing.T) {
	p := editedShop(t)
	ran(t, p, "go test ./...", passing, 0)
	p.UserEdit("price.go", "package shop\n\nconst Price = 3\n")
	if wantTests(t, p, task.Stale).Suites[0].Due {
		t.Error("the user's edit is blamed on the task")
	}
}

func TestAFailureIsNotClearedByPassingASubset(t *testing.T) {
	p := editedShop(t)
	ran(t, p, "go test -run TestPrice ./...", passing, 0)
	wantTests(t, p, task.Partial)
	ran(t, p, "go test ./...", failing, 1)
	ran(t, p, "go test -run TestPrice ./...", passing, 0)
	wantTests(t, p, task.Failed)
	ran(t, p, "go test ./...", passing, 0)
	wantTests(t, p, task.Passed)
}

func TestOutputThatOnlyLooksLikeAPassProvesNothing(t *testing.T) {
	p := editedShop(t)
	ran(t, p, "cat old-results.txt", passing, 0)
	wantTests(t, p, task.NoEvidence)
	ran(t, p, "go test ./... || true", failing, 0)
	wantTests(t, p, task.Failed)
}

func TestABoundCommandIsProvenOnlyByItsOwnSuccess(t *testing.T) {
	const lint = "./lint.sh"
	p := editedShop(t)
	p.Declare(task.Declaration{Description: "Add tax", Criteria: []task.Criterion{{Text: "lint is clean", Check: lint}}})
	want := func(status task.CriterionStatus) {
		t.Helper()
		if got := assess(t, p).Status(lint); got != status {
			t.Fatalf("the criterion is %s, want %s", got, status)
		}
	}
	ran(t, p, lint+" || true", "", 0)
	ran(t, p, lint, "not found", 127)
	want(task.Unmet)
	ran(t, p, lint, "", 1)
	want(task.Disproven)
	ran(t, p, lint, "", 0)
	want(task.Proven)
	p.AgentEdit("cart.go", cart+"const Fee = 1\n")
	want(task.Outdated)
}
