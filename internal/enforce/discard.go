package enforce

import (
	"cmp"
	"context"
	"sync"

	"chainguard/internal/base/event"
	"chainguard/internal/enforce/discard"
	"chainguard/internal/enforce/keep"
	"chainguard/internal/task/session"
)

// mayDiscard selects the commands that may write, and the edits that replace a whole file.
func mayDiscard(p *PendingCall) bool {
	return p.MayWrite() && (p.Call.Kind == event.Shell || p.Call.Content != nil)
}

// checkDiscard asks before a call destroys uncommitted work that the agent did not write.
func checkDiscard(ctx context.Context, p *PendingCall) (Verdict, error) {
	var found discard.Findings
	var err error
	if p.Call.Kind == event.Shell {
		found, err = discard.ByCommand(ctx, p.Session, p.Call.Command, p.Script)
	} else {
		found, err = discard.ByWrite(ctx, p.Session, p.File, sync.OnceValue(func() []byte { return []byte(p.Call.Content.String()) }))
	}
	p.discarded = found.Steps
	return Verdict{Requests: found.Requests}, err
}

// journalEdit records an edit for undo. What changed while a failed edit waited is the user's.
func (h *handler) journalEdit(record *session.Call, path string) {
	result := h.event.Result
	if result.Failed {
		return
	}
	var replacedErr error
	if result.Original != nil && len(h.event.Call.Replacements) > 0 {
		if original, reported := result.Original(); reported {
			replacedErr = keep.Replaced(h.session, record, path, []byte(original))
		}
	}
	if _, err := keep.After(h.session, record, keep.Outcome{}); err != nil || replacedErr != nil {
		h.session.Warn(cmp.Or(err, replacedErr).Error())
	}
}
