package track

import (
	"errors"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// AddEarlierFixes shows the error memory what a call did, and adds the earlier fixes that it offers. call may be nil.
func (r *Report) AddEarlierFixes(s *session.Session, tree worktree.Tree, call *session.Call, show func(fixes.Recorder) ([]string, error)) {
	witness := fixes.Recorder{Session: s, Tree: tree, Offers: fixes.MaxOffers - len(r.Earlier)}
	if call != nil {
		witness.Agent = call.Agent
	}
	offers, err := show(witness)
	if r.Earlier = append(r.Earlier, offers...); err != nil && !errors.Is(err, sqlite.ErrLocked) && s.DB.Exists() {
		s.Warn("errors are not being remembered: " + err.Error())
	}
}
