package enforce

import (
	"context"
	"errors"
	"slices"
	"strings"

	"chainguard/internal/base/event"
	"chainguard/internal/enforce/changerules"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// notOwnTool exempts Chainguard's own tools from rules. Otherwise a rule could forbid its own removal.
func notOwnTool(p *PendingCall) bool { return p.Call.Kind != event.OwnTool }

// checkRules applies the ask and deny rules, and guards the files that hold them.
func checkRules(ctx context.Context, p *PendingCall) (Verdict, error) {
	s := p.Session
	var breaches []changerules.Breach
	excused := func(rules.InForce) bool { return false }
	var changeErr error
	switch p.Call.Kind {
	case event.FileEdit:
		edit := changerules.NewEdit(ctx, s, p.File, p.Edited)
		breaches, excused = edit.Breaches(), edit.Excuses
	case event.Shell:
		breaches, changeErr = changerules.BeforeCommit(ctx, s, p.Script)
	}
	call := activity.OfCall(p.Call, s.Project.Tree.Root)
	hits, err := rules.Guards(s, call, excused)
	found := objections{session: s, Verdict: Verdict{Requests: changesToRules(p, call)}}
	for _, hit := range hits {
		found.add(hit.InForce, "", "")
	}
	var uses []session.Op
	for _, b := range breaches {
		if found.add(b.Rule, b.Finding().Position()+": "+b.Fact+".", b.Remedy) {
			uses = append(uses, note.RuleUses.Add(s, b.Rule.ID, 1))
		}
	}
	if err = errors.Join(err, s.Write(uses...)); err != nil {
		s.Warn(err.Error()) // only the count of hits is lost; the rules still apply
	}
	if found.Refusal != "" {
		found.Refusal += "Do what the rule says; if it should not apply here, ask the user."
	}
	return found.Verdict, changeErr
}

// objections collects what the rules say about one call.
type objections struct {
	Verdict
	session *session.Session
	ids     []string
}

// add reports whether the rule is new. fact and remedy may be empty.
func (o *objections) add(rule rules.InForce, fact, remedy string) bool {
	isNew := !slices.Contains(o.ids, rule.ID)
	o.ids = append(o.ids, rule.ID)
	if rule.MustPass != "" {
		fact += " " + remedy
	}
	request := rule.CallRequest(o.session)
	switch {
	case rule.Refuses():
		if isNew {
			o.Refusal += "the user's rule " + rule.ID + rule.Origin() + " forbids this call: " + rule.Line() + "\n"
		}
		o.Refusal += strings.TrimLeft(fact+"\n", "\n")
	case !isNew:
	case !rule.Approved:
		o.Requests = append(o.Requests, request)
		o.Notice = strings.TrimSpace(o.Notice + "\n" + rule.ForUser())
	case rule.Enforces():
		request.Question = strings.TrimSpace(request.Question + "\n" + fact)
		o.Requests = append(o.Requests, request)
	default:
		o.Warning = strings.TrimSpace(o.Warning + "\n" + fact + " Rule " + rule.ID + rule.Origin() + ": " + rule.Line())
	}
	return isNew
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
