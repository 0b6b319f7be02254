// Package inject is the hook that gives the model the rules and memories relevant to a
// prompt or a tool call. It links no parser and loads no model.
package inject

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"chainguard/internal/base/event"
	"chainguard/internal/hook"
	"chainguard/internal/task/session"
)

// budget is this hook's share of hook.EventBudget.
const budget = 1500

// A source returns at most room characters for an event, or nothing.
type source func(ctx context.Context, s *session.Session, e *event.Event, room int) (string, error)

// sources are in order of priority: a later one gets what is left of the budget.
func sources() []source {
	return []source{fromRules, fromMemory}
}

// Program returns the hook.
func Program() hook.Program {
	return hook.Program{Name: "memory-inject", Handle: handle, AlsoAsk: alsoAsk,
		Budget: func(event.Kind) int { return budget }, Limit: 3 * time.Second}
}

func handle(ctx context.Context, s *session.Session, e *event.Event, decision *event.Decision) error {
	if s.Project.Paused() {
		return nil
	}
	errs := []error{s.MarkHookFired()}
	room := budget
	for _, offer := range sources() {
		text, err := offer(ctx, s, e, room)
		if text = strings.TrimSpace(text); text != "" {
			decision.Inform(text)
			room -= utf8.RuneCountInString(text) + 1
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
