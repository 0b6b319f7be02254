package task

import (
	"cmp"
	"fmt"

	"chainguard/internal/project/mode"
	"chainguard/internal/task/session"
)

// ModeOf returns the mode that applies to a task, which may be nil. A sub-agent's
// worktree works in the mode of its session's task.
func ModeOf(s *session.Session, t *Task) mode.Mode {
	if t != nil && !t.Explicit() && t.Worktree != s.Project.Tree.Root {
		tasks, _ := OpenIn(s, t.Session) // without them the default applies
		t = In(tasks, s.Project.Tree.Root)
	}
	if t.Explicit() {
		return mode.Named(t.Mode)
	}
	return mode.Named(s.Project.Config.Modes.Default)
}

// CurrentMode returns the mode of the task that [Current] would return, or "". It loads nothing else.
func CurrentMode(s *session.Session) string {
	if t, _ := current(s); t != nil {
		return t.Mode
	}
	return ""
}

// SuggestMode returns advice if the agent named no mode and the task does not look like programming, or else "".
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

// switchMode makes the files be checked again under the new mode. It also records a switch away
// from an implicit task's mode, which a comparison of scopes would miss.
func (r *Revision) switchMode(s *session.Session, ref Ref) []session.Op {
	before := ModeOf(s, r.current).Name
	after := cmp.Or(r.Mode, DefaultMode)
	if before == after && r.resumed == nil {
		return nil
	}
	ops := []session.Op{ref.do("UPDATE changes SET detail = json_remove(detail, '$.checked') WHERE task IN (SELECT id" + ofOpenTask + ")")}
	if r.current != nil && !r.current.Explicit() && before != after {
		ops = append(ops, ref.Add(Amendment, fmt.Sprintf("mode changed from %s to %s", before, after)))
	}
	return ops
}

// Exempts reports whether a change is exempt from the checks and tests that code needs. It is if neither
// the task's mode nor any mode in which the file changed is a mode for code.
func (t *Task) Exempts(s *session.Session, change Change) bool {
	return change.Exempt && !ModeOf(s, t).Code
}
