package transcript

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/event"
	"chainguard/internal/base/nesting"
	"chainguard/internal/hook/claudecode"
)

// A conversation turns records into events.
type conversation struct {
	visit   func(Entry)
	skipped Skipped
	seen    recentIDs

	started                  bool
	promptID, permissionMode string

	// pending holds the calls that await their result, oldest first.
	pending []Entry
	jobs    []event.Job

	// shownAgents holds the sub-agents whose own records are in this transcript.
	shownAgents map[string]bool

	// agentSpoke is set if a sub-agent's record came after the latest call that started one.
	agentSpoke bool

	// afterGap and hiddenAgent are for the next entry.
	afterGap, hiddenAgent bool

	// stop is the end of the turn, unless the agent goes on to make a call. stopMessage is its message's id.
	stop        *Entry
	stopMessage string
	continued   bool
}

func newConversation(visit func(Entry)) *conversation {
	return &conversation{visit: visit, shownAgents: map[string]bool{}}
}

// parse counts a line that holds no record.
func (c *conversation) parse(line string) (record, bool) {
	switch {
	case line == tooLarge:
		c.skipped.TooLarge++
	case line[0] != '{' || !nesting.ValidJSON(line):
		c.skipped.Malformed++
		if strings.Contains(line, `"tool_use"`) {
			c.stop = nil // the agent went on
		}
	default:
		return parseRecord(gjson.Parse(line)), true
	}
	return record{}, false
}

func (c *conversation) add(r record) {
	if r.id != "" && c.seen.repeats(r.id) {
		c.skipped.Repeated++
		return
	}
	c.agentSpoke = c.agentSpoke || r.agent != ""
	if r.agent != "" && !c.shownAgents[r.agent] {
		c.shownAgents[strings.Clone(r.agent)] = true
	}
	switch r.kind {
	case "user":
		c.addUser(r)
	case "assistant":
		c.addAssistant(r)
	case "system":
		c.addSystem(r)
	case "progress":
		c.addProgress(r)
	case "attachment":
		c.noteEndedJobs(textOf(r.attachment.Get("prompt")))
	case "queue-operation":
		c.noteEndedJobs(r.content.Str)
	case "summary", "file-history-snapshot", "last-prompt", "pr-link", "permission-mode", "mode",
		"ai-title", "custom-title", "agent-name", "atis-latch", "tools-used", "cost-state",
		"api-request", "api-request-shape", "api-request-blob": // bookkeeping
	default:
		c.skipped.Unknown++
	}
}

func (c *conversation) emit(entry Entry) {
	if !c.started {
		c.started = true
		c.visit(Entry{ID: entry.ID, Time: entry.Time, Event: event.Event{Kind: event.SessionStart, Session: entry.Session, Dir: entry.Dir}})
	}
	entry.PromptID = c.promptID
	entry.PermissionMode = c.permissionMode
	entry.AfterGap = c.afterGap
	entry.HiddenAgent = c.hiddenAgent
	c.afterGap = false
	c.hiddenAgent = false
	c.visit(entry)
}

func (c *conversation) addUser(r record) {
	content := r.message.Get("content")
	answered := false
	for _, block := range blocksOf(content) {
		if block.Get("type").Str == "tool_result" {
			c.addResult(r, block)
			answered = true
		}
	}
	if answered || r.agent != "" {
		return
	}
	text := textOf(content)
	switch {
	case strings.HasPrefix(text, "[Request interrupted"):
		c.stop = nil
	case strings.HasPrefix(text, "Stop hook feedback"):
		c.endTurn()
		c.continued = true
	case !r.injected:
		c.endTurn()
		c.noteEndedJobs(text)
		c.continued = false
		c.promptID = cmp.Or(r.promptID, r.id)
		c.permissionMode = cmp.Or(r.permissionMode, c.permissionMode)
		entry := r.entry(event.UserPrompt)
		entry.Prompt = claudecode.DecodePrompt(text)
		c.emit(entry)
	}
}

// addAssistant reads part of a message: the client writes each of its blocks as a record.
func (c *conversation) addAssistant(r record) {
	content := r.message.Get("content")
	makesCall := r.message.Get("stop_reason").Str == "tool_use"
	for _, block := range blocksOf(content) {
		if block.Get("type").Str == "tool_use" {
			c.addCall(r, block)
			makesCall = true
		}
	}
	// The client writes its own errors as messages of a model with this name.
	if r.agent != "" || r.message.Get("model").Str == "<synthetic>" {
		return
	}
	text := textOf(content)
	if makesCall {
		c.stop = nil
	} else if strings.TrimSpace(text) != "" {
		message := r.message.Get("id").Str
		if c.stop != nil && message != "" && message == c.stopMessage {
			text = c.stop.Stop.LastMessage + "\n" + text
		}
		entry := r.entry(event.TurnEnd)
		entry.Stop = event.Stop{LastMessage: strings.TrimSpace(text), Continued: c.continued, Jobs: slices.Clone(c.jobs)}
		c.stop = &entry
		c.stopMessage = message
	}
}

func (c *conversation) addSystem(r record) {
	if r.agent != "" {
		return
	}
	switch r.subtype {
	case "stop_hook_summary", "turn_duration":
		c.endTurn()
	case "compact_boundary":
		c.endTurn()
		entry := r.entry(event.SessionStart)
		entry.Start = event.Compacted
		c.emit(entry)
	}
}

// addProgress reads a sub-agent's record, which some versions of the client wrap in one of the main agent's.
func (c *conversation) addProgress(r record) {
	if r.progress.Get("type").Str != "agent_progress" {
		return
	}
	inner := parseRecord(r.progress.Get("message"))
	if inner.kind != "user" && inner.kind != "assistant" {
		return
	}
	inner.session = r.session
	inner.dir = r.dir
	inner.agent = cmp.Or(r.progress.Get("agentId").Str, "subagent")
	c.add(inner)
}

func (c *conversation) endTurn() {
	if c.stop != nil {
		c.afterGap = c.afterGap || slices.ContainsFunc(c.pending, func(call Entry) bool { return call.PromptID == c.promptID && mayAct(call.Call) })
		c.emit(*c.stop)
		c.stop = nil
	}
}

// recentIDs remembers at least the latest maxRecentIDs ids, in bounded memory.
type recentIDs struct {
	seed          maphash.Seed
	young, former map[uint64]struct{}
}

const maxRecentIDs = 200_000

// repeats adds an id, and reports whether it was there already.
func (r *recentIDs) repeats(id string) bool {
	if r.young == nil {
		r.seed = maphash.MakeSeed()
	}
	if r.young == nil || len(r.young) == maxRecentIDs {
		r.former = r.young
		r.young = map[uint64]struct{}{}
	}
	key := maphash.String(r.seed, id)
	_, isYoung := r.young[key]
	_, isFormer := r.former[key]
	r.young[key] = struct{}{}
	return isYoung || isFormer
}
