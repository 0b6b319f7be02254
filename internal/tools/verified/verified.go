// Package verified runs a verification for the command line or the server, makes it evidence, and returns its receipt.
package verified

import (
	"context"

	"chainguard/internal/check/checkers"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/verify"
	"chainguard/internal/project/branch"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/task/verification"
)

// A Change is a verified change. Its JSON is that of `chainguard verify`.
type Change struct {
	*verification.Result
	Receipt *task.Receipt `json:"receipt"`
}

// Run verifies a change. The receipt is the open task's if that was the change, and otherwise the branch's.
func Run(ctx context.Context, s *session.Session, options verify.Options) (Change, error) {
	t, err := task.Current(s)
	if err != nil {
		t = nil // the verifier warns of it
	}
	commands, err := runRules(ctx, s, t, options)
	if err != nil {
		return Change{}, err
	}
	witness := evidence.Watch(ctx, s, t)
	witness.Checks = commands.Passed()
	options.Fresh = options.Fresh || witness.SawFailure()
	result, err := verify.Run(ctx, s, options)
	if err != nil {
		return Change{}, err
	}
	if err := witness.Record(ctx, *result); err != nil {
		s.Warn("this result does not count for the task, because it could not be stored: " + err.Error())
	}
	change := Change{Result: result}
	// Where the test commands need approval, so do the checkers.
	consent := checkers.Consent(options.Approve == nil)
	if options.Branch == nil && result.Base == "" && t != nil {
		change.Receipt, err = gate.VerifiedReceipt(ctx, s, t, *result, consent)
		return change, err
	}
	if options.Branch == nil {
		if options.Branch, err = branch.Since(ctx, s.Project.Tree, "HEAD"); err != nil {
			return change, err
		}
	}
	change.Receipt, err = gate.BranchReceipt(ctx, s, options.Branch, *result, commands, consent)
	return change, err
}

// WithoutRepeat returns the change for JSON, in which the receipt need not repeat the result.
func (c Change) WithoutRepeat() Change {
	receipt := *c.Receipt
	receipt.Verification = nil
	c.Receipt = &receipt
	return c
}
