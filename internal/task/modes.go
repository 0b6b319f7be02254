package task

import (
	"cmp"
	"fmt"

	"chainguard/internal/project/mode"
	"chainguard/internal/task/session"
)

// ModeOf returns the mode that holds for a task, which may be nil. A sub-agent's
// worktree works in the mode of its session's task.
func ModeOf(s *session.Session, t *Task) mode.Mode {
	if t != nil && !t.Explicit() && t.Worktree != s.Project.Tree.Root {
		tasks, _ := OpenIn(s, t.Session) // without them the default holds
		t = In(tasks, s.Project.Tree.Root)
	}
	if t.Explicit() {
		return mode.Named(t.Mode)
	}
	return mode.Named(s.Project.Config.Modes.Default)
}

// SuggestMode is a line for an agent that named no mode for work that looks like another's.
func SuggestMode(s *session.Session, t *Task, declared string) string {
	if declared != "" || !s.Project.Config.Modes.Suggest || !ModeOf(s, t).Code {
		return ""
	}
	name := mode.Suggest(t.Description, t.Modules)
	if name == "" || !s.FirstTime("mode suggested "+t.ID) {
		return ""
	}
	return fmt.Sprintf("\nThe mode is programming. If this is %[1]s work, call chainguard_set_scope again with mode %[1]q.", name)
}

// switchMode has the files checked afresh under another mode. Leaving the mode
// of work without a scope is a change too, which no comparison of scopes shows.
func (r *Revision) switchMode(s *session.Session, ref Ref) []session.Op {
	before, after := ModeOf(s, r.current).Name, cmp.Or(r.Mode, DefaultMode)
	if before == after && r.resumed == nil {
		return nil
	}
	ops := []session.Op{ref.do("UPDATE changes SET detail = json_remove(detail, '$.checked') WHERE task IN (SELECT id" + ofOpenTask + ")")}
	if r.current != nil && !r.current.Explicit() && before != after {
		ops = append(ops, ref.Add(Amendment, fmt.Sprintf("mode changed from %s to %s", before, after)))
	}
	return ops
}

// Exempts reports whether a change needs none of the proof that code does:
// neither the task's mode asks for it, nor did any in which the file changed.
func (t *Task) Exempts(s *session.Session, change Change) bool {
	return change.Exempt && !ModeOf(s, t).Code
}
