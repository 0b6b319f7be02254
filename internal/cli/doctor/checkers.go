package doctor

import (
	"chainguard/internal/base/words"
	"chainguard/internal/check/checkers"
	"chainguard/internal/task"
)

// checkers only looks for them: to run one may be to run the project's code.
func (e *exam) checkers() {
	byResult := map[string][]string{}
	for _, c := range checkers.All(e.ctx, e.Session) {
		obstacle, _ := checkers.Obstacle(e.Session, c, checkers.IfApproved)
		byResult[obstacle.Result] = append(byResult[obstacle.Result], c.Title())
	}
	list := func(result string) string { return words.Some(byResult[result], 8, ", ") }
	if ready := list(""); ready != "" {
		e.ok("checkers", "Changes are checked with the project's own %s.", ready)
	}
	if waiting := list(task.CheckerUnapproved); waiting != "" {
		e.report(Note, "checkers", "These checkers run code from the project, and wait for your approval: "+waiting+".", e.command("trust"))
	}
	if missing := list(task.CheckerMissing); missing != "" {
		e.report(Note, "checkers", "These checkers are configured, but not installed: "+missing+".", "Install the project's dependencies.")
	}
}
