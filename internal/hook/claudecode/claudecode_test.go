package claudecode

import (
	"reflect"
	"strings"
	"testing"

	"chainguard/internal/base/event"
)

func read(t *testing.T, name, fields string) *event.Event {
	t.Helper()
	e, err := Read(strings.NewReader(`{"session_id": "s", "hook_event_name": "` + name + `", ` + fields + `}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := EventName(e); got != name {
		t.Errorf("%s is named %s", name, got)
	}
	return e
}

func TestOnlyTheWorkOfAgentsHoldsTheGateBack(t *testing.T) {
	for task, byAgents := range map[string]bool{
		`{"id": "wfc53gjtp", "type": "workflow", "status": "running", "description": "d", "name": "w"}`: true,
		`{"id": "t1", "type": "teammate", "status": "running"}`:                                         true,
		`{"id": "b483asph8", "type": "shell", "status": "running", "command": "tail -f log"}`:           false,
	} {
		e, err := Read(strings.NewReader(`{"hook_event_name": "Stop", "session_id": "s", "background_tasks": [` + task + `]}`))
		if err != nil || len(e.Stop.Jobs) != 1 || e.Stop.Jobs[0].Subagent != byAgents {
			t.Errorf("%s: got %+v, %v", task, e, err)
		}
	}
}

func TestKindsOfCall(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        event.CallKind
	}{
		{"Write", `{"file_path": "a"}`, event.FileEdit},
		{"NotebookEdit", `{"notebook_path": "a"}`, event.FileEdit},
		{"Edit", `{"file_path": "a\u0000"}`, event.OtherTool},
		{"Edit", `[]`, event.OtherTool},
		{"Read", `{"file_path": "a"}`, event.OtherTool},
		{"PowerShell", `{"command": "ls"}`, event.Shell},
		{"mcp__plugin_chainguard_core__chainguard_finish", `{}`, event.OwnTool},
		{"mcp__files__chainguard_finish", `{"file_path": "a"}`, event.ServerTool},
	} {
		if got := DecodeCall("", c.tool, c.input).Kind; got != c.want {
			t.Errorf("%s %s: got kind %d, want %d", c.tool, c.input, got, c.want)
		}
	}
}

func TestAnEdit(t *testing.T) {
	e := read(t, "PostToolUse", `"tool_name": "Edit", "tool_response": {"originalFile": "a\na"},
		"tool_input": {"file_path": "/p/f", "old_string": "a", "new_string": "b\n", "replace_all": true}`)
	replacement := e.Call.Replacements[0]
	if e.Call.Path != "/p/f" || e.Call.Content != nil || replacement.Old() != "a" || replacement.New() != "b\n" || !replacement.All {
		t.Errorf("got %+v", e.Call)
	}
	if original, reported := e.Result.Original(); !reported || original != "a\na" || e.Call.Arguments() != "b\n" {
		t.Errorf("got the original %q and the arguments %q", original, e.Call.Arguments())
	}
}

func TestWhenACommandsExitStatusIsKnown(t *testing.T) {
	for fields, want := range map[string]event.Result{
		`"tool_response": {"stdout": "out", "stderr": "err"}`:               {Output: "out\nerr", ExitKnown: true},
		`"tool_response": {"returnCodeInterpretation": "No matches found"}`: {Exit: 1, ExitKnown: true},
		`"tool_response": {"backgroundTaskId": "b1"}`:                       {Job: "b1"},
		`"tool_response": {"interrupted": true}`:                            {Interrupted: true},
		`"tool_response": {}, "tool_input": {"run_in_background": true}`:    {},
		`"error": "Exit code 3\nout"`:                                       {Failed: true, Error: "Exit code 3\nout", Output: "out", Exit: 3, ExitKnown: true},
		`"error": "Exit code 3", "is_interrupt": true`:                      {Failed: true, Error: "Exit code 3", Exit: 3, Interrupted: true},
		`"error": "Command timed out"`:                                      {Failed: true, Error: "Command timed out"},
	} {
		name := "PostToolUse"
		if want.Failed {
			name = "PostToolUseFailure"
		}
		if got := read(t, name, `"tool_name": "Bash", `+fields).Result; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", fields, got, want)
		}
	}
}

func TestStopListsOnlyUnfinishedJobs(t *testing.T) {
	got := read(t, "Stop", `"stop_hook_active": true, "last_assistant_message": "Done.", "background_tasks": [
		{"id": "a", "type": "subagent", "status": "running"}, {"id": "b", "status": "completed"}, {"id": "c", "status": "pending"}]`).Stop
	want := event.Stop{LastMessage: "Done.", Continued: true, Jobs: []event.Job{{ID: "a", Subagent: true}, {ID: "c"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAnOversizedEventKeepsItsCallAndDropsItsOriginal(t *testing.T) {
	huge := strings.Repeat("x", maxEventSize)
	for fields, inputIsCut := range map[string]bool{
		`"tool_input": {"file_path": "f", "content": "` + huge + `"}, "tool_response": {}`:    true,
		`"tool_input": {"file_path": "f"}, "tool_response": {"originalFile": "` + huge + `"}`: false,
	} {
		e := read(t, "PostToolUse", `"tool_name": "Write", `+fields+`, "tool_use_id":"id"`)
		if e.Call.ID != "id" || e.Call.Path != "f" || e.Call.Truncated != inputIsCut || e.Result.Original != nil {
			t.Errorf("id %q, path %q, truncated %v", e.Call.ID, e.Call.Path, e.Call.Truncated)
		}
	}
}

func TestDecisions(t *testing.T) {
	e := read(t, "PreToolUse", `"tool_name": "Bash", "tool_input": {"command": "a", "timeout": 5}`)
	const specific = `{"hookSpecificOutput":{"hookEventName":"PreToolUse",`
	for decision, want := range map[event.Decision]string{
		{}:                            "",
		{Notice: "n"}:                 `{"systemMessage":"n"}`,
		{Context: "c"}:                specific + `"additionalContext":"c"}}`,
		{Refusal: "r", Question: "q"}: specific + `"permissionDecision":"deny","permissionDecisionReason":"r"}}`,
		{Question: "q", Command: "b"}: specific + `"permissionDecision":"ask","permissionDecisionReason":"q","updatedInput":{"command":"b","timeout":5}}}`,
	} {
		var got strings.Builder
		if err := Write(&got, e, decision); err != nil || strings.TrimSpace(got.String()) != want {
			t.Errorf("%+v: got %s, %v", decision, got.String(), err)
		}
	}
}
