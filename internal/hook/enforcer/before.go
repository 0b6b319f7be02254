package enforcer

import (
	"cmp"
	"errors"
	"slices"

	"chainguard/internal/base/words"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/track"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/permissions"
)

func (e *enforcer) beforeEdit() error {
	path := e.editedPath()
	rules, loadErr := guard.Load(e.Session)
	writes := []shell.Write{{Path: path}}
	call := e.newCall()
	verdict := rules.Judge(e.ctx, writes, false)
	verdict.Requests = append(verdict.Requests, e.doubtfulDependencies(path)...)
	e.holdForSchema(&verdict, writes)
	refused, err := e.carryOut(verdict, call)
	if refused {
		return err
	}
	return errors.Join(loadErr, err, track.Begin(e.ctx, e.Session, rules, call, writes, nil))
}

func (e *enforcer) beforeShell() error {
	script := e.script(e.cwd())
	if script.ReadOnly() {
		return nil
	}
	rules, loadErr := guard.Load(e.Session)
	call := e.newCall()
	verdict := rules.Judge(e.ctx, script.Writes(), true)
	verdict.Requests = append(verdict.Requests, e.doubtfulInstalls(script)...)
	e.holdForSchema(&verdict, script.Writes())
	refused, err := e.carryOut(verdict, call)
	if refused {
		return err
	}
	// An agent's commands run one at a time, so an earlier one that was asked about and never ended was refused.
	e.Session.Calls.Drop(e.Session.ID, func(earlier *session.Call) bool { return earlier.Agent == call.Agent && earlier.AwaitsAnswer() })
	var requests []approval.Request
	for _, step := range script.Steps {
		requests = append(requests, permissions.ForCommand(e.Session, step.Args)...)
		requests = append(requests, permissions.ForInstinctCommand(e.Session, step)...)
	}
	if len(requests) > 0 {
		e.bindApproval(call)
	}
	return errors.Join(loadErr, err, e.ask(requests, call),
		track.Begin(e.ctx, e.Session, rules, call, script.Writes(), e.treeAtRisk(script)))
}

// treeAtRisk returns the worktree in which a script may write files that it
// does not name, or nil if it names them all.
func (e *enforcer) treeAtRisk(script shell.Script) *worktree.Tree {
	index := slices.IndexFunc(script.Steps, func(step shell.Step) bool {
		return step.Effect == shell.Unknown || slices.ContainsFunc(step.Writes, func(write shell.Write) bool { return write.Tree })
	})
	if index < 0 {
		return nil
	}
	tree := e.treeOf(script.Steps[index].Dir)
	return &tree
}

// treeOf returns the project's worktree around a folder, or else the session's own.
func (e *enforcer) treeOf(dir string) worktree.Tree {
	if tree, _, ok := e.Session.Project.Locate(project.Resolve(cmp.Or(dir, e.cwd()))); ok {
		return tree
	}
	return e.Session.Project.Tree
}

func (e *enforcer) beforeOwnTool(tool string) error {
	call := e.newCall()
	err := e.ask(permissions.ForTool(e.Session, tool, []byte(e.event.Get("tool_input").Raw), call.Dir), call)
	return errors.Join(err, e.Session.Calls.Save(call))
}

// carryOut answers with a verdict or, when only observing, reports it.
func (e *enforcer) carryOut(verdict guard.Verdict, call *session.Call) (refused bool, err error) {
	e.reply.Inform(prefixed(verdict.Warning))
	held := cmp.Or(verdict.Refusal, approval.Questions(verdict.Requests))
	switch {
	case held == "":
		return false, nil
	case e.Session.Project.Config.ObserveOnly:
		if e.Session.FirstTime(held) {
			e.reply.Notify("Chainguard only observes, and would have held this: " + held)
		}
		return false, e.Session.Write(history.Add(e.Session, history.Observed, e.subject(), held))
	case verdict.Refusal != "":
		e.reply.Deny(prefixed(verdict.Refusal))
		return true, e.Session.Write(history.Add(e.Session, history.Refused, e.subject(), verdict.Refusal))
	}
	return false, e.ask(verdict.Requests, call)
}

// ask puts requests to the user and notes in the call's record what they were shown.
func (e *enforcer) ask(requests []approval.Request, call *session.Call) error {
	if len(requests) == 0 {
		return nil
	}
	for _, request := range requests {
		call.Asked = append(call.Asked, request.Hash())
	}
	questions := approval.Questions(requests)
	e.reply.Ask(prefixed(questions))
	return e.Session.Write(history.Add(e.Session, history.Asked, e.subject(), questions))
}

// subject names the call in the history.
func (e *enforcer) subject() string {
	if tool, ours := ownTool(e.event.Tool); ours {
		return tool
	}
	if e.isShell() {
		return e.event.Tool + " " + words.Clip(e.event.Input("command").Str, 64<<10)
	}
	if e.editedPath() == "" {
		return e.event.Tool
	}
	path, _ := project.Within(e.Session.Project.Tree.Root, project.Resolve(e.editedPath()))
	return e.event.Tool + " " + cmp.Or(path, e.editedPath())
}

func prefixed(text string) string {
	if text == "" {
		return ""
	}
	return "Chainguard: " + text
}
