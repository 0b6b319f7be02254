package gate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/background"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const maxItemsShown = 6

// A Stop is an agent that wants to end its turn.
type Stop struct {
	PromptID    string
	LastMessage string

	// Continued is set if a Stop hook has already continued this turn.
	Continued bool
}

// A Decision is the gate's answer. The zero value lets the turn end in silence.
type Decision struct {
	// Continue tells the agent what to do before it stops.
	Continue string

	// Receipt is one line for the user.
	Receipt string
}

// AtStop decides whether the session's turn may end.
func AtStop(ctx context.Context, s *session.Session, stop Stop) (Decision, error) {
	tasks, err := task.AllOpen(s)
	if err != nil || len(tasks) == 0 {
		return Decision{}, err
	}
	used := note.Continuations(s, stop.PromptID, stop.Continued)
	var blockers []Item
	var lines []string
	var ops []session.Op
	for _, t := range tasks {
		if err := t.Load(s); err != nil {
			return Decision{}, err
		}
		background.Await(ctx, s, t)
		review, err := ReviewTask(ctx, s, t)
		if err != nil {
			return Decision{}, err
		}
		items, marks := review.blocking(stop, used < s.Project.Config.Gate.MaxContinuations)
		ops = append(ops, marks...)
		if len(items) > 0 && s.Project.Config.ObserveOnly {
			ops = append(ops, history.Add(s, history.Observed, "Stop", Instructions(items)))
			items = nil
		}
		blockers = append(blockers, items...)
		if len(items) == 0 {
			line, closing := review.release(ctx)
			lines = append(lines, line...)
			ops = append(ops, closing...)
		}
	}
	decision := Decision{Receipt: strings.Join(lines, "\n")}
	if len(blockers) > 0 {
		decision.Continue = "Chainguard: this is not done yet.\n" + Instructions(blockers)
		ops = append(ops, note.SetContinuations(s, stop.PromptID, used+1),
			history.Add(s, history.Continued, "Stop", Instructions(blockers)))
	}
	// A continuation that cannot be counted could go on for ever.
	if err := s.DB.WriteNow(ops...); err != nil {
		return Decision{Receipt: decision.Receipt}, err
	}
	return decision, nil
}

// blocking returns the items for which the turn is continued, and the marks that record the decision.
func (r *Review) blocking(stop Stop, mayContinue bool) (blockers []Item, ops []session.Op) {
	t := r.Task
	state := t.Fingerprint()
	if t.WasDecided(state) {
		return nil, nil
	}
	postponed := false
	for _, item := range slices.Concat(r.Items, r.unexplained) {
		switch {
		case !mayContinue || item.Urgency == AtFinish:
		case item.Urgency == EveryTurn:
			blockers = append(blockers, item)
		case t.WasAsked(item.Class):
		case asksQuestion(stop.LastMessage):
			postponed = true
		default:
			blockers = append(blockers, item)
			ops = append(ops, t.Ref().MarkAsked(item.Class))
		}
	}
	if len(blockers) > 0 {
		ops = append(ops, t.Ref().MarkContinued(state))
	}
	if len(blockers) > 0 || !postponed {
		ops = append(ops, t.Ref().MarkDecided(state))
	}
	return blockers, ops
}

// release returns the receipt line, if it says something new, and closes an implicit task that is over.
func (r *Review) release(ctx context.Context) (lines []string, ops []session.Op) {
	t, receipt := r.Task, r.Receipt
	proven := receipt.Tests == task.Passed ||
		slices.ContainsFunc(receipt.Criteria, func(c task.CriterionResult) bool { return c.Status == task.Proven })
	line := "Chainguard: " + receipt.Line()
	shown := string(worktree.VersionOf([]byte(line + string(t.Fingerprint()))))
	started := len(receipt.ChangedFiles) > 0 || len(t.Values(task.Alert)) > 0
	noteworthy := proven || len(r.Items)+len(receipt.Untested)+len(receipt.Waived)+len(receipt.Weakened) > 0
	if ((noteworthy && started) || len(receipt.Unchecked) > 0) && t.Mark(task.ShownMark) != shown {
		lines = []string{line}
		ops = []session.Op{t.Ref().SetMark(task.ShownMark, shown)}
	}
	switch {
	case t.Explicit():
	case len(r.Items) > 0:
		ops = append(ops, t.AwaitCommit(r.session, nil))
	case r.tree.Uncommitted(ctx, receipt.ChangedFiles):
		ops = append(ops, t.AwaitCommit(r.session, receipt))
	default:
		ops = append(ops, r.close(task.Committed)...)
	}
	return lines, ops
}

// Instructions lists open items, each with what to do about it.
func Instructions(items []Item) string {
	var lines, waivable []string
	for _, item := range items {
		line := "- " + words.Line(item.Text, 300)
		if item.ID != "" {
			line = "- [" + item.ID + "] " + words.Line(item.Text, 300)
			waivable = append(waivable, strconv.Quote(item.ID))
		}
		lines = append(lines, sentence(line)+" "+item.Remedy)
	}
	text := words.Clip(words.Some(lines, maxItemsShown, "\n"), 2000)
	if len(waivable) > 0 {
		text += fmt.Sprintf("\nIf one is intended or mistaken, call chainguard_validate with status PASS, "+
			"waive [%s] and the reason as note; the user will see it.", waivable[0])
	}
	return text
}

func sentence(text string) string {
	if strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// asksQuestion reports whether a message ends by asking something, perhaps with
// a list of choices or a closing sentence after it.
func asksQuestion(message string) bool {
	var prose []string
	for i, part := range strings.Split(message, "```") {
		if i%2 == 0 {
			prose = append(prose, strings.Split(strings.ReplaceAll(part, "\r\n", "\n"), "\n\n")...)
		}
	}
	for _, paragraph := range slices.Backward(prose) {
		paragraph = strings.TrimSpace(paragraph)
		if strings.Contains(paragraph, "？") || slices.ContainsFunc(strings.Fields(paragraph), func(word string) bool {
			return len(word) > 1 && strings.HasSuffix(strings.TrimRight(word, `*_)"'”`), "?")
		}) {
			return true
		}
		if paragraph != "" && !isList(paragraph) {
			break
		}
	}
	return false
}

func isList(paragraph string) bool {
	marker, _, _ := strings.Cut(paragraph, " ")
	return marker == "-" || marker == "*" || (len(marker) <= 3 && strings.ContainsAny(marker[len(marker)-1:], ".)"))
}
