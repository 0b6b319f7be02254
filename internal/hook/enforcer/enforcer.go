// Package enforcer is the hook that holds the scope, tracks and checks changes,
// records evidence and keeps the gate. It is the only one that refuses.
package enforcer

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"chainguard/internal/enforce/gate"
	"chainguard/internal/enforce/track"
	"chainguard/internal/hook"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// Program returns the hook.
func Program() hook.Program {
	return hook.Program{Handle: handle, Budget: budget, Limit: 25 * time.Second}
}

// budget leaves the other hooks of a tool event their share.
func budget(event string) int {
	switch event {
	case "PreToolUse":
		return 1000
	case "Stop":
		return hook.EventBudget
	}
	return 2100
}

// An enforcer is one event with what answers it.
type enforcer struct {
	Session *session.Session
	ctx     context.Context
	event   *hook.Event
	reply   *hook.Reply
}

func handle(ctx context.Context, s *session.Session, event *hook.Event, reply *hook.Reply) error {
	e := &enforcer{Session: s, ctx: ctx, event: event, reply: reply}
	// The server needs to learn its caller's session even in a paused project.
	if tool, ours := ownTool(event.Tool); ours && event.Name == "PreToolUse" {
		return e.beforeOwnTool(tool)
	}
	if s.Project.Paused() {
		return nil
	}
	if event.Name == "PreToolUse" && e.refusedByRules() {
		return nil
	}
	switch before, after := event.Name == "PreToolUse", event.Name == "PostToolUse" || event.Name == "PostToolUseFailure"; {
	case event.Name == "Stop":
		return e.stop()
	case before && e.isEdit():
		return e.beforeEdit()
	case before && e.isShell():
		return e.beforeShell()
	case after && e.isEdit():
		return e.afterEdit()
	case after && e.isShell():
		return e.afterShell()
	}
	return nil
}

// ownTool returns the bare name of one of our server's tools.
func ownTool(name string) (string, bool) {
	return strings.CutPrefix(name, activity.OwnTools)
}

func (e *enforcer) isEdit() bool {
	tool := e.event.Tool
	return (tool == "Edit" || tool == "Write" || tool == "MultiEdit" || tool == "NotebookEdit") && e.editedPath() != ""
}

func (e *enforcer) isShell() bool { return e.event.Tool == "Bash" || e.event.Tool == "PowerShell" }

func (e *enforcer) cwd() string { return cmp.Or(e.event.Cwd, e.Session.Project.Start) }

func (e *enforcer) editedPath() string {
	path := cmp.Or(e.event.Input("file_path").Str, e.event.Input("notebook_path").Str)
	if path == "" || strings.ContainsRune(path, 0) {
		return ""
	}
	return project.Absolute(e.cwd(), path)
}

// script parses the call's command. Of one that was cut short nothing is taken as certain.
func (e *enforcer) script(dir string) shell.Script {
	script := shell.ParseFor(e.event.Tool, e.event.Input("command").Str, dir)
	if e.event.Cut && !e.event.Get("tool_response").Exists() {
		for i, step := range script.Steps {
			script.Steps[i] = shell.Step{Args: step.Args, Dynamic: step.Dynamic, Dir: step.Dir, Piped: step.Piped}
		}
		if len(script.Steps) == 0 {
			script.Steps = []shell.Step{{Dir: dir}}
		}
	}
	return script
}

func (e *enforcer) newCall() *session.Call {
	return &session.Call{ID: e.callID(), Session: e.Session.ID, Agent: e.event.Agent, Shell: e.isShell(), Started: time.Now(), Dir: e.cwd()}
}

func (e *enforcer) callID() string { return cmp.Or(e.event.CallID, e.Session.ID+e.event.Agent) }

func (e *enforcer) stop() error {
	var running []string
	agentAtWork := false
	for _, job := range e.event.Get("background_tasks").Array() {
		if status := job.Get("status").Str; status == "running" || status == "pending" {
			running, agentAtWork = append(running, job.Get("id").Str), agentAtWork || job.Get("type").Str == "subagent"
		}
	}
	if agentAtWork {
		return nil
	}
	jobsErr := track.SettleJobs(e.ctx, e.Session, running)
	decision, err := gate.AtStop(e.ctx, e.Session, gate.Stop{PromptID: e.event.PromptID,
		LastMessage: e.event.Get("last_assistant_message").Str, Continued: e.event.Get("stop_hook_active").Bool()})
	e.reply.Inform(decision.Continue)
	e.reply.Notify(decision.Receipt)
	return errors.Join(jobsErr, err, task.Prune(e.Session))
}
