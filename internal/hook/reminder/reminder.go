// Package reminder is the hook that reminds the model of its task when it may have
// forgotten it. It also runs the user's slash commands: only here is it
// certain that a user typed them.
package reminder

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"chainguard/internal/base/event"
	"chainguard/internal/base/words"
	"chainguard/internal/hook"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/kanban/cardtask"
)

// minPromptLength is in characters. A shorter prompt is a reply, not a request.
const minPromptLength = 20

// Program returns the hook.
func Program() hook.Program {
	return hook.Program{Name: "scope-reminder", Handle: handle, Budget: budget, Limit: 4 * time.Second}
}

// budget leaves the other hooks of a prompt their share.
func budget(kind event.Kind) int {
	if kind == event.UserPrompt {
		return 700
	}
	return hook.EventBudget
}

func handle(ctx context.Context, s *session.Session, e *event.Event, decision *event.Decision) error {
	switch {
	case e.Kind == event.UserPrompt:
		return prompt(ctx, s, e, decision)
	case e.Kind == event.SessionEnd && s.DB.Exists():
		s.Calls.Drop(s.ID, func(*session.Call) bool { return true })
		return s.Write(task.EndSession(s)...)
	case e.Kind == event.SessionStart && s.Project.Paused():
		if s.FirstTime("paused") {
			decision.Notify("Chainguard is off for this project; /chainguard:on switches it on.")
		}
	case e.Kind == event.SessionStart:
		return start(s, e, decision)
	case e.Kind == event.SubagentStart && !s.Project.Paused():
		task.FollowAgent(s, e.Dir, false)
		t, err := task.Current(s)
		if t != nil {
			decision.Inform(t.Brief() + "\nYou do one part of it: leave its scope and its finish to the main agent.")
		}
		return err
	}
	return nil
}

func start(s *session.Session, e *event.Event, decision *event.Decision) error {
	if e.Start == event.Fresh {
		// The board comes after the task, which matters more if the budget is short.
		defer decision.Inform(cardtask.Greeting(s))
	}
	if !s.DB.Exists() {
		return nil
	}
	var ops []session.Op
	switch e.Start {
	case event.Resumed:
		ops = task.ResumeSession(s)
	case event.Compacted:
		ops = []session.Op{note.ForgetShown(s)}
	}
	if err := s.Write(ops...); err != nil {
		return err
	}
	task.FollowAgent(s, e.Dir, false)
	t, err := task.Current(s)
	switch {
	case err != nil:
		return err
	case t != nil && t.Explicit():
		decision.Inform(t.Brief() + "\nWhen it is done, call chainguard_finish.")
	case t != nil:
		decision.Inform(t.Brief())
	case e.Start != event.Compacted:
		var offer string
		offer, err = task.Offer(s)
		decision.Inform(offer)
	}
	return errors.Join(err, task.Prune(s))
}

func prompt(ctx context.Context, s *session.Session, e *event.Event, decision *event.Decision) error {
	if e.Prompt.Automatic {
		return task.ProlongTurn(s, e.PromptID)
	}
	text := strings.TrimSpace(e.Prompt.Text)
	err := errors.Join(task.CloseCommitted(ctx, s), task.BeginTurn(s))
	if !s.Project.Paused() && !strings.HasPrefix(text, "/chainguard:") {
		task.NotePrompt(s, text)
		err = errors.Join(err, task.NoteNamedFiles(s, text))
	}
	switch {
	case strings.HasPrefix(text, "/"):
		task.FollowAgent(s, e.Dir, true)
		command(s, text, decision)
	case err == nil && !s.Project.Paused() && utf8.RuneCountInString(text) >= minPromptLength:
		return suggestScope(s, decision)
	}
	return err
}

func command(s *session.Session, text string, decision *event.Decision) {
	name := strings.Fields(text)[0]
	var outcome string
	var err error
	switch name {
	case "/chainguard:off", "/chainguard:on":
		outcome, err = approval.SetPaused(s, name == "/chainguard:off")
	case "/chainguard:scope":
		var t *task.Task
		if t, err = task.DeclareUserScope(s, strings.TrimPrefix(text, name)); err == nil {
			outcome = t.Terms() + cardtask.Suggestion(s, t) + task.PointToRequirements(s.Project.Tree.Root)
		}
	default:
		return
	}
	if err != nil {
		outcome = fmt.Sprintf("Chainguard: %s did nothing: %v", name, err)
	}
	decision.Inform(outcome)
	decision.Notify(outcome)
}

func suggestScope(s *session.Session, decision *event.Decision) error {
	settings := s.Project.Config.Scope
	tasks, err := task.AllOpen(s)
	t := task.In(tasks, s.Project.Tree.Root)
	if t == nil || t.Explicit() || settings.SuggestAfterFiles == 0 {
		return err
	}
	count, err := t.CountChanges(s)
	if count >= settings.SuggestAfterFiles && note.ScopeSuggested.DueAgain(s, time.Duration(settings.SuggestCooldownMinutes)*time.Minute) {
		decision.Inform("Chainguard: this work has grown to " + words.Count(count, "file") + " without a scope. If it goes on, " +
			"call chainguard_set_scope with the task, the modules to change and what must be true at the end.")
	}
	return err
}
