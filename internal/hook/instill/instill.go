// Package instill is the hook that notices when a session holds something worth a rule.
package instill

import (
	"context"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/hook"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/corrections"
	"chainguard/internal/task/session"
)

// Program returns the hook.
func Program() hook.Program {
	return hook.Program{Handle: handle, Budget: budget, Limit: 3 * time.Second}
}

func budget(event string) int {
	if event == "UserPromptSubmit" {
		return 300
	}
	return 400
}

func handle(_ context.Context, s *session.Session, event *hook.Event, reply *hook.Reply) error {
	if s.Project.Paused() {
		return nil
	}
	if isInstilling(event) {
		corrections.Settle(s)
		return nil
	}
	found, ok := signalIn(s, event)
	if !ok {
		return nil
	}
	if err := corrections.Record(s, found); err != nil {
		return err
	}
	// A sub-agent cannot speak to the user; the next signal of the main agent will.
	if event.Agent == "" && corrections.Due(s) {
		reply.Inform("Chainguard: the user has had to correct you in this session. Finish what they asked for first. " +
			"Then suggest, once and in one sentence, that they run /instill to keep the correction as a rule.")
		reply.Notify("Chainguard: /instill can turn this session's corrections into rules.")
	}
	return nil
}

func isInstilling(event *hook.Event) bool {
	if event.Name == "PostToolUse" {
		return event.Tool == activity.OwnTools+"store_instinct"
	}
	for word := range strings.FieldsSeq(event.Get("prompt").Str) {
		return word == "/instill" || word == "/chainguard:instill"
	}
	return false
}

func signalIn(s *session.Session, event *hook.Event) (corrections.Signal, bool) {
	switch event.Name {
	case "UserPromptSubmit":
		prompt := event.Get("prompt").Str
		return corrections.Signal{Kind: corrections.Correction, Text: prompt}, !event.ByMachine() && corrections.IsCorrection(prompt, s.Project.Config.Instill.Phrases)
	case "PostToolUseFailure":
		call, message := activity.OfCall(event.Tool, event.Get("tool_input"), s.Project.Tree.Root), event.Get("error").Str
		subject := call.Path
		if call.IsShell() {
			subject = activity.Excerpt(s.Project.Secrets().Hide(call.Public()), 120)
		}
		// The command's secrets may come back bare in its output.
		return corrections.Signal{Kind: corrections.Failure, Text: call.Tool + " " + subject + ": " + redact.In(call.Text).Hide(message)},
			!event.Get("is_interrupt").Bool() && corrections.IsFailure(s, call, event.Cwd, message)
	}
	return corrections.Signal{}, false
}
