// Package hook speaks Claude Code's hook protocol: one JSON event on standard
// input, nothing or one JSON object on standard output, and always exit 0.
package hook

import (
	"bytes"
	"io"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/nesting"
)

// maxEventSize is how much of an event is parsed. The rest is read and dropped,
// so that the client never meets a closed pipe.
const maxEventSize = 8 << 20

// An Event is one input from the client.
type Event struct {
	Name     string
	Session  string
	Cwd      string
	PromptID string

	// Agent is set inside a sub-agent.
	Agent string

	Tool   string
	CallID string

	// Cut is set if the event was too large to be parsed whole.
	Cut bool

	fields map[string]gjson.Result
}

// Get returns a top-level field.
func (e *Event) Get(name string) gjson.Result { return e.fields[name] }

// Input returns a field of tool_input.
func (e *Event) Input(path string) gjson.Result { return e.fields["tool_input"].Get(path) }

// Response returns a field of tool_response.
func (e *Event) Response(path string) gjson.Result { return e.fields["tool_response"].Get(path) }

// ByMachine reports whether a prompt was written by the client, not by a user.
func (e *Event) ByMachine() bool {
	prompt := strings.TrimSpace(e.Get("prompt").Str)
	for _, tag := range []string{"task-notification", "system-reminder", "local-command-", "command-name", "command-message",
		"teammate-message", "bash-input", "bash-stdout", "channel "} {
		if strings.HasPrefix(prompt, "<"+tag) {
			return true
		}
	}
	return false
}

// Read returns the event, or nil if the input is not one.
func Read(input io.Reader) *Event {
	data, tail := readBounded(input)
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	// The bytes are never written again, and a copy would double the memory.
	text := unsafe.String(unsafe.SliceData(data), len(data))
	e := &Event{Cut: tail != nil, fields: map[string]gjson.Result{}}
	root := gjson.Parse(text)
	if !root.IsObject() || !e.Cut && !nesting.ValidJSON(text) {
		return nil
	}
	root.ForEach(func(key, value gjson.Result) bool {
		e.fields[key.Str] = value
		return true
	})
	e.Name, e.Session, e.Cwd = e.Get("hook_event_name").Str, e.Get("session_id").Str, e.Get("cwd").Str
	e.PromptID, e.Agent = e.Get("prompt_id").Str, e.Get("agent_id").Str
	e.Tool, e.CallID = e.Get("tool_name").Str, e.Get("tool_use_id").Str
	// The call's id follows its input and response.
	const idKey = `"tool_use_id":`
	if at := bytes.LastIndex(tail, []byte(idKey)); e.CallID == "" && at >= 0 {
		e.CallID = gjson.ParseBytes(tail[at+len(idKey):]).Str
	}
	if e.Name == "" || e.Session == "" {
		return nil
	}
	return e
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
