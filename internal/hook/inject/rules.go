package inject

import (
	"context"
	"errors"
	"strings"

	"chainguard/internal/hook"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/session"
)

// fromRules offers instincts and contexts, and records the moment for replay.
func fromRules(_ context.Context, s *session.Session, event *hook.Event, room int) (string, error) {
	var moment activity.Activity
	switch {
	case event.Name == "UserPromptSubmit" && !event.ByMachine():
		moment = activity.OfPrompt(event.Get("prompt").Str)
	case event.Name == "PreToolUse" && !strings.HasPrefix(event.Tool, activity.OwnTools):
		moment = activity.OfCall(event.Tool, event.Get("tool_input"), s.Project.Tree.Root)
	default:
		return "", nil
	}
	text, err := rules.Advise(s, event.Agent, moment, room)
	if s.Project.Config.Rules.Record {
		err = errors.Join(err, activity.Keep(s, moment))
	}
	return text, err
}
