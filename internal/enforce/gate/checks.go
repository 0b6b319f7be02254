package gate

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"chainguard/internal/check"
	"chainguard/internal/check/driver"
	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// runChecks runs one moment's checks of the whole change, and adds their outcomes to the review.
func (r *Review) runChecks(ctx context.Context, when check.When) {
	commands := evidence.Checks(r.Task)
	if configured := r.session.Project.Config.Tests.Command; configured != "" {
		commands = append(commands, configured)
	}
	for _, suite := range r.session.Project.Config.Tests.Suites {
		commands = append(commands, suite.Command)
	}
	r.addOutcomes(ctx, driver.CheckTask(ctx, r.session, r.Task, when, commands, evidence.FailedTests(r.session, r.Task)))
}

// addOutcomes gives each field of a [check.Report] its effect.
func (r *Review) addOutcomes(ctx context.Context, outcomes []driver.Outcome) {
	for _, outcome := range outcomes {
		if len(outcome.Findings) > 0 {
			checker := driver.New(ctx, r.session, r.tree, r.Task)
			r.addFindings(checker, outcome.Findings, task.Change{Certain: true, Made: true})
			checker.Close()
		}
		if outcome.Failure != "" {
			r.hint(outcome.Check.Title + " could not run: " + outcome.Failure)
		}
		for _, weakening := range outcome.Weakened {
			r.addWeakening(weakening)
		}
		r.Receipt.Suppressions = append(r.Receipt.Suppressions, outcome.Suppressions...)
		r.Receipt.TestChanges = append(r.Receipt.TestChanges, outcome.TestChanges...)
		r.Receipt.Impact = append(r.Receipt.Impact, outcome.Impact...)
		r.confirmImpact = r.confirmImpact || outcome.Confirm
	}
}

// addWeakening lists a weakening in the receipt. It never blocks, but without a reason the agent is asked for one.
func (r *Review) addWeakening(w check.Weakening) {
	id := task.ItemID(w.Key)
	reason := r.Task.Entry(task.Waiver, id)
	r.Receipt.Weakened = append(r.Receipt.Weakened, task.Weakening{ID: id, Kind: w.Kind, Path: w.Path, Text: w.Text, Reason: reason})
	if reason != "" {
		return
	}
	item := Item{Text: "Weakened proof: " + w.Text, Remedy: "If you did this, put it back or give the reason; the receipt shows it.",
		Urgency: OnceATask, ID: id, Path: w.Path, Class: driver.WeakeningClass(w)}
	if w.OnlyWithCode && !r.changedCode {
		item.Urgency = AtFinish
	}
	r.unexplained = append(r.unexplained, item)
}

// AfterTests reports what waited for a test run: missing names, and the weakened tests that the agent has not been
// asked about yet. Between two edits, a call may still lack its import, and a test may be halfway through a move.
func AfterTests(ctx context.Context, s *session.Session, run *evidence.Run, output string) (string, error) {
	if run == nil || run.Tests == nil {
		return "", nil
	}
	t, err := task.Current(s)
	if t == nil {
		return "", err
	}
	findings, findingsErr := track.Unreported(ctx, s, t, run.IsGreen(), output)
	weakened, weakenedErr := askAboutWeakened(ctx, s, t)
	return strings.TrimSpace(findings.Text() + "\n" + weakened), errors.Join(findingsErr, weakenedErr)
}

// maxTestBytesInMidTurn bounds the delay of a test run, since two versions of each file are parsed. More waits for the end of the turn.
const maxTestBytesInMidTurn = 48 << 10

// testBytes is the size of the task's changed files that may hold tests.
func testBytes(s *session.Session, t *task.Task) (size int64) {
	for _, path := range t.ChangedFiles() {
		if !filekind.IsTest(path) && !languages.Rust.Owns(path) {
			continue
		}
		if info, err := os.Stat(s.Project.TreeAt(t.Worktree).Abs(path)); err == nil {
			size += info.Size()
		}
	}
	return size
}

func askAboutWeakened(ctx context.Context, s *session.Session, t *task.Task) (string, error) {
	if s.Project.Config.ObserveOnly || testBytes(s, t) > maxTestBytesInMidTurn {
		return "", nil
	}
	r := &Review{Task: t, Receipt: &task.Receipt{}, session: s, tree: s.Project.TreeAt(t.Worktree)}
	r.runChecks(ctx, check.AtReview)
	unasked := slices.DeleteFunc(r.unexplained, func(item Item) bool { return t.WasAsked(item.Class) })
	if len(unasked) == 0 {
		return "", nil
	}
	var ops []session.Op
	for _, item := range unasked {
		ops = append(ops, t.Ref().MarkAsked(item.Class))
	}
	return "Chainguard: the checks prove less than before.\n" + Instructions(unasked), s.Write(ops...)
}
