// Package gate judges a task by the files as they are now: what is open, whether
// a turn may end, and whether the task may finish.
package gate

import (
	"context"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/check/checkers"
	"chainguard/internal/evidence"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/task/verification"
)

// An Urgency says when an open item continues a turn. Every item blocks the finish.
type Urgency int

const (
	// AtFinish items are only shown when a turn ends.
	AtFinish Urgency = iota
	// OnceATask items continue one turn, unless the agent has asked a question.
	OnceATask
	// OnceAPrompt items are like OnceATask items, but each prompt may raise them again.
	OnceAPrompt
	// EveryTurn items continue each turn that changed files.
	EveryTurn
)

// An Item is one thing that is open.
type Item struct {
	Text, Remedy string
	Urgency      Urgency

	// ID and Path name an item that can be waived, and Class is its kind of problem.
	ID, Path, Class string

	// long is set if the text holds a quotation as well as the facts, and so needs more room.
	long bool

	// routine is set if the work is in order, and only a finish asks for more.
	routine bool
}

// A Review is the state of a task at one moment.
type Review struct {
	Task    *task.Task
	Receipt *task.Receipt
	Items   []Item

	// Tests is the state of each suite, and assessor has the runs behind it.
	Tests    evidence.TestState
	assessor *evidence.Assessor

	// unexplained is the weakened tests that have no reason yet. Each is raised once and blocks nothing.
	unexplained []Item

	// advice is what advisory rules still ask for. Each is raised once and blocks nothing.
	advice []Item

	// regressions are the tests that a verification showed the task to have broken.
	regressions []verification.Test

	// unreported is the findings that block nothing, and that waited in vain for a test run.
	unreported []diagnostic.Finding

	// ofFiles is the findings of our own checks of files, and ofCheckers those of the project's checkers.
	ofFiles, ofCheckers []diagnostic.Finding

	// doubtful is the files of uncertain origin that would block the task if they were its own.
	doubtful []string

	session *session.Session
	tree    worktree.Tree

	// changedCode is set if the task changed something that needs tests.
	changedCode bool

	// confirmImpact is set if a check wants the agent to read the receipt's Impact before the task closes.
	confirmImpact bool

	// cached is set if the review uses the findings that the hooks stored.
	cached bool
}

// ReviewTask reviews a loaded task. It runs the checks' parsers, and no command of the project's.
func ReviewTask(ctx context.Context, s *session.Session, t *task.Task) (*Review, error) {
	return review(ctx, s, t, checkers.Outcomes(s, t), false)
}

// ReviewCached is like [ReviewTask] but uses stored findings. The result may be stale; use it only for display.
func ReviewCached(ctx context.Context, s *session.Session, t *task.Task) (*Review, error) {
	return review(ctx, s, t, checkers.Outcomes(s, t), true)
}

func review(ctx context.Context, s *session.Session, t *task.Task, outcomes []checkers.Outcome, cached bool) (*Review, error) {
	r := &Review{Task: t, session: s, cached: cached, tree: s.Project.TreeAt(t.Worktree), Receipt: &task.Receipt{
		ID: t.ID, Description: t.Title(), State: t.State, Explicit: t.Explicit(), Session: t.Session, Opened: t.Opened,
		Mode: task.ModeOf(s, t).Name, Phase: t.Mark(task.PhaseMark),
		Modules: append([]string{}, t.Modules...), SetByUser: len(t.Bound) > 0, ChangedFiles: []string{}, Open: []string{},
		Amendments: t.Values(task.Amendment), Statement: t.Mark(task.StatementMark),
	}}
	if prompts := t.Values(task.Prompt); !t.Explicit() && len(prompts) > 1 {
		r.Receipt.AlsoRequested = prompts[1:]
	}
	for _, path := range t.Values(task.Allowed) {
		r.Receipt.Amendments = append(r.Receipt.Amendments, "the user let "+path+" be changed outside the scope")
	}
	r.ofCheckers = checkers.Findings(outcomes)
	if err := r.changes(ctx); err != nil {
		return nil, err
	}
	r.addCheckers(ctx, outcomes)
	if err := r.evidence(ctx); err != nil {
		return nil, err
	}
	if !cached {
		r.runChecks(ctx, check.AtReview)
		r.changeRules(ctx)
	}
	r.endpoints()
	r.alerts()
	return r, nil
}

// ReceiptOf returns the receipt that a task was closed with, or else its current one.
func ReceiptOf(ctx context.Context, s *session.Session, t *task.Task) (*task.Receipt, error) {
	if stored := t.StoredReceipt(); stored != nil {
		return stored, nil
	}
	review, err := ReviewTask(ctx, s, t)
	if err != nil {
		return nil, err
	}
	return review.Receipt, nil
}

// open adds an item, unless it was waived.
func (r *Review) open(item Item) {
	if reason := r.Task.Entry(task.Waiver, item.ID); item.ID != "" && reason != "" {
		r.Receipt.Waived = append(r.Receipt.Waived, task.WaivedItem{Item: item.Text, Reason: reason})
		return
	}
	r.Items = append(r.Items, item)
	if !item.routine || r.Task.Explicit() {
		r.Receipt.Open = append(r.Receipt.Open, item.Text)
	}
}

func (r *Review) hint(text string) { r.Receipt.Hints = append(r.Receipt.Hints, text) }

func (r *Review) alerts() {
	for _, alert := range r.Task.Values(task.Alert) {
		r.open(Item{Text: "Alert: " + alert, Remedy: "When it is dealt with, call chainguard_clear_alerts."})
	}
}
