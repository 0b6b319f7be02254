package driver

import (
	"cmp"
	"errors"
	"fmt"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check/symbol"
	"chainguard/internal/check/syntax"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// The modes of the symbol check.
const (
	Off      = "OFF"
	Warn     = "WARN"
	Strict   = "STRICT"
	Adaptive = "ADAPTIVE"
)

// SymbolMode is the mode that the agent chose for a task, or else the config's. t may be nil.
func SymbolMode(s *session.Session, t *task.Task) string {
	return cmp.Or(t.StoredMark(s, task.SymbolModeMark), s.Project.Config.Checks.Symbols)
}

// SetSymbolMode changes the mode for the session's task. The receipt shows it.
func SetSymbolMode(s *session.Session, t *task.Task, mode string) error {
	before := SymbolMode(s, t)
	ref := task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}
	if mode == before {
		return nil
	}
	if t == nil && s.Project.Config.Scope.Required {
		return errors.New("the mode lasts one task; call chainguard_set_scope first")
	}
	return s.Write(ref.Touch(), ref.SetMark(task.SymbolModeMark, mode),
		ref.Add(task.Amendment, fmt.Sprintf("symbol check changed by the agent from %s to %s", before, mode)))
}

// A Weight is how much a finding counts.
type Weight int

const (
	// Quiet findings are only listed in the receipt.
	Quiet Weight = iota
	// Hint findings are also reported to the agent, once.
	Hint
	// Blocks findings keep the gate closed.
	Blocks
)

// Class is the kind of problem, by which waivers are counted.
func Class(finding diagnostic.Finding) string { return finding.Check + " " + finding.Kind }

// Weigh applies the mode to a finding.
func (d *Driver) Weigh(finding diagnostic.Finding) Weight {
	isSymbol := finding.Check == symbol.Check.Name
	switch {
	case isSymbol && d.symbolMode == Strict:
		return Blocks
	case isSymbol && d.symbolMode == Warn:
		return Hint
	case finding.Check != syntax.Check.Name && d.symbolMode == Adaptive && d.keepsBeingWaived(Class(finding)):
		return Quiet
	case finding.Certain:
		return Blocks
	}
	return Hint
}

// keepsBeingWaived counts tasks, not waivers, so that one task cannot silence a check.
func (d *Driver) keepsBeingWaived(class string) bool {
	if d.waivedIn == nil {
		d.waivedIn = history.TasksBySubject(d.session, history.Waived)
	}
	threshold := d.session.Project.Config.Checks.QuietAfterWaivers
	return threshold > 0 && d.waivedIn[class] >= threshold
}
