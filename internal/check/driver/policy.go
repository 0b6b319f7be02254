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
	before, ref := SymbolMode(s, t), task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}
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
	// Hint findings are also told to the agent, once.
	Hint
	// Blocks findings keep the gate closed.
	Blocks
)

// Class is the kind of fault, by which waivers are counted.
func Class(finding diagnostic.Finding) string { return finding.Check + " " + finding.Kind }

// Weigh applies the mode to a finding.
func (in *Driver) Weigh(finding diagnostic.Finding) Weight {
	isSymbol := finding.Check == symbol.Check.Name
	switch {
	case isSymbol && in.symbolMode == Strict:
		return Blocks
	case isSymbol && in.symbolMode == Warn:
		return Hint
	case finding.Check != syntax.Check.Name && in.symbolMode == Adaptive && in.keepsBeingWaived(Class(finding)):
		return Quiet
	case finding.Certain:
		return Blocks
	}
	return Hint
}

// keepsBeingWaived counts tasks, not waivers, so that one task cannot talk a check into silence.
func (in *Driver) keepsBeingWaived(class string) bool {
	if in.waivedIn == nil {
		in.waivedIn = history.TasksBySubject(in.session, history.Waived)
	}
	threshold := in.session.Project.Config.Checks.QuietAfterWaivers
	return threshold > 0 && in.waivedIn[class] >= threshold
}
