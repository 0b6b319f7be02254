package track

import (
	"errors"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// AddEarlierFixes passes a call's outcome to the memory of errors through show, and adds
// the earlier fixes that it returns. call may be nil.
func (r *Report) AddEarlierFixes(s *session.Session, tree worktree.Tree, call *session.Call, show func(fixes.Recorder) ([]string, error)) {
	memory := fixes.Recorder{Session: s, Tree: tree, Offers: fixes.MaxOffers - len(r.Earlier)}
	if call != nil {
		memory.Agent = call.Agent
	}
	offers, err := show(memory)
	r.Earlier = append(r.Earlier, offers...)
	if err != nil && !errors.Is(err, sqlite.ErrLocked) && s.DB.Exists() {
		s.Warn("errors are not being remembered: " + err.Error())
	}
}
