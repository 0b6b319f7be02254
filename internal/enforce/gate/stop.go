package gate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/checkers"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/claim"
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

// A turnEnd collects the gate's answer to one Stop.
type turnEnd struct {
	session *session.Session

	// used is how often the turn has been continued, and asks is set if the agent waits for the user's answer.
	used int
	asks bool

	blockers []Item
	lines    []string
	ops      []session.Op
}

// AtStop decides whether the session's turn may end.
func AtStop(ctx context.Context, s *session.Session, stop Stop) (Decision, error) {
	message := claim.Read(stop.LastMessage)
	reviews, err := reviewAll(ctx, s, stop)
	if err != nil {
		return Decision{}, err
	}
	end := &turnEnd{session: s, used: note.Continuations(s, stop.PromptID, stop.Continued), asks: message.Ending == claim.Question}
	claims, err := checkClaims(ctx, s, message, end.used, reviews)
	if err != nil {
		return Decision{}, err
	}
	challenged := end.block(claims.challenge(end.used))
	if claims.found != nil && !challenged {
		end.lines = append(end.lines, claims.found.notice())
		end.ops = append(end.ops, history.Add(s, history.Found, "claim", claims.found.notice()))
	}
	for _, review := range reviews {
		items, marks, postponed := review.blocking(end)
		broken := end.block(review.challengeRegressions(end))
		if !end.block(items, marks) && !challenged && !broken {
			lines, closing := review.release(ctx, postponed)
			end.lines = append(end.lines, lines...)
			end.ops = append(end.ops, closing...)
		}
	}
	decision := Decision{Receipt: strings.Join(end.lines, "\n")}
	if len(end.blockers) > 0 {
		decision.Continue = "Chainguard: this is not done yet.\n" + Instructions(end.blockers)
		end.ops = append(end.ops, note.SetContinuations(s, stop.PromptID, end.used+1),
			history.Add(s, history.Continued, "Stop", Instructions(end.blockers)))
	}
	if len(end.ops) == 0 {
		return decision, nil
	}
	// A continuation that cannot be counted could go on for ever.
	if err := s.DB.WriteNow(end.ops...); err != nil {
		return Decision{Receipt: decision.Receipt}, err
	}
	return decision, nil
}

// reviewAll reviews the session's open tasks.
func reviewAll(ctx context.Context, s *session.Session, stop Stop) ([]*Review, error) {
	tasks, err := task.AllOpen(s)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, maxWaitAtStop)
	defer cancel()
	var reviews []*Review
	for _, t := range tasks {
		if err := t.Load(s); err != nil {
			return nil, err
		}
		awaitCheckers(waiting, s, t, stop)
		review, err := ReviewTask(ctx, s, t)
		if err != nil {
			return nil, err
		}
		_ = checkers.Offer(s, review.Receipt.Checkers) // if that cannot be stored, it is only offered again
		reviews = append(reviews, review)
	}
	return reviews, nil
}

// block continues the turn for the items, and reports whether it did. In observe-only mode it only records them.
func (end *turnEnd) block(items []Item, marks []session.Op) bool {
	end.ops = append(end.ops, marks...)
	if len(items) > 0 && end.session.Project.Config.ObserveOnly {
		end.ops = append(end.ops, history.Add(end.session, history.Observed, "Stop", Instructions(items)))
		return false
	}
	end.blockers = append(end.blockers, items...)
	return len(items) > 0
}

// blocking returns the items for which the turn is continued, and the marks that record the decision.
// postponed is set if an item waits because the agent has asked a question.
func (r *Review) blocking(end *turnEnd) (blockers []Item, ops []session.Op, postponed bool) {
	t := r.Task
	newPrompt := end.used == 0
	if newPrompt && t.WasAsked(testsClass) {
		ops = append(ops, t.Ref().ForgetAsked(testsClass))
	}
	state := r.state()
	if t.WasDecided(state) {
		return nil, ops, false
	}
	// If a background run proves nothing in the end, the tests are asked for then.
	postponed = slices.ContainsFunc(r.Tests.Suites, func(suite evidence.SuiteState) bool { return suite.Awaited })
	for _, item := range slices.Concat(r.Items, r.unexplained, r.advice) {
		switch {
		case end.used >= r.session.Project.Config.Gate.MaxContinuations || item.Urgency == AtFinish:
		case item.Urgency == EveryTurn:
			blockers = append(blockers, item)
		case t.WasAsked(item.Class) && (item.Urgency == OnceATask || !newPrompt):
		case end.asks:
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
	if !postponed {
		ops = append(ops, t.MarkSettled())
	}
	return blockers, ops, postponed
}

// release returns the receipt line, if it says something new, and closes an implicit task that is over.
func (r *Review) release(ctx context.Context, postponed bool) (lines []string, ops []session.Op) {
	t, receipt := r.Task, r.Receipt
	lines, ops = r.news()
	switch {
	case t.Explicit():
	case postponed || r.hasProblem():
		ops = append(ops, t.AwaitCommit(r.session, nil))
	case r.tree.Uncommitted(ctx, receipt.ChangedFiles):
		ops = append(ops, t.AwaitCommit(r.session, receipt))
	case len(receipt.Open) > 0:
		ops = append(ops, t.CloseAtNextPrompt(r.session, receipt))
	default:
		ops = append(ops, r.close(task.Committed)...)
	}
	return lines, ops
}

// hasProblem reports whether anything is open besides a missing test run. A missing run does not keep a committed
// task open, because its files would weigh on every later prompt. A failure does, so that it is not forgotten.
func (r *Review) hasProblem() bool {
	if slices.ContainsFunc(r.Items, func(item Item) bool { return item.Class != testsClass }) {
		return true
	}
	return len(r.Items) > 0 && !r.Receipt.OnlyOldFailures && r.assessor.HasStandingFailure()
}

// Instructions lists open items, each with what to do about it.
func Instructions(items []Item) string {
	var lines, waivable []string
	for _, item := range items {
		line := words.Line(item.Text, 300)
		if item.long {
			line = words.Line(item.Text, 600)
		}
		if item.ID != "" {
			line = "[" + item.ID + "] " + line
			waivable = append(waivable, strconv.Quote(item.ID))
		}
		lines = append(lines, "- "+sentence(line)+" "+item.Remedy)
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
