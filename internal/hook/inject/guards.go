package inject

import (
	"chainguard/internal/base/event"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/session"
)

// alsoAsk names the enforcer for a call that an ask or deny rule concerns, if hooks.json does not start it
// for that tool. Calls that only read are the most frequent, and for them one process is usually enough.
func alsoAsk(s *session.Session, e *event.Event) string {
	if e.Kind != event.BeforeCall || e.Call.Kind != event.OtherTool || s.Project.Paused() {
		return ""
	}
	if rules.MayGuard(s, activity.OfCall(e.Call, s.Project.Tree.Root)) {
		return "enforcer"
	}
	return ""
}
