package transcript

import (
	"iter"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/event"
)

// A record is one line of a transcript.
type record struct {
	kind, subtype string
	id, timestamp string

	session, agent, dir      string
	promptID, permissionMode string

	// injected is set for text that the client gave the model without a prompt, such as a skill or a summary.
	injected bool

	message, toolResult, progress, attachment, content gjson.Result
}

// parseRecord reads all fields in one pass, because a record may be megabytes long.
func parseRecord(object gjson.Result) record {
	var r record
	inSubagent := false
	object.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "subtype":
			r.subtype = value.Str
		case "uuid":
			r.id = value.Str
		case "timestamp":
			r.timestamp = value.Str
		case "sessionId":
			r.session = value.Str
		case "agentId":
			r.agent = value.Str
		case "isSidechain":
			inSubagent = value.Bool()
		case "cwd":
			r.dir = value.Str
		case "promptId":
			r.promptID = value.Str
		case "permissionMode":
			r.permissionMode = value.Str
		case "isMeta", "isCompactSummary":
			r.injected = r.injected || value.Bool()
		case "message":
			r.message = value
		case "toolUseResult":
			r.toolResult = value
		case "data":
			r.progress = value
		case "attachment":
			r.attachment = value
		case "content":
			r.content = value
		}
		return true
	})
	if inSubagent && r.agent == "" {
		r.agent = "subagent" // older clients record no id
	}
	return r
}

func (r record) entry(kind event.Kind) Entry {
	at, _ := time.Parse(time.RFC3339, r.timestamp) // zero if missing
	// An entry may be kept, and must not hold on to the line.
	return Entry{ID: strings.Clone(r.id), Time: at,
		Event: event.Event{Kind: kind, Session: strings.Clone(r.session), Agent: strings.Clone(r.agent), Dir: strings.Clone(r.dir)}}
}

// textOf returns the text of a message's or a result's content, which is a string or a list of blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, block := range blocksOf(content) {
		if block.Get("type").Str == "text" {
			texts = append(texts, block.Get("text").Str)
		}
	}
	return strings.Join(texts, "\n")
}

// blocksOf iterates over a message's blocks without holding them all.
func blocksOf(content gjson.Result) iter.Seq2[gjson.Result, gjson.Result] {
	if !content.IsArray() {
		content = gjson.Result{}
	}
	return content.ForEach
}
