// Package permissions declares which of Chainguard's own tools and commands need the user's approval.
//
// The hook asks the user about the requests that [Tools] and [Commands] return, and notes them in the call's record.
// The server and the command line then look there for the same requests. A hook cannot link either of
// them, so tests in packages mcp and cli check that these tables agree with the real tools and commands.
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

func requestsOf(ctx context.Context, p *enforce.PendingCall) (enforce.Verdict, error) {
	var verdict enforce.Verdict
	if p.Call.Kind == event.OwnTool {
		verdict.Requests = forTool(ctx, p.Session, p.Call.OwnName, []byte(p.Call.Input), p.Dir)
	}
	for _, step := range p.Script.Steps {
		verdict.Requests = append(verdict.Requests, forCommand(ctx, p.Session, step)...)
	}
	return verdict, nil
}
