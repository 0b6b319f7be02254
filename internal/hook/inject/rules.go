package inject

import (
	"context"

	"chainguard/internal/base/event"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/session"
)

// fromRules offers instincts and contexts.
func fromRules(_ context.Context, s *session.Session, e *event.Event, room int) (string, error) {
	current, ok := activity.OfEvent(e, s.Project.Tree.Root)
	if !ok {
		return "", nil
	}
	return rules.Advise(s, e.Agent, current, room)
}
