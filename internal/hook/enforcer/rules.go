package enforcer

import (
	"errors"
	"strings"

	"chainguard/internal/enforce/guard"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/approval"
)

// refusedByRules carries out the user's ask and deny rules, and guards the files that hold them.
func (e *enforcer) refusedByRules() bool {
	call := activity.OfCall(e.event.Tool, e.event.Get("tool_input"), e.Session.Project.Tree.Root)
	hits, countErr := rules.Guards(e.Session, call)
	verdict := guard.Verdict{Requests: e.changesToRules(call)}
	for _, hit := range hits {
		if hit.Action == instinct.Deny {
			verdict.Refusal += "the user's rule " + hit.ID + " forbids this call: " + hit.Line() + "\n"
		} else {
			verdict.Requests = append(verdict.Requests, approval.Request{Kind: "rule", Subject: hit.ID,
				Question: "Allow this call? Your rule " + hit.ID + " says: " + hit.Line()})
		}
	}
	if verdict.Refusal != "" {
		verdict.Refusal += "Do what the rule says; if it should not hold here, ask the user."
	}
	refused, err := e.carryOut(verdict, e.newCall())
	if err := errors.Join(countErr, err); err != nil {
		e.Session.Warn(err.Error())
	}
	return refused
}

func (e *enforcer) changesToRules(call activity.Activity) []approval.Request {
	switch {
	case e.isEdit():
		return rules.ForEdit(e.Session, e.editedPath(), e.edited)
	case e.isShell():
		return rules.ForScript(e.Session, e.script(e.cwd()), call)
	case strings.HasPrefix(call.Tool, "mcp__"):
		return rules.ForOtherServer(e.Session, call)
	}
	return nil
}
