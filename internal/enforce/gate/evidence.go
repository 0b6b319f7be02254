package gate

import (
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
	r.tests()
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
