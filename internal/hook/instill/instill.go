// Package instill is the hook that notices when the corrections in a session are worth a rule.
package instill

import (
	"context"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/base/redact"
	"chainguard/internal/hook"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/corrections"
	"chainguard/internal/task/session"
)

// Program returns the hook.
func Program() hook.Program {
	return hook.Program{Name: "instill-trigger", Handle: handle, Budget: budget, Limit: 3 * time.Second}
}

func budget(kind event.Kind) int {
	if kind == event.UserPrompt {
		return 300
	}
	return 400
}

func handle(_ context.Context, s *session.Session, e *event.Event, decision *event.Decision) error {
	if s.Project.Paused() {
		return nil
	}
	if isInstilling(e) {
		corrections.SkipSuggestion(s)
		return nil
	}
	found, ok := signalIn(s, e)
	if !ok {
		return nil
	}
	if err := corrections.Record(s, found); err != nil {
		return err
	}
	// A sub-agent cannot speak to the user; the main agent gets the suggestion at its next signal.
	if e.Agent == "" && corrections.Due(s) {
		decision.Inform("Chainguard: the user has had to correct you in this session. Finish what they asked for first. " +
			"Then suggest, once and in one sentence, that they run /instill to keep the correction as a rule.")
		decision.Notify("Chainguard: /instill can turn this session's corrections into rules.")
	}
	return nil
}

// isInstilling reports whether the user is already turning corrections into rules.
func isInstilling(e *event.Event) bool {
	if e.Kind == event.AfterCall {
		return e.Call.OwnName == "store_instinct" && !e.Result.Failed
	}
	for word := range strings.FieldsSeq(e.Prompt.Text) {
		return word == "/instill" || word == "/chainguard:instill"
	}
	return false
}

// signalIn returns the correction or the failure that an event shows, if any.
func signalIn(s *session.Session, e *event.Event) (corrections.Signal, bool) {
	switch {
	case e.Kind == event.UserPrompt && !e.Prompt.Automatic && corrections.IsCorrection(e.Prompt.Text, s.Project.Config.Instill.Phrases):
		return corrections.Signal{Kind: corrections.Correction, Text: e.Prompt.Text}, true
	case e.Kind == event.AfterCall && corrections.IsFailure(s, e):
		call := activity.OfCall(e.Call, s.Project.Tree.Root)
		subject := call.Path
		if call.IsShell() {
			subject = activity.Excerpt(s.Project.Secrets().Hide(call.Public()), 120)
		}
		// The output may repeat the command's secrets without the names that give them away.
		message := redact.In(call.Text).Hide(e.Result.Error)
		return corrections.Signal{Kind: corrections.Failure, Text: call.Tool + " " + subject + ": " + message}, true
	}
	return corrections.Signal{}, false
}
