// Package gate judges a task by the files as they are now: what is open, whether
// a turn may end, and whether the task may finish.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/check/background"
	"chainguard/internal/check/driver"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// An Urgency says what an open item holds up. Every item holds the finish.
type Urgency int

const (
	// AtFinish items are only shown when a turn ends.
	AtFinish Urgency = iota
	// OnceATask items continue one turn, unless the agent has asked a question.
	OnceATask
	// EveryTurn items continue each turn that changed files.
	EveryTurn
)

// An Item is one thing that is open.
type Item struct {
	Text, Remedy string
	Urgency      Urgency

	// ID and Path name an item that can be waived, and Class is its kind of fault.
	ID, Path, Class string
}

// A Review is the state of a task at one moment.
type Review struct {
	Task    *task.Task
	Receipt *task.Receipt
	Items   []Item

	// unexplained is weakened proof without a reason. It is told once and holds nothing up.
	unexplained []Item

	// doubtful is the unsure files that would hold the task up if they were its own.
	doubtful []string

	session *session.Session
	tree    worktree.Tree

	// changedCode is set if the task changed what calls for tests, and surelyCode if that is certain.
	changedCode, surelyCode bool

	// confirmImpact is set if a check wants the agent to read the receipt's Impact before the task closes.
	confirmImpact bool

	// cached takes the findings as the hooks stored them.
	cached bool
}

// ReviewTask reviews a loaded task. It runs the checks' parsers, and no command of the project's.
func ReviewTask(ctx context.Context, s *session.Session, t *task.Task) (*Review, error) {
	return review(ctx, s, t, false)
}

// ReviewCached is Of for a status bar. It checks no file again, so it must decide nothing.
func ReviewCached(ctx context.Context, s *session.Session, t *task.Task) (*Review, error) {
	return review(ctx, s, t, true)
}

func review(ctx context.Context, s *session.Session, t *task.Task, cached bool) (*Review, error) {
	r := &Review{Task: t, session: s, cached: cached, tree: s.Project.TreeAt(t.Worktree), Receipt: &task.Receipt{
		ID: t.ID, Description: t.Title(), State: t.State, Explicit: t.Explicit(), Session: t.Session, Opened: t.Opened,
		Mode: task.ModeOf(s, t).Name, Phase: t.Mark(task.PhaseMark),
		Modules: append([]string{}, t.Modules...), SetByUser: len(t.Bound) > 0, ChangedFiles: []string{}, Open: []string{},
		Amendments: t.Values(task.Amendment), Statement: t.Mark(task.StatementMark),
	}}
	for _, path := range t.Values(task.Allowed) {
		r.Receipt.Amendments = append(r.Receipt.Amendments, "the user let "+path+" be changed outside the scope")
	}
	if err := r.changes(ctx); err != nil {
		return nil, err
	}
	r.addOutcomes(ctx, background.Outcomes(s, t))
	if err := r.evidence(ctx); err != nil {
		return nil, err
	}
	if !cached {
		r.runChecks(ctx, check.AtReview)
	}
	r.endpoints()
	r.alerts()
	return r, nil
}

// ReceiptOf returns the receipt that a task was closed with, or else its present one.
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
	r.Items, r.Receipt.Open = append(r.Items, item), append(r.Receipt.Open, item.Text)
}

func (r *Review) hint(text string) { r.Receipt.Hints = append(r.Receipt.Hints, text) }

func (r *Review) changes(ctx context.Context) error {
	// Slow checks must leave time to compare the tree, or a fresh test result looks stale.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*2/3)
		defer cancel()
	}
	// The task's own session has the rules, whoever asks.
	rules, err := guard.For(r.session, r.Task)
	if err != nil {
		return err
	}
	inspector := driver.New(ctx, r.session, r.tree, r.Task)
	defer inspector.Close()
	var ops []session.Op
	// If time runs out, it should not be on the files that are known to have faults.
	faultyFirst := slices.SortedStableFunc(slices.Values(r.Task.Changes), func(a, b task.Change) int {
		return min(len(b.Findings), 1) - min(len(a.Findings), 1)
	})
	for _, change := range faultyFirst {
		now, _ := r.tree.Read(change.Path)
		if change.Undone() || now == change.Origin && now != worktree.Unknown {
			r.noteAbsence(change)
			continue
		}
		r.Receipt.ChangedFiles = append(r.Receipt.ChangedFiles, change.Path)
		r.limits(rules, change)
		if !change.Certain {
			r.Receipt.UnsureFiles = append(r.Receipt.UnsureFiles, change.Path)
		}
		if filekind.NeedsTests(change.Path) && !r.Task.Exempts(r.session, change) {
			r.changedCode, r.surelyCode = true, r.surelyCode || change.Certain
		}
		if r.cached {
			r.addFindings(inspector, change.Findings, change.Certain && change.Checked == now)
			continue
		}
		checked, err := track.Recheck(inspector, r.tree, change)
		if err != nil {
			r.hint(change.Path + ": " + err.Error())
		}
		if errors.Is(err, context.DeadlineExceeded) {
			r.session.Warn("there was no time to check every changed file; `chainguard status` checks them all")
		}
		if !reflect.DeepEqual(checked, change) && r.Task.State == task.Open {
			ops = append(ops, r.Task.Ref().Recheck(checked))
			// An edit of another file may have fixed a finding.
			_, _ = fixes.Witness{Session: r.session, Tree: r.tree}.Checked(ctx, change.Findings, checked.Findings)
		}
		r.addFindings(inspector, checked.Findings, change.Certain)
	}
	for _, paths := range [][]string{r.Receipt.ChangedFiles, r.Receipt.UnsureFiles, r.Receipt.OutOfScope} {
		slices.Sort(paths)
	}
	// Stored only to spare the next review work, so a read-only home is no failure.
	_ = r.session.Write(ops...)
	return nil
}

// noteAbsence keeps a change from vanishing when a checkout or the user took it out of the tree.
func (r *Review) noteAbsence(change task.Change) {
	if change.Undone() || !change.Certain {
		return
	}
	note := change.Path + " was changed by the task, but that change is not in the tree now"
	if index := slices.IndexFunc(change.Findings, func(f diagnostic.Finding) bool { return f.Certain }); index >= 0 {
		note += "; when last seen it had: " + change.Findings[index].String()
	}
	r.hint(note)
}

// addFindings weighs a file's faults. Those of an unsure change hold nothing up.
func (r *Review) addFindings(inspector *driver.Driver, findings []diagnostic.Finding, ours bool) {
	for _, finding := range findings {
		id := task.FindingID(finding)
		switch {
		case slices.ContainsFunc(r.Items, func(item Item) bool { return item.ID == id }):
		case inspector.Weigh(finding) != driver.Blocks:
			r.hint(finding.String())
		case ours:
			r.open(Item{Text: finding.String(), Remedy: "Fix it.", Urgency: EveryTurn,
				ID: id, Path: finding.Path, Class: driver.Class(finding)})
		default:
			r.hint(finding.String())
			r.doubt(finding.Path)
		}
	}
}

func (r *Review) doubt(path string) {
	if !slices.Contains(r.doubtful, path) {
		r.doubtful = append(r.doubtful, path)
	}
}

func protectedID(path string) string { return task.ItemID("protected\x00" + path) }

func (r *Review) limits(rules *guard.Rules, change task.Change) {
	outside := change.Outside && rules.Outside(r.tree, change.Path)
	if outside {
		r.Receipt.OutOfScope = append(r.Receipt.OutOfScope, change.Path)
	}
	settled := change.Path == project.ConfigPath && r.tree.Root == r.session.Project.Tree.Root && !r.session.Project.ConfigHeld()
	switch {
	case !change.Certain:
		if outside || change.Protected {
			r.doubt(change.Path)
		}
	case change.Protected && !settled:
		r.open(Item{Text: change.Path + " is protected and was changed without approval.", Urgency: EveryTurn,
			Remedy: "Undo the change, or waive it, which asks the user.", ID: protectedID(change.Path), Path: change.Path, Class: "protected"})
	case outside && (r.session.Project.Config.Scope.Outside != "warn" || rules.Undeclared(r.tree)):
		r.open(Item{Text: change.Path + " was changed outside the scope.", Urgency: EveryTurn,
			Remedy: "Undo the change. " + guard.HowToWiden(rules.Scope(r.tree), []string{change.Path}),
			ID:     task.OutsideID(change.Path), Path: change.Path, Class: "scope"})
	}
}

func (r *Review) evidence(ctx context.Context) error {
	assessor, err := evidence.Assess(ctx, r.session, r.Task)
	if err != nil {
		return err
	}
	r.tests(assessor.Tests())
	for _, criterion := range r.Task.Criteria {
		standing, remedy := task.Unmet, "If it is met, tick it with chainguard_check_criteria."
		if criterion.Check != "" {
			standing, remedy = assessor.Standing(criterion.Check), fmt.Sprintf("Only a passing run of `%s` on the present code proves it.", criterion.Check)
			if _, isRequest := endpoint.ParseCheck(criterion.Check); isRequest {
				remedy += " chainguard_run_checklist sends it."
			} else if r.session.Hookless {
				remedy += " chainguard_run_checklist runs it."
			}
		} else if r.Task.Entry(task.Claim, criterion.Text) != "" {
			standing = task.Claimed
		}
		r.Receipt.Criteria = append(r.Receipt.Criteria, task.CriterionStanding{Text: criterion.Text, Status: standing, Check: criterion.Check})
		if standing != task.Proven && standing != task.Claimed {
			r.open(Item{Text: fmt.Sprintf("Criterion %s: %s.", standing, criterion.Text), Remedy: remedy})
		}
	}
	return nil
}

func (r *Review) tests(state evidence.TestState) {
	r.Receipt.Tests, r.Receipt.TestsNote = state.Evidence, state.Note
	if !r.changedCode || !r.session.Project.Config.Tests.Required || state.Evidence == task.Passed {
		return
	}
	suite, found := evidence.FindFor(r.session, r.Task)
	// Without a known suite, nobody can say that a passing run was not all of it.
	if !found && (state.Evidence == task.NoEvidence || state.Evidence == task.Partial) {
		r.Receipt.TestsNote = cmp.Or(state.Note, "no test command was found")
		return
	}
	item := Item{Class: "tests", Remedy: "Run the whole suite."}
	if found {
		item.Remedy = suite.Advice(r.session, r.tree)
	}
	if state.Untested != "" {
		item.Remedy = "Run the tests of " + state.Untested + "'s language too."
	}
	switch state.Evidence {
	case task.Failed:
		item.Text, item.Remedy = "Tests failed", "Fix them and run them again."
	case task.Partial:
		item.Text = "Only some of the tests ran"
	case task.Stale:
		item.Text = "The test result is stale"
	default:
		item.Text = "No test run proves these changes"
	}
	if state.Note != "" {
		item.Text += " (" + state.Note + ")"
	}
	if item.Text += "."; r.surelyCode && (state.Evidence == task.NoEvidence || state.Evidence == task.Stale && !state.ByOthers) {
		item.Urgency = OnceATask
	}
	r.open(item)
}

func (r *Review) alerts() {
	for _, alert := range r.Task.Values(task.Alert) {
		r.open(Item{Text: "Alert: " + alert, Remedy: "When it is dealt with, call chainguard_clear_alerts."})
	}
}
