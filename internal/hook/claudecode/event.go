// Package claudecode implements Claude Code's hook protocol: one JSON event on standard
// input, and nothing or one JSON object on standard output. No other package reads or writes that JSON.
package claudecode

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/event"
	"chainguard/internal/base/nesting"
)

// maxEventSize is how much of an event is parsed. The rest is read and dropped,
// so that the client never writes to a closed pipe.
const maxEventSize = 8 << 20

// failureEvent is the client's name for an [event.AfterCall] whose call failed.
const failureEvent = "PostToolUseFailure"

var kinds = [...]struct {
	name string
	kind event.Kind
}{
	{"SessionStart", event.SessionStart},
	{"SessionEnd", event.SessionEnd},
	{"SubagentStart", event.SubagentStart},
	{"UserPromptSubmit", event.UserPrompt},
	{"PreToolUse", event.BeforeCall},
	{"PostToolUse", event.AfterCall},
	{failureEvent, event.AfterCall},
	{"Stop", event.TurnEnd},
}

func kindOf(name string) event.Kind {
	for _, entry := range kinds {
		if entry.name == name {
			return entry.kind
		}
	}
	return event.Other
}

// EventName returns the client's name for an event, as hooks.json spells it, or "" for [event.Other].
func EventName(e *event.Event) string {
	if e.Kind == event.AfterCall && e.Result.Failed {
		return failureEvent
	}
	for _, entry := range kinds {
		if entry.kind == e.Kind {
			return entry.name
		}
	}
	return ""
}

// Read decodes one hook event. It always reads the input to its end.
func Read(input io.Reader) (*event.Event, error) {
	data, tail := readBounded(input)
	truncated := tail != nil
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	// The bytes are never written again, and a copy would double the memory.
	text := unsafe.String(unsafe.SliceData(data), len(data))
	root := gjson.Parse(text)
	if !root.IsObject() || (!truncated && !nesting.ValidJSON(text)) {
		return nil, errors.New("the hook's input is not a JSON object")
	}
	fields := map[string]gjson.Result{}
	root.ForEach(func(key, value gjson.Result) bool {
		fields[key.Str] = value
		return true
	})
	if fields["hook_event_name"].Str == "" || fields["session_id"].Str == "" {
		return nil, errors.New("the hook's input has no hook_event_name or no session_id")
	}
	e := decode(fields)
	e.Raw = data
	if truncated {
		// The response follows the input, so the input is whole if the response has begun.
		e.Call.Truncated = !fields["tool_response"].Exists()
		e.Result.Original = nil
		// The call's id comes after both.
		const idKey = `"tool_use_id":`
		if at := bytes.LastIndex(tail, []byte(idKey)); e.Call.ID == "" && at >= 0 {
			e.Call.ID = gjson.ParseBytes(tail[at+len(idKey):]).Str
		}
	}
	return e, nil
}

func decode(fields map[string]gjson.Result) *event.Event {
	name := fields["hook_event_name"].Str
	e := &event.Event{
		Kind:           kindOf(name),
		Session:        fields["session_id"].Str,
		Agent:          fields["agent_id"].Str,
		Dir:            fields["cwd"].Str,
		PromptID:       fields["prompt_id"].Str,
		PermissionMode: fields["permission_mode"].Str,
		Call:           DecodeCall(fields["tool_use_id"].Str, fields["tool_name"].Str, fields["tool_input"].Raw),
	}
	e.MayApproveItself = !asksTheUser(e.PermissionMode)
	switch e.Kind {
	case event.SessionStart:
		e.Start = decodeStart(fields["source"].Str)
	case event.UserPrompt:
		e.Prompt = DecodePrompt(fields["prompt"].Str)
	case event.AfterCall:
		if name == failureEvent {
			e.Result = DecodeFailure(fields["error"].Str, fields["is_interrupt"].Bool())
		} else {
			e.Result = DecodeResponse(e.Call, fields["tool_response"].Raw)
		}
		if e.Result.Job != "" {
			e.Result.OutputFile = jobOutputFile(e.Session, e.Result.Job)
		}
		e.Result.Duration = time.Duration(fields["duration_ms"].Int()) * time.Millisecond
	case event.TurnEnd:
		e.Stop = event.Stop{
			LastMessage: fields["last_assistant_message"].Str,
			Continued:   fields["stop_hook_active"].Bool(),
			Jobs:        unfinishedJobs(fields["background_tasks"]),
		}
	}
	return e
}

// asksTheUser reports whether a call that a hook asks about runs only after the user agrees.
// test/e2e tries each of these modes on the real client. An event without a mode is in the default one.
func asksTheUser(mode string) bool {
	return slices.Contains([]string{"", "default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"}, mode)
}

func decodeStart(source string) event.Start {
	switch source {
	case "resume":
		return event.Resumed
	case "compact":
		return event.Compacted
	}
	return event.Fresh
}

// DecodePrompt describes a prompt. The client wraps the messages that it writes itself in a tag.
func DecodePrompt(text string) event.Prompt {
	tags := []string{"<task-notification", "<system-reminder", "<local-command-", "<command-name", "<command-message",
		"<teammate-message", "<bash-input", "<bash-stdout", "<channel "}
	trimmed := strings.TrimSpace(text)
	automatic := slices.ContainsFunc(tags, func(tag string) bool { return strings.HasPrefix(trimmed, tag) })
	return event.Prompt{Text: withoutEditorState(text), Automatic: automatic}
}

// withoutEditorState drops what an editor's extension puts before the user's words: the open file and the selection.
func withoutEditorState(text string) string {
	for _, tag := range []string{"ide_opened_file", "ide_selection"} {
		if _, rest, closed := strings.Cut(text, "</"+tag+">"); closed && strings.HasPrefix(text, "<"+tag+">") {
			return withoutEditorState(strings.TrimSpace(rest))
		}
	}
	return text
}

func unfinishedJobs(tasks gjson.Result) (jobs []event.Job) {
	for _, task := range tasks.Array() {
		if status := task.Get("status").Str; status == "running" || status == "pending" {
			byAgents := slices.Contains([]string{"subagent", "workflow", "teammate"}, task.Get("type").Str)
			jobs = append(jobs, event.Job{ID: task.Get("id").Str, Subagent: byAgents})
		}
	}
	return jobs
}

// readBounded returns the start of the input and, if there was more, its last bytes.
func readBounded(input io.Reader) (data, tail []byte) {
	const usual, tailSize = 64 << 10, 4 << 10
	data = make([]byte, usual)
	n, err := io.ReadFull(input, data)
	if err != nil {
		return data[:n], nil
	}
	whole := make([]byte, maxEventSize) // costs only the pages that get used
	copy(whole, data)
	if n, err = io.ReadFull(input, whole[usual:]); err != nil {
		return whole[:usual+n], nil
	}
	tail = append(make([]byte, 0, usual+tailSize), whole[maxEventSize-tailSize:]...)
	for err == nil {
		n, err = input.Read(data)
		tail = append(tail[:copy(tail, tail[len(tail)-tailSize:])], data[:n]...)
	}
	return whole, tail
}
