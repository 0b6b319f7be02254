package client

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// model answers the Messages API from the scripts of the current turn.
type model struct {
	mu     sync.Mutex
	turn   *Turn
	agents map[string]*Lane // by the prompt that each was given
	serial int
}

// play makes turn the one that requests belong to; nil ends it.
func (m *model) play(turn *Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn = turn
	m.agents = map[string]*Lane{}
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case r.URL.Path == "/v1/messages/count_tokens":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"input_tokens":%d}`, len(body)/4)
	case r.URL.Path == "/v1/messages":
		parsed := gjson.ParseBytes(body)
		step, sent := m.next(parsed)
		for step.compute != nil {
			step = step.compute(sent)
		}
		m.reply(w, parsed.Get("model").Str, step)
	default:
		http.NotFound(w, r)
	}
}

// next records a request in its lane and returns the step that answers it.
func (m *model) next(body gjson.Result) (step Step, sent string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	messages := body.Get("messages").Array()
	if m.turn == nil || len(messages) == 0 || body.Get("tools.#").Int() == 0 {
		return Say("OK."), "" // the client's own side request
	}
	var fresh, whole strings.Builder
	whole.WriteString(plain(body.Get("system")))
	for _, message := range messages {
		text := plain(message.Get("content"))
		whole.WriteString(text)
		fresh.WriteString(text)
		if message.Get("role").Str == "assistant" {
			fresh.Reset()
		}
	}
	sent = fresh.String()
	if strings.Contains(sent, "<analysis>") && strings.Contains(sent, "<summary>") {
		return Say("<summary>Some work was done.</summary>"), sent // a compaction
	}
	lane := m.turn.Lane
	for prompt, agent := range m.agents {
		if strings.Contains(messages[0].Raw, prompt) {
			lane = agent
		}
	}
	n := len(lane.requests)
	lane.requests = append(lane.requests, request{sent, whole.String()})
	if n >= len(lane.steps) {
		return Say("Done."), sent
	}
	return lane.steps[n], sent
}

// plain flattens message content, which is a string or a list of blocks.
func plain(content gjson.Result) string {
	if !content.IsArray() {
		return content.String() + "\n"
	}
	var text strings.Builder
	for _, block := range content.Array() {
		switch block.Get("type").Str {
		case "text":
			text.WriteString(plain(block.Get("text")))
		case "tool_result":
			text.WriteString(plain(block.Get("content")))
		default:
			text.WriteString(block.Raw + "\n")
		}
	}
	return text.String()
}

// reply streams a step as server-sent events.
func (m *model) reply(w http.ResponseWriter, name string, step Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(kind string, fields Input) {
		fields["type"] = kind
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(fields))
	}
	block := func(index int, head, delta Input) {
		event("content_block_start", Input{"index": index, "content_block": head})
		event("content_block_delta", Input{"index": index, "delta": delta})
		event("content_block_stop", Input{"index": index})
	}

	event("message_start", Input{"message": Input{
		"id": m.id("msg"), "type": "message", "role": "assistant", "model": name,
		"content": []any{}, "usage": Input{"input_tokens": 10, "output_tokens": 1},
	}})
	reason := "tool_use"
	if len(step.calls) == 0 {
		reason = "end_turn"
		block(0, Input{"type": "text", "text": ""}, Input{"type": "text_delta", "text": step.text})
	}
	for i, c := range step.calls {
		block(i, Input{"type": "tool_use", "id": m.id("toolu"), "name": c.tool, "input": Input{}},
			Input{"type": "input_json_delta", "partial_json": encode(m.arguments(c))})
	}
	event("message_delta", Input{"delta": Input{"stop_reason": reason}, "usage": Input{"output_tokens": 5}})
	event("message_stop", Input{})
}

// arguments returns a call's input. For a sub-agent it opens a lane, known by its prompt.
func (m *model) arguments(c call) Input {
	if c.tool != "Agent" || m.turn == nil {
		return c.input
	}
	prompt := "Do the part of the work called " + m.id("part") + "."
	lane := &Lane{t: m.turn.t, name: fmt.Sprintf("sub-agent %d", len(m.turn.Agents)), steps: c.agent}
	m.agents[prompt] = lane
	m.turn.Agents = append(m.turn.Agents, lane)
	input := maps.Clone(c.input)
	input["prompt"] = prompt
	return input
}

func (m *model) id(kind string) string {
	m.serial++
	return fmt.Sprintf("%s_%06d", kind, m.serial)
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a script holds a value that is not JSON: %v", err))
	}
	return string(data)
}
