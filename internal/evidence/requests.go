package evidence

import (
	"context"

	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// Answered stores what an exchange proves about the criteria bound to it, as a
// run on the current code. t may be nil.
func Answered(ctx context.Context, s *session.Session, t *task.Task, x *endpoint.Exchange) error {
	run := &Run{Command: x.Name, ByServer: true, Checks: endpoint.Verdicts(s, t, x)}
	if len(run.Checks) == 0 {
		return nil
	}
	return run.Store(ctx, s, Execution{Tree: s.Project.Tree})
}
