package evidence

import (
	"fmt"

	"chainguard/internal/task"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// CountEdit counts an edit since the last test run, and returns a reminder when
// the user's threshold is reached.
func CountEdit(s *session.Session, t *task.Task) (string, error) {
	threshold := ValidationThreshold(s)
	if threshold == 0 || !task.ModeOf(s, t).Code {
		return "", nil
	}
	var edits int
	_, _ = fmt.Sscan(t.StoredMark(s, task.EditsMark), &edits)
	edits++
	ref := task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}
	err := s.Write(ref.SetMark(task.EditsMark, fmt.Sprint(edits)))
	if edits%threshold != 0 {
		return "", err
	}
	return fmt.Sprintf("Chainguard: %d edits since the tests last ran. Run them now.", edits), err
}

// ValidationThreshold is the number of edits between reminders to test, or 0.
func ValidationThreshold(s *session.Session) int {
	threshold := s.Project.Config.Tools.ValidationThreshold
	note.ValidationThreshold.Load(s, &threshold)
	return threshold
}
