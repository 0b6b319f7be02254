package verified

import (
	"cmp"
	"context"

	"chainguard/internal/base/process"
	"chainguard/internal/enforce/changerules"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/verify"
	"chainguard/internal/project/branch"
	"chainguard/internal/rules"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// runRules runs the commands that the rules demand of the change. t is the loaded open task, or nil.
func runRules(ctx context.Context, s *session.Session, t *task.Task, options verify.Options) (results changerules.Results, err error) {
	change := options.Branch
	if change == nil && (t == nil || len(t.ChangedFiles()) == 0) {
		if change, err = branch.Since(ctx, s.Project.Tree, "HEAD"); err != nil {
			return changerules.Results{}, nil // the verifier says why there is no change
		}
	}
	return changerules.Prover{
		Spec: process.Spec{Timeout: cmp.Or(options.Timeout, evidence.Timeout(s))},
		MayRun: func(rule rules.InForce, fromBase bool) bool {
			// The server runs a command only if the scripts that it stands for were approved too.
			if options.Approve != nil {
				request := evidence.Request(s, s.Project.Tree, evidence.RuleLine(s, s.Project.Tree, rule.MustPass))
				return rule.Approved && approval.Remembered(s, request)
			}
			return rule.Approved || (fromBase && options.InCI)
		},
		Starting: func(command string) {
			if options.Progress != nil {
				options.Progress("Running `"+command+"`, which a rule asks for", 0)
			}
		},
	}.Run(ctx, s, change, t)
}
