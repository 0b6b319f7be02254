package main

import (
	"cmp"
	"encoding/json"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/claudecode"
)

type object = map[string]any

// encode writes an event as the client would have sent it.
func encode(e event.Event) ([]byte, error) {
	fields := object{
		"hook_event_name": claudecode.EventName(&e), "session_id": e.Session, "agent_id": e.Agent,
		"cwd": e.Dir, "prompt_id": e.PromptID, "permission_mode": e.PermissionMode,
	}
	switch e.Kind {
	case event.SessionStart:
		fields["source"] = map[event.Start]string{event.Fresh: "startup", event.Resumed: "resume", event.Compacted: "compact"}[e.Start]
	case event.UserPrompt:
		fields["prompt"] = e.Prompt.Text
	case event.TurnEnd:
		fields["last_assistant_message"] = e.Stop.LastMessage
		fields["stop_hook_active"] = e.Stop.Continued
	case event.BeforeCall, event.AfterCall:
		fields["tool_use_id"] = e.Call.ID
		fields["tool_name"] = e.Call.Tool
		fields["tool_input"] = json.RawMessage(cmp.Or(e.Call.Input, "{}"))
	}
	if e.Kind == event.AfterCall {
		fields["duration_ms"] = e.Result.Duration.Milliseconds()
		fields["error"] = e.Result.Error
		fields["is_interrupt"] = e.Result.Interrupted
		fields["tool_response"] = response(e.Result)
	}
	return json.Marshal(fields)
}

func response(result event.Result) object {
	fields := object{"stdout": result.Output, "interrupted": result.Interrupted}
	if result.Job != "" {
		fields["backgroundTaskId"] = result.Job
	}
	if result.Exit != 0 {
		fields["returnCodeInterpretation"] = "not an error"
	}
	if result.Created {
		fields["type"] = "create"
	}
	if result.Original != nil {
		if original, reported := result.Original(); reported {
			fields["originalFile"] = original
		}
	}
	return fields
}
