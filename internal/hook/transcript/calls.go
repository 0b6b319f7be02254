package transcript

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/claudecode"
)

// maxPending and maxPendingBytes bound the memory that calls without a result can take.
const (
	maxPending      = 256
	maxPendingBytes = MaxRecordSize
)

func (c *conversation) addCall(r record, block gjson.Result) {
	// The copies let go of the line.
	entry := r.entry(event.BeforeCall)
	entry.Call = claudecode.DecodeCall(strings.Clone(block.Get("id").Str), strings.Clone(block.Get("name").Str),
		strings.Clone(block.Get("input").Raw))
	entry.PromptID = c.promptID
	c.agentSpoke = c.agentSpoke && !startsAgent(entry.Call)
	c.pending = append(c.pending, entry)
	size := 0
	for _, call := range c.pending {
		size += len(call.Call.Input)
	}
	for len(c.pending) > maxPending || size > maxPendingBytes {
		size -= len(c.pending[0].Call.Input)
		c.afterGap = c.afterGap || (c.pending[0].PromptID == c.promptID && mayAct(c.pending[0].Call))
		c.pending = slices.Delete(c.pending, 0, 1)
		c.skipped.Unpaired++
	}
}

// mayAct reports whether a call may change files or run commands.
func mayAct(call event.Call) bool { return call.Kind != event.OtherTool || startsAgent(call) }

func startsAgent(call event.Call) bool { return call.Tool == "Agent" || call.Tool == "Task" }

func (c *conversation) addResult(r record, block gjson.Result) {
	// Calls share an id where a tool that removes secrets has replaced it. Their results come in order.
	id := block.Get("tool_use_id").Str
	index := slices.IndexFunc(c.pending, func(call Entry) bool { return call.Call.ID == id && call.Agent == r.agent })
	if index < 0 {
		c.skipped.Unpaired++
		c.afterGap = true
		return
	}
	before := c.pending[index]
	before.ID = r.id
	c.pending = slices.Delete(c.pending, index, index+1)

	after := r.entry(event.AfterCall)
	after.Call = before.Call
	after.StartDir = before.Dir
	switch {
	case block.Get("is_error").Bool():
		message := textOf(block.Get("content"))
		if strings.HasPrefix(message, "<tool_use_error>") {
			return
		}
		if wasDenied(message) {
			c.emit(before)
			return
		}
		after.Result = claudecode.DecodeFailure(message, false)
	case r.toolResult.IsObject():
		after.Result = claudecode.DecodeResponse(after.Call, r.toolResult.Raw)
		c.readDetails(&after, r.toolResult)
	case after.Call.Kind == event.Shell: // of a sub-agent's call, only what the model saw is recorded
		output := textOf(block.Get("content"))
		after.Result = event.Result{Output: output, OutputCut: strings.HasPrefix(output, "<persisted-output>"),
			ExitKnown: !after.Call.Background && !strings.HasPrefix(output, "Command running in background")}
	case after.Call.Kind == event.FileEdit:
		after.Result.Created = strings.HasPrefix(textOf(block.Get("content")), "File created")
	}
	c.emit(before)
	c.hiddenAgent = c.hiddenAgent || c.hidesAgent(after.Call, r.toolResult)
	c.emit(after)
}

// hidesAgent reports whether a call had another agent work, whose records are missing. A skill may run as one.
func (c *conversation) hidesAgent(call event.Call, result gjson.Result) bool {
	agent := result.Get("agentId").Str
	if (!startsAgent(call) && (call.Tool != "Skill" || agent == "") && call.Tool != "Workflow") || result.Get("isAsync").Bool() {
		return false
	}
	if agent == "" { // older clients record no id
		return !c.agentSpoke
	}
	return !c.shownAgents[agent]
}

// wasDenied reports whether an error says that the user, a permission rule or a hook kept the call from running.
func wasDenied(message string) bool {
	return slices.ContainsFunc([]string{"The user doesn't want to", "Permission to use", "Permission for this", "PreToolUse:"},
		func(prefix string) bool { return strings.HasPrefix(message, prefix) })
}

// readDetails takes from a tool's result what the hooks have no use for, or learn in another way.
func (c *conversation) readDetails(after *Entry, result gjson.Result) {
	switch after.Call.Tool {
	case "Read":
		file := result.Get("file")
		if total := file.Get("totalLines"); total.Exists() && file.Get("startLine").Int() <= 1 && file.Get("numLines").Int() == total.Int() {
			after.FileContent = func() string { return file.Get("content").Str }
		}
	case "Agent", "Task":
		agent := result.Get("agentId").Str
		after.HiddenEdits = result.Get("toolStats.editFileCount").Int() > 0 && !c.shownAgents[agent]
		if result.Get("isAsync").Bool() {
			c.jobs = append(c.jobs, event.Job{ID: strings.Clone(agent), Subagent: true})
		}
	case "TaskOutput":
		if status := result.Get("task.status").Str; status != "running" && status != "pending" {
			c.endJob(result.Get("task.task_id").Str)
		}
	case "TaskStop", "KillShell":
		c.endJob(result.Get("task_id").Str)
		c.endJob(result.Get("shell_id").Str)
	}
	if after.Result.Job != "" {
		c.jobs = append(c.jobs, event.Job{ID: strings.Clone(after.Result.Job)})
	}
}

// noteEndedJobs reads the client's notifications about background jobs.
func (c *conversation) noteEndedJobs(text string) {
	if !strings.HasPrefix(text, "<task-notification>") {
		return
	}
	for _, rest := range strings.Split(text, "<task-id>")[1:] {
		id, _, _ := strings.Cut(rest, "</task-id>")
		c.endJob(id)
	}
}

func (c *conversation) endJob(id string) {
	c.hiddenAgent = c.hiddenAgent || (!c.shownAgents[id] && slices.Contains(c.jobs, event.Job{ID: id, Subagent: true}))
	c.jobs = slices.DeleteFunc(c.jobs, func(job event.Job) bool { return job.ID == id })
}
