package enforce

import (
	"context"

	"chainguard/internal/base/event"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/approval"
)

// notOwnTool exempts Chainguard's own tools from rules. Otherwise a rule could forbid its own removal.
func notOwnTool(p *PendingCall) bool { return p.Call.Kind != event.OwnTool }

// checkRules applies the user's ask and deny rules, and guards the files that hold them.
func checkRules(_ context.Context, p *PendingCall) (Verdict, error) {
	call := activity.OfCall(p.Call, p.Session.Project.Tree.Root)
	hits, err := rules.Guards(p.Session, call)
	if err != nil {
		p.Session.Warn(err.Error()) // only the count of hits is lost; the rules still apply
	}
	verdict := Verdict{Requests: changesToRules(p, call)}
	for _, hit := range hits {
		if hit.Action == instinct.Deny {
			verdict.Refusal += "the user's rule " + hit.ID + hit.Origin() + " forbids this call: " + hit.Line() + "\n"
		} else {
			question := "Allow this call? Your rule " + hit.ID + " says: " + hit.Line()
			verdict.Requests = append(verdict.Requests, approval.Request{Kind: "rule", Subject: hit.ID, Question: question})
		}
	}
	if verdict.Refusal != "" {
		verdict.Refusal += "Do what the rule says; if it should not apply here, ask the user."
	}
	return verdict, nil
}

// changesToRules returns what to ask if the call would change the rules themselves.
func changesToRules(p *PendingCall, call activity.Activity) []approval.Request {
	switch p.Call.Kind {
	case event.FileEdit:
		return rules.ForEdit(p.Session, p.File, p.Edited)
	case event.Shell:
		return rules.ForScript(p.Session, p.Script, call)
	case event.ServerTool:
		return rules.ForOtherServer(p.Session, call)
	}
	return nil
}
