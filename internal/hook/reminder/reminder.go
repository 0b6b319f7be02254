// Package reminder is the hook that tells the model its task when it may have
// lost it. It also carries out the user's slash commands: only here is it
// certain that a user typed them.
package reminder

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"chainguard/internal/base/words"
	"chainguard/internal/hook"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/kanban/cardtask"
)

const shortestPrompt = 20

// Program returns the hook.
func Program() hook.Program {
	return hook.Program{Handle: handle, Budget: budget, Limit: 4 * time.Second}
}

// budget leaves the other hooks of a prompt their share.
func budget(event string) int {
	if event == "UserPromptSubmit" {
		return 700
	}
	return hook.EventBudget
}

func handle(ctx context.Context, s *session.Session, event *hook.Event, reply *hook.Reply) error {
	switch {
	case event.Name == "UserPromptSubmit":
		return prompt(ctx, s, event, reply)
	case event.Name == "SessionEnd" && s.DB.Exists():
		s.Calls.Drop(s.ID, func(*session.Call) bool { return true })
		return s.Write(task.EndSession(s)...)
	case event.Name == "SessionStart" && s.Project.Paused():
		if s.FirstTime("paused") {
			reply.Notify("Chainguard is off for this project; /chainguard:on switches it on.")
		}
	case event.Name == "SessionStart":
		return start(s, event, reply)
	case event.Name == "SubagentStart" && !s.Project.Paused():
		task.FollowAgent(s, event.Cwd, false)
		t, err := task.Current(s)
		if t != nil {
			reply.Inform(t.Brief() + "\nYou do one part of it: leave its scope and its finish to the main agent.")
		}
		return err
	}
	return nil
}

func start(s *session.Session, event *hook.Event, reply *hook.Reply) error {
	source := event.Get("source").Str
	if source != "resume" && source != "compact" {
		// The board comes after the task, which matters more if the budget is short.
		defer reply.Inform(cardtask.Greeting(s))
	}
	if !s.DB.Exists() {
		return nil
	}
	var ops []session.Op
	switch source {
	case "resume":
		ops = task.ResumeSession(s)
	case "compact":
		ops = []session.Op{note.ForgetShown(s)}
	}
	if err := s.Write(ops...); err != nil {
		return err
	}
	task.FollowAgent(s, event.Cwd, false)
	t, err := task.Current(s)
	switch {
	case err != nil:
		return err
	case t != nil && t.Explicit():
		reply.Inform(t.Brief() + "\nWhen it is done, call chainguard_finish.")
	case t != nil:
		reply.Inform(t.Brief())
	case source != "compact":
		var offer string
		offer, err = task.Offer(s)
		reply.Inform(offer)
	}
	return errors.Join(err, task.Prune(s))
}

func prompt(ctx context.Context, s *session.Session, event *hook.Event, reply *hook.Reply) error {
	if event.ByMachine() {
		return task.ProlongTurn(s, event.PromptID)
	}
	text := strings.TrimSpace(event.Get("prompt").Str)
	err := errors.Join(task.CloseCommitted(ctx, s), task.BeginTurn(s))
	switch {
	case strings.HasPrefix(text, "/"):
		task.FollowAgent(s, event.Cwd, true)
		command(s, text, reply)
	case err == nil && !s.Project.Paused() && utf8.RuneCountInString(text) >= shortestPrompt:
		return suggestScope(s, reply)
	}
	return err
}

func command(s *session.Session, text string, reply *hook.Reply) {
	name := strings.Fields(text)[0]
	var outcome string
	var err error
	switch name {
	case "/chainguard:off", "/chainguard:on":
		outcome, err = approval.SetPaused(s, name == "/chainguard:off")
	case "/chainguard:scope":
		var t *task.Task
		if t, err = task.DeclareSpoken(s, strings.TrimPrefix(text, name)); err == nil {
			outcome = t.Terms() + cardtask.Suggestion(s, t) + task.PointToRequirements(s.Project.Tree.Root)
		}
	default:
		return
	}
	if err != nil {
		outcome = fmt.Sprintf("Chainguard: %s did nothing: %v", name, err)
	}
	reply.Inform(outcome)
	reply.Notify(outcome)
}

func suggestScope(s *session.Session, reply *hook.Reply) error {
	settings := s.Project.Config.Scope
	tasks, err := task.AllOpen(s)
	t := task.In(tasks, s.Project.Tree.Root)
	if t == nil || t.Explicit() || settings.SuggestAfterFiles == 0 {
		return err
	}
	count, err := t.CountChanges(s)
	if count >= settings.SuggestAfterFiles && note.ScopeSuggested.DueAgain(s, time.Duration(settings.SuggestCooldownMinutes)*time.Minute) {
		reply.Inform("Chainguard: this work has grown to " + words.Count(count, "file") + " without a scope. If it goes on, " +
			"call chainguard_set_scope with the task, the modules to change and what must be true at the end.")
	}
	return err
}
