package task

import (
	"slices"
	"strconv"

	"chainguard/internal/task/session"
)

// A Mark names one value that is kept on a task. This file declares all of them.
// The names are stored, so they never change.
type Mark struct{ name string }

// The marks that hold a value.
var (
	PhaseMark      = Mark{"phase"}       // the phase that the agent says it is in
	StatementMark  = Mark{"statement"}   // the agent's own verdict on its work
	EditsMark      = Mark{"edits"}       // the number of edits since the last test run
	SymbolModeMark = Mark{"symbol mode"} // overrides checks.symbols in the config
	ShownMark      = Mark{"shown"}       // hashes of the parts of the line that the user saw last

	settledMark = Mark{"settled"} // when the latest change was made that the gate has dealt with, in milliseconds
	decidedMark = Mark{"decided"} // the Fingerprint at the gate's last decision
)

func continuedMark(changes Fingerprint) Mark { return Mark{"continued " + string(changes)} }

func askedMark(class string) Mark { return Mark{"asked " + class} }

// Mark returns the value of a mark on a loaded task, or "".
func (t *Task) Mark(mark Mark) string { return t.Entry(markEntry, mark.name) }

// StoredMark is like [Task.Mark] for a task that is not loaded. t may be nil.
func (t *Task) StoredMark(s *session.Session, mark Mark) string {
	return t.StoredEntry(s, markEntry, mark.name)
}

// SetMark stores the value of a mark.
func (r Ref) SetMark(mark Mark, value string) session.Op { return r.Set(markEntry, mark.name, value) }

// ClearMark removes a mark.
func (r Ref) ClearMark(mark Mark) session.Op { return r.Clear(markEntry, mark.name) }

// WasDecided reports whether the gate has already dealt with these changes: its last decision
// was about them, or it continued a turn for them at any time.
func (t *Task) WasDecided(changes Fingerprint) bool {
	return t.Mark(decidedMark) == string(changes) || t.Mark(continuedMark(changes)) != ""
}

// MarkDecided records that the gate's last decision was about these changes.
func (r Ref) MarkDecided(changes Fingerprint) session.Op {
	return r.SetMark(decidedMark, string(changes))
}

// MarkContinued records that the gate continued a turn for these changes.
func (r Ref) MarkContinued(changes Fingerprint) session.Op {
	return r.SetMark(continuedMark(changes), "yes")
}

// WasAsked reports whether the agent was already asked about a class of problem that is raised once per task.
func (t *Task) WasAsked(class string) bool { return t.Mark(askedMark(class)) != "" }

// MarkAsked records that the agent was asked about a class of problem.
func (r Ref) MarkAsked(class string) session.Op { return r.SetMark(askedMark(class), "yes") }

// ForgetAsked lets the gate ask about a class of problem again.
func (r Ref) ForgetAsked(class string) session.Op { return r.ClearMark(askedMark(class)) }

// MarkSettled records that the gate has dealt with all of a loaded task's changes so far.
func (t *Task) MarkSettled() session.Op {
	var latest int64
	for _, change := range t.Changes {
		latest = max(latest, change.At.UnixMilli())
	}
	return t.Ref().SetMark(settledMark, strconv.FormatInt(latest, 10))
}

// HasUnsettled reports whether the task changed any of the files after [Task.MarkSettled].
func (t *Task) HasUnsettled(files []string) bool {
	settled, _ := strconv.ParseInt(t.Mark(settledMark), 10, 64) // without the mark, every change is new
	return slices.ContainsFunc(t.Changes, func(change Change) bool {
		return change.Certain && change.At.UnixMilli() > settled && slices.Contains(files, change.Path)
	})
}
