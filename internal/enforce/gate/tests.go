package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// testsClass is the class of the items that ask for a test run or a fix.
const testsClass = "tests"

// tests puts the state of the tests in the receipt, and opens an item for each suite that lacks evidence.
func (r *Review) tests() {
	state := r.Tests
	r.Receipt.Tests = state.Evidence
	r.Receipt.TestsNote = state.Note
	r.Receipt.Code = r.assessor.Code(state)
	for _, suite := range state.Suites {
		r.Receipt.Suites = append(r.Receipt.Suites,
			task.SuiteResult{Path: suite.Suite.Dir, Command: r.assessor.Command(suite.Suite), Result: suite.Evidence, Note: suite.Note})
	}
	r.Receipt.Verification = r.assessor.Verified()
	if verified := r.Receipt.Verification; verified.IsCurrent() && verified.OtherBase && r.Receipt.Code != nil {
		r.Receipt.Code.Base = verified.Base
	}
	r.Receipt.Linters = r.assessor.Linters()
	r.Receipt.NarrowRun = narrowRun(state)
	r.Receipt.TurnedGreen = r.assessor.TurnedGreen()
	if !r.changedCode || !r.session.Project.Config.Tests.Required {
		return
	}
	r.Receipt.Untested = state.Untested
	if len(state.Suites) == 0 || (state.Suites[0].Suite.Command.Text == "" && state.Evidence == task.NoEvidence) {
		r.Receipt.TestsNote = cmp.Or(state.Note, "no test command was found")
	}
	r.Receipt.OnlyOldFailures = state.Evidence == task.Failed ||
		slices.ContainsFunc(state.Suites, func(suite evidence.SuiteState) bool { return len(suite.Excused) > 0 })
	for _, suite := range state.Suites {
		r.regressions = append(r.regressions, r.assessor.Regressions(suite)...)
		old := r.assessor.OldFailures(suite)
		r.Receipt.OldFailures = append(r.Receipt.OldFailures, old.Names...)
		r.Receipt.OnlyOldFailures = r.Receipt.OnlyOldFailures && (old.Only || suite.Evidence != task.Failed)
		if old.Complete {
			continue
		} else if old.Only {
			suite.Evidence = task.Partial
			suite.Note = "those that fail also failed before, but the run was narrow or stopped at the first failure"
		}
		// Without a known command, a passing run may well have been the whole suite.
		mustRun := len(suite.Files) > 0 && (suite.Suite.Command.Text != "" || suite.Evidence == task.Stale)
		if suite.Evidence == task.Failed || (mustRun && suite.Evidence != task.Passed) {
			r.openTests(suite)
		}
	}
}

// narrowRun names what ran, if every suite has passed either in full or in a run that was narrowed to the change.
func narrowRun(state evidence.TestState) string {
	var runs []string
	for _, suite := range state.Suites {
		if suite.Narrow != "" {
			runs = append(runs, suite.Narrow)
		} else if suite.Evidence != task.Passed {
			return ""
		}
	}
	return words.Some(slices.Compact(runs), 2, ", ")
}

func (r *Review) openTests(suite evidence.SuiteState) {
	item := Item{Class: testsClass, Remedy: r.assessor.Advice(suite), routine: suite.Narrow != ""}
	if suite.Due && r.Task.HasUnsettled(suite.Files) {
		item.Urgency = OnceAPrompt
	}
	item.Text = map[task.Evidence]string{
		task.Failed:     "Tests failed",
		task.Partial:    "Only some of the tests ran",
		task.Stale:      "The test result is stale",
		task.NoEvidence: "No test run proves these changes",
	}[suite.Evidence]
	if len(r.Tests.Suites) > 1 || suite.Suite.Dir != "." {
		item.Text = suite.Suite.Name() + ": " + item.Text
	}
	if suite.Note != "" {
		item.Text += " (" + suite.Note + ")"
	}
	item.Text += "."
	// One command may run several suites, and is asked for once.
	sameRun := func(other Item) bool {
		return other.Class == item.Class && strings.HasPrefix(other.Remedy, item.Remedy) && other.Urgency >= item.Urgency
	}
	if suite.Evidence != task.Failed && slices.ContainsFunc(r.Items, sameRun) {
		return
	}
	if !slices.ContainsFunc(r.Items, func(other Item) bool { return other.Class == testsClass }) {
		item.Remedy += r.assessor.VerifyAdvice(suite)
	}
	r.open(item)
}

// Superseded says how the present checkout differs from the code that a closed task's receipt speaks of, or returns "".
func Superseded(ctx context.Context, s *session.Session, t *task.Task, receipt *task.Receipt) (string, error) {
	if receipt.Tests == task.NoEvidence {
		return "", nil
	} else if t.Worktree != s.Project.Tree.Root {
		return "the tests ran in another worktree, " + t.Worktree, nil
	} else if t.State == task.Open {
		return "", nil
	}
	if err := t.Load(s); err != nil {
		return "", err
	}
	assessor, err := evidence.Assess(ctx, s, t)
	if err != nil {
		return "", err
	}
	changed, known := assessor.ChangedSinceClosing()
	if !known {
		return "this checkout can no longer be compared with the code that was tested", nil
	} else if len(changed) > 0 {
		return words.Line(words.Some(changed, 3, ", "), 300) + " changed after the tests ran", nil
	}
	return "", nil
}
