// Package instill is the hook that notices when the corrections in a session are worth a rule.
package instill

import (
	"context"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/hook"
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
	kind := corrections.KindOf(s, e)
	if kind == "" {
		return nil
	}
	if err := corrections.Record(s, kind); err != nil {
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
