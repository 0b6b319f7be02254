package enforce

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/event"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/keep"
	"chainguard/internal/enforce/track"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// beforeCall runs the checks and, unless one refuses, records the state that the call starts from.
func (h *handler) beforeCall(checks []Check) error {
	pending := h.pendingCall()
	record := h.newRecord()
	var errs []error
	var questions [][]approval.Request // put to the user only if no later check refuses
	needsMark := false
	for _, check := range checks {
		if !check.AppliesTo(pending) {
			continue
		}
		verdict, err := check.Run(h.ctx, pending)
		errs = append(errs, err)
		h.decision.Inform(prefixed(verdict.Warning))
		h.decision.Notify(prefixed(verdict.Notice))
		if verdict.Refusal == "" && len(verdict.Requests) == 0 {
			continue
		}
		debuglog.Log("check objects", "check", check.Name, "call", record.ID)
		switch {
		case h.session.Project.Config.ObserveOnly && !check.ForOwnProgram:
			errs = append(errs, h.observe(cmp.Or(verdict.Refusal, approval.Questions(verdict.Requests))))
		case verdict.Refusal != "":
			return errors.Join(append(errs, h.refuse(verdict.Refusal))...)
		case check.ForOwnProgram && h.event.MayApproveItself:
			// Without a record of the question, our server asks the user itself and our command line wants a terminal.
		default:
			questions = append(questions, verdict.Requests)
			needsMark = needsMark || check.ForOwnProgram
		}
	}
	for _, requests := range questions {
		errs = append(errs, h.ask(requests, record))
	}
	if needsMark && record.Shell {
		h.markCommand(record)
	}
	return errors.Join(append(errs, h.begin(pending, record))...)
}

func (h *handler) pendingCall() *PendingCall {
	pending := &PendingCall{Session: h.session, Call: h.event.Call, Agent: h.event.Agent, Dir: h.dir()}
	pending.limits = sync.OnceValues(func() (*guard.Rules, error) { return guard.Load(h.session) })
	switch pending.Call.Kind {
	case event.FileEdit:
		pending.File = h.editedPath()
		pending.Writes = []shell.Write{{Path: pending.File}}
	case event.Shell:
		pending.Script = h.script(pending.Dir)
		pending.Writes = pending.Script.Writes()
	}
	return pending
}

// observe reports what would have blocked the call without observe_only.
func (h *handler) observe(objection string) error {
	if h.session.FirstTime(objection) {
		h.decision.Notify("Chainguard only observes, and would have blocked this: " + objection)
	}
	return h.session.Write(h.log(history.Observed, objection))
}

func (h *handler) refuse(reason string) error {
	h.decision.Deny(prefixed(reason))
	return h.session.Write(h.log(history.Refused, reason))
}

// ask puts requests to the user, and notes in the call's record what the user was shown.
func (h *handler) ask(requests []approval.Request, record *session.Call) error {
	for _, request := range requests {
		// An approval that outlasts the call must come from the user.
		if !h.event.MayApproveItself || (!request.Lasting && request.Subject != project.ConfigPath) {
			record.Asked = append(record.Asked, request.Hash())
		}
	}
	// The record counts as approval, so the user must be asked even if no request has a question.
	questions := cmp.Or(approval.Questions(requests), "Allow this call?")
	h.decision.Ask(prefixed(questions))
	return h.session.Write(h.log(history.Asked, questions))
}

// markCommand adds a random mark to the environment of a command that the user is asked about while
// a job runs in the background. The job lacks the mark, so it cannot use that command's approval.
func (h *handler) markCommand(record *session.Call) {
	isRunningJob := func(other *session.Call) bool { return other.Job != "" && other.Running() }
	if h.event.Call.Truncated || !slices.ContainsFunc(h.session.Calls.All(), isRunningJob) {
		return
	}
	record.Mark = rand.Text()[:8]
	prefix := "export " + approval.MarkVariable + "=" + record.Mark + "; "
	if h.event.Call.PowerShell {
		prefix = "$env:" + approval.MarkVariable + "='" + record.Mark + "'; "
	}
	h.decision.Command = prefix + h.event.Call.Command
}

// begin saves the call's record, for our own server or for the hook after the call.
func (h *handler) begin(pending *PendingCall, record *session.Call) error {
	if pending.Call.Kind == event.OwnTool {
		return h.session.Calls.Save(record)
	}
	writes, anywhere := pending.Writes, h.treeToScan(pending.Script)
	record.Intent = track.IntentOf(pending.Script)
	if pending.Call.Kind == event.ServerTool {
		writes, anywhere = h.serverToolWrites(record)
	}
	if !pending.MayWrite() && anywhere == nil {
		return nil
	}
	reports, settleErr := track.SettleEarlier(h.ctx, h.session, record)
	for _, report := range reports {
		h.report(report)
	}
	if record.Shell {
		// An agent runs one command at a time, so the user must have declined an earlier one that was asked about and never ended.
		h.session.Calls.Drop(h.session.ID, func(earlier *session.Call) bool { return earlier.Agent == record.Agent && earlier.AwaitsAnswer() })
	}
	limits, _ := pending.limits() // the scope check has reported the error
	discardErr := keep.Discarded(h.session, record, pending.discarded)
	modeErr := keep.Named(h.session, record, keep.ModeChanges(pending.Script))
	beginErr := track.Begin(h.ctx, h.session, limits, record, writes, anywhere)
	return errors.Join(settleErr, discardErr, modeErr, beginErr, keep.Ignored(h.session, record, h.dir(), pending.Call.Command))
}

// treeToScan returns the worktree in which a script may write files that it
// does not name, or nil if it names them all.
func (h *handler) treeToScan(script shell.Script) *worktree.Tree {
	index := slices.IndexFunc(script.Steps, func(step shell.Step) bool {
		return step.Effect == shell.Unknown || slices.ContainsFunc(step.Writes, func(write shell.Write) bool { return write.Tree })
	})
	if index < 0 {
		return nil
	}
	tree := treeOf(h.session, cmp.Or(script.Steps[index].Dir, h.dir()))
	return &tree
}

// log adds what was said about the call to the history.
func (h *handler) log(kind history.Kind, text string) session.Op {
	call := h.event.Call
	if call.Kind != event.Shell {
		return history.Add(h.session, kind, h.subject(), text)
	}
	name := h.script(h.dir()).Name(call.Command)
	if command := strings.TrimSpace(call.Command); command != "" {
		text = strings.ReplaceAll(text, command, name.Text)
	}
	return history.Add(h.session, kind, call.Tool+" "+name.Text, name.Withheld.Hide(text))
}

// subject names a call other than a command in the history.
func (h *handler) subject() string {
	switch call := h.event.Call; {
	case call.Kind == event.OwnTool:
		return call.OwnName
	case call.Path == "":
		return call.Tool
	}
	path, _ := project.Within(h.session.Project.Tree.Root, project.Resolve(h.editedPath()))
	return h.event.Call.Tool + " " + cmp.Or(path, h.editedPath())
}
