package track

import (
	"slices"

	"chainguard/internal/enforce/keep"
	"chainguard/internal/task/session"
)

// journalize records a call's changes for undo. It removes from them what an undo has written meanwhile, which is nobody's change.
func journalize(s *session.Session, call *session.Call, hints Hints, seen *CallChanges) {
	outcome := keep.Outcome{Late: hints.Late, Command: hints.Command, Script: hints.Script, Rewrites: call.Rewrites,
		Before: seen.before, After: seen.After, Differences: seen.Differences, Likely: map[string]bool{}}
	// A program that has rewritten other files has most likely rewritten those with the user's work in them too.
	rewrote := call.Rewrites && slices.ContainsFunc(seen.Observations, func(o Observation) bool { return o.Certain && !o.Made })
	for _, o := range seen.Observations {
		outcome.Likely[o.Tree.Abs(o.Path)] = o.Certain || (o.Suspect && (rewrote || o.Stashed))
	}
	restored, err := keep.After(s, call, outcome)
	seen.Observations = slices.DeleteFunc(seen.Observations, func(o Observation) bool {
		version, wasRestored := restored[o.Tree.Abs(o.Path)]
		return wasRestored && version == o.After
	})
	if err != nil {
		s.Warn(err.Error()) // the changes are tracked all the same
	}
}
