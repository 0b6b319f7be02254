package gate

import (
	"cmp"
	"context"
	"fmt"

	"chainguard/internal/evidence"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task"
)

// evidence adds the state of the tests and of each criterion.
func (r *Review) evidence(ctx context.Context) error {
	assessor, err := evidence.Assess(ctx, r.session, r.Task)
	if err != nil {
		return err
	}
	r.assessor = assessor
	r.Tests = assessor.Tests()
	r.tests(r.Tests)
	for _, criterion := range r.Task.Criteria {
		status := task.Unmet
		remedy := "If it is met, tick it with chainguard_check_criteria."
		if criterion.Check != "" {
			status = assessor.Status(criterion.Check)
			remedy = fmt.Sprintf("Only a passing run of `%s` on the present code proves it.", criterion.Check)
			if _, isRequest := endpoint.ParseCheck(criterion.Check); isRequest {
				remedy += " chainguard_run_checklist sends it."
			} else if r.session.Hookless {
				remedy += " chainguard_run_checklist runs it."
			}
		} else if r.Task.Entry(task.Claim, criterion.Text) != "" {
			status = task.Claimed
		}
		r.Receipt.Criteria = append(r.Receipt.Criteria,
			task.CriterionResult{Text: criterion.Text, Status: status, Check: criterion.Check})
		if status != task.Proven && status != task.Claimed {
			r.open(Item{Text: fmt.Sprintf("Criterion %s: %s.", status, criterion.Text), Remedy: remedy})
		}
	}
	return nil
}

func (r *Review) tests(state evidence.TestState) {
	r.Receipt.Tests = state.Evidence
	r.Receipt.TestsNote = state.Note
	if !r.changedCode || !r.session.Project.Config.Tests.Required || state.Evidence == task.Passed {
		return
	}
	suite, found := evidence.FindFor(r.session, r.Task)
	// Without a known suite, a passing run may well have been the whole suite.
	if !found && (state.Evidence == task.NoEvidence || state.Evidence == task.Partial) {
		r.Receipt.TestsNote = cmp.Or(state.Note, "no test command was found")
		return
	}
	item := Item{Class: "tests", Remedy: "Run the whole suite."}
	if found {
		item.Remedy = suite.Advice(r.session, r.tree)
	}
	if state.Untested != "" {
		item.Remedy = "Run the tests of " + state.Untested + "'s language too."
	}
	switch state.Evidence {
	case task.Failed:
		item.Text = "Tests failed"
		item.Remedy = "Fix them and run them again."
	case task.Partial:
		item.Text = "Only some of the tests ran"
	case task.Stale:
		item.Text = "The test result is stale"
	default:
		item.Text = "No test run proves these changes"
	}
	if state.Note != "" {
		item.Text += " (" + state.Note + ")"
	}
	item.Text += "."
	untested := state.Evidence == task.NoEvidence || (state.Evidence == task.Stale && !state.ByOthers)
	if r.surelyCode && untested {
		item.Urgency = OnceATask
	}
	r.open(item)
}
