// Package enforce is the policy: what happens before a tool call, after it, and
// when the agent wants to end its turn. It reads only [event.Event], so it works
// the same for a live hook, a transcript and a test.
package enforce

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/enforce/keep"
	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// A Policy answers events.
type Policy struct {
	// Checks run in order before each tool call. See [Checks].
	Checks []Check
}

// Handle adds the policy's answer to decision. The decision is valid even if there is an error.
func (p Policy) Handle(ctx context.Context, s *session.Session, e *event.Event, decision *event.Decision) error {
	// Even in a paused project, the server must learn which session calls its tools.
	if s.Project.Paused() && e.Call.Kind != event.OwnTool {
		return nil
	}
	h := &handler{ctx: ctx, session: s, event: e, decision: decision}
	switch {
	case e.Kind == event.BeforeCall:
		return h.beforeCall(p.Checks)
	case e.Kind == event.AfterCall && e.Call.Kind == event.FileEdit:
		return h.afterEdit()
	case e.Kind == event.AfterCall && e.Call.Kind == event.Shell:
		return h.afterShell()
	case e.Kind == event.AfterCall && e.Call.Kind == event.ServerTool:
		return errors.Join(h.afterServerTool(), evidence.NoteServerTool(s, e.Call.Tool))
	case e.Kind == event.TurnEnd:
		return h.stop()
	}
	return nil
}

// A handler holds one event while it is being answered.
type handler struct {
	ctx      context.Context
	session  *session.Session
	event    *event.Event
	decision *event.Decision
}

func (h *handler) stop() error {
	stop := h.event.Stop
	jobsErr := track.Settle(h.ctx, h.session, h.event.PromptID, stop.Jobs)
	// The work is not over while another agent of the session is still at it.
	if slices.ContainsFunc(stop.Jobs, func(job event.Job) bool { return job.Subagent }) {
		return jobsErr
	}
	attempt := gate.Stop{PromptID: h.event.PromptID, LastMessage: stop.LastMessage, Continued: stop.Continued}
	answer, err := gate.AtStop(h.ctx, h.session, attempt)
	h.decision.Inform(answer.Continue)
	h.decision.Notify(answer.Receipt)
	return errors.Join(jobsErr, err, task.Prune(h.session), keep.Prune(h.session))
}

// dir returns the agent's working directory.
func (h *handler) dir() string { return cmp.Or(h.event.Dir, h.session.Project.Start) }

// editedPath returns the absolute path of the file that an edit changes.
func (h *handler) editedPath() string { return project.Absolute(h.dir(), h.event.Call.Path) }

// script parses the call's command as run from dir. Of a truncated command, no step's effect is taken as known.
func (h *handler) script(dir string) shell.Script {
	call := h.event.Call
	script := shell.ParseFor(call.Tool, call.Command, dir)
	if call.Truncated {
		for i, step := range script.Steps {
			script.Steps[i] = shell.Step{Args: step.Args, Dynamic: step.Dynamic, Dir: step.Dir, Piped: step.Piped}
		}
		if len(script.Steps) == 0 {
			script.Steps = []shell.Step{{Dir: dir}}
		}
	}
	return script
}

// newRecord returns the record that the hook before a call leaves for the hook after it.
func (h *handler) newRecord() *session.Call {
	return &session.Call{
		ID:      h.callID(),
		Session: h.session.ID,
		Agent:   h.event.Agent,
		Prompt:  h.event.PromptID,
		Shell:   h.event.Call.Kind == event.Shell,
		Started: time.Now(),
		Dir:     h.dir(),
	}
}

func (h *handler) callID() string { return cmp.Or(h.event.Call.ID, h.session.ID+h.event.Agent) }

// openTasks returns the session's open tasks. If they cannot be read, the call's changes must still be recorded.
func (h *handler) openTasks() []*task.Task {
	tasks, _ := task.AllOpen(h.session)
	return tasks
}

// treeOf returns the project's worktree that contains a folder, or else the session's own worktree.
func treeOf(s *session.Session, dir string) worktree.Tree {
	if tree, _, ok := s.Project.Locate(project.Resolve(dir)); ok {
		return tree
	}
	return s.Project.Tree
}

// prefixed names Chainguard as the source of a message, unless the message is empty.
func prefixed(text string) string {
	if text == "" {
		return ""
	}
	return "Chainguard: " + text
}
