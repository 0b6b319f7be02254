package enforcer

import (
	"fmt"

	"chainguard/internal/evidence"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
)

// logCommand keeps the command log of a mode that has one. Output is kept only
// of a failure, because that of a success is often a file or a secret.
func (e *enforcer) logCommand(tasks []*task.Task, execution evidence.Execution) error {
	if !task.ModeOf(e.Session, task.In(tasks, e.Session.Project.Tree.Root)).LogsCommands {
		return nil
	}
	outcome, output := "success", ""
	switch {
	case !execution.ExitKnown:
		outcome = "result not seen"
	case execution.Exit != 0:
		outcome, output = fmt.Sprintf("failed with exit %d", execution.Exit), execution.Output
	}
	return e.Session.Write(history.AddCommand(e.Session, execution.Command, outcome, output))
}
