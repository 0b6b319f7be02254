package gate

import (
	"context"
	"slices"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check/checkers"
	"chainguard/internal/check/driver"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// The longest waits for the checkers. That at Stop leaves the rest of the hook's time to the review.
const (
	maxWaitAtStop   = 12 * time.Second
	maxWaitAtFinish = 3 * time.Minute
)

// awaitCheckers waits only after a turn that changed something, so that a slow checker does not delay every later answer.
func awaitCheckers(ctx context.Context, s *session.Session, t *task.Task, stop Stop) {
	unsettled := func(o checkers.Outcome) bool { return o.LeftGap() || len(o.Findings) > 0 }
	if slices.ContainsFunc(checkers.Outcomes(s, t), unsettled) && (s.FirstTime("checkers "+t.ID+string(t.Fingerprint())) || stop.Continued) {
		checkers.Settle(ctx, s, t, checkers.IfApproved)
	}
}

// reviewSettled is [ReviewTask] after the project's checkers have finished.
func reviewSettled(ctx context.Context, s *session.Session, t *task.Task, consent checkers.Consent) (*Review, error) {
	waiting, cancel := context.WithTimeout(ctx, maxWaitAtFinish)
	defer cancel()
	return review(ctx, s, t, checkers.Settle(waiting, s, t, consent), false)
}

// unconfirmed notes the findings of a file, and returns them without the hints that a checker has made certain.
func (r *Review) unconfirmed(findings []diagnostic.Finding) []diagnostic.Finding {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f diagnostic.Finding) bool { return checkers.Confirmed(f, r.ofCheckers) })
	r.ofFiles = append(r.ofFiles, findings...)
	return findings
}

// addCheckers adds what the project's checkers say beyond our own checks.
func (r *Review) addCheckers(ctx context.Context, outcomes []checkers.Outcome) {
	for _, outcome := range outcomes {
		r.Receipt.Checkers = append(r.Receipt.Checkers, outcome.CheckerResult)
	}
	if r.ofCheckers = checkers.Unsaid(r.ofCheckers, r.ofFiles); len(r.ofCheckers) > 0 {
		checker := driver.New(ctx, r.session, r.tree, r.Task)
		defer checker.Close()
		r.addFindings(checker, r.ofCheckers, task.Change{Certain: true, Made: true})
	}
}

// state identifies what the gate decides on. A checker may finish after a decision about the same files, so it names those with errors.
func (r *Review) state() task.Fingerprint {
	state := r.Task.Fingerprint()
	var erring []string
	for _, finding := range r.ofCheckers {
		if finding.Certain && !slices.Contains(erring, finding.Check) {
			erring = append(erring, finding.Check)
			state += task.Fingerprint(" " + finding.Check)
		}
	}
	return state
}
