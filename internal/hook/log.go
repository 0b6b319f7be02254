package hook

import (
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/event"
	"chainguard/internal/task/session"
)

// logEvent logs what an event is about. It leaves out prompts, commands, file contents and output, which are often private.
// The call's id finds them in the client's transcript.
func logEvent(hook string, s *session.Session, e *event.Event) {
	if !debuglog.Enabled() {
		return
	}
	fields := []any{"hook", hook, "kind", e.Kind, "session", e.Session, "agent", e.Agent, "project", s.Project.Tree.Root,
		"call", e.Call.ID, "tool", e.Call.Tool, "path", e.Call.Path}
	if e.Result.ExitKnown {
		fields = append(fields, "exit", e.Result.Exit)
	}
	if s.Project.Paused() {
		fields = append(fields, "paused", true)
	}
	debuglog.Log("event", fields...)
}

func logDecision(hook string, e *event.Event, decision event.Decision, took time.Duration) {
	debuglog.Log("decision", "hook", hook, "kind", e.Kind, "call", e.Call.ID, "took", took.Round(time.Microsecond),
		"refusal", decision.Refusal, "question", decision.Question,
		"context", decision.Context, "notice", decision.Notice)
}
