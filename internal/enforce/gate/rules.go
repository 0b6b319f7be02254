package gate

import (
	"context"
	"slices"

	"chainguard/internal/enforce/changerules"
	"chainguard/internal/task"
)

// changeRules adds what the rules about changes say. Advice, and a rule that the user has not approved, hold nothing up.
func (r *Review) changeRules(ctx context.Context) {
	breaches, err := changerules.OfTask(ctx, r.session, r.Task, r.assessor)
	if err != nil {
		r.hint(err.Error())
	}
	texts := changerules.Describe(breaches)
	for n, b := range breaches {
		item := Item{Text: texts[n], Remedy: b.Remedy, Urgency: EveryTurn, ID: b.ID(), Class: b.ID(), long: true}
		if b.Line == 0 {
			item.Urgency = OnceAPrompt // it is due when the work is done, not when the agent has a question
		} else if slices.ContainsFunc(r.Task.Changes, func(c task.Change) bool { return c.Path == b.Path && !c.Made }) {
			item.Remedy += " If the user wrote that line, leave it and tell them."
		}
		switch {
		case slices.ContainsFunc(r.Items, func(other Item) bool { return other.ID == item.ID }):
		case !b.Rule.Approved:
			r.hint(item.Text)
		case b.Rule.Enforces():
			r.open(item)
		case b.Line > 0:
			r.hint(item.Text) // the agent was told at the edit
		default:
			item.Urgency, item.ID = OnceATask, ""
			r.hint(item.Text)
			r.advice = append(r.advice, item)
		}
	}
}
