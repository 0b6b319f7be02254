package inject

import (
	"context"
	"errors"

	"chainguard/internal/base/event"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/session"
)

// fromRules offers instincts and contexts, and records the prompt or call, so that a new rule can be tried on past activity.
func fromRules(_ context.Context, s *session.Session, e *event.Event, room int) (string, error) {
	var current activity.Activity
	switch {
	case e.Kind == event.UserPrompt && !e.Prompt.Automatic:
		current = activity.OfPrompt(e.Prompt.Text)
	case e.Kind == event.BeforeCall && e.Call.Kind != event.OwnTool:
		current = activity.OfCall(e.Call, s.Project.Tree.Root)
	default:
		return "", nil
	}
	text, err := rules.Advise(s, e.Agent, current, room)
	if s.Project.Config.Rules.Record {
		err = errors.Join(err, activity.Keep(s, current))
	}
	return text, err
}
