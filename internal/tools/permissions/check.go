package permissions

import (
	"context"

	"chainguard/internal/base/event"
	"chainguard/internal/enforce"
)

// Check returns the check that asks the user before a call uses one of our own tools or commands in a way that needs approval.
func Check() enforce.Check {
	return enforce.Check{Name: "approvals", AppliesTo: mayNeedApproval, Run: requestsOf, ForOwnProgram: true}
}

func mayNeedApproval(p *enforce.PendingCall) bool {
	return p.Call.Kind == event.OwnTool || (p.Call.Kind == event.Shell && p.MayWrite())
}

func requestsOf(_ context.Context, p *enforce.PendingCall) (verdict enforce.Verdict, _ error) {
	if p.Call.Kind == event.OwnTool {
		verdict.Requests = ForTool(p.Session, p.Call.OwnName, []byte(p.Call.Input), p.Dir)
	}
	for _, step := range p.Script.Steps {
		verdict.Requests = append(verdict.Requests, ForCommand(p.Session, step.Args)...)
		verdict.Requests = append(verdict.Requests, ForInstinctCommand(p.Session, step)...)
	}
	return verdict, nil
}
