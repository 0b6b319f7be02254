package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"chainguard/internal/base/words"
	"chainguard/internal/check/checkers"
	"chainguard/internal/check/driver"
	"chainguard/internal/check/weaken"
	"chainguard/internal/enforce/changerules"
	"chainguard/internal/project"
	"chainguard/internal/project/branch"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/task/verification"
)

// BranchReceipt is the receipt of a verified branch, whoever wrote it. It needs no task and no stored state.
func BranchReceipt(ctx context.Context, s *session.Session, change *branch.Change, result verification.Result,
	commands changerules.Results, consent checkers.Consent) (*task.Receipt, error) {
	subjects, err := change.Subjects(ctx)
	if err != nil {
		return nil, err
	}
	tree := s.Project.Tree
	tree.ReadOnly = true
	snapshot, err := tree.Scan(ctx)
	if err != nil {
		return nil, err
	}
	_, uncommitted, _ := snapshot.Identity()
	survey, err := driver.Survey(ctx, s, nil, change, consent)
	if err == nil {
		err = changerules.AddToSurvey(ctx, s, change, commands, &survey)
	}
	if err != nil {
		return nil, err
	}
	survey.Errors = append(survey.Errors, survey.UncheckedRules...)
	receipt := &task.Receipt{
		Description: "Uncommitted changes", Modules: []string{}, Open: []string{}, ChangedFiles: append([]string{}, change.Paths...),
		Code:         &task.Code{Commit: change.Head, Base: change.Base, Uncommitted: uncommitted, Content: result.Content, RunAt: result.At},
		Verification: &task.Verified{Result: result}, Unchecked: slices.Concat(survey.Errors, survey.Unchecked),
		Gaps: survey.Gaps, Findings: survey.Findings, CheckErrors: survey.Errors, Checkers: survey.Checkers,
	}
	if len(subjects) > 0 {
		receipt.Description = subjects[0]
		receipt.AlsoRequested = subjects[1:]
	} else if len(change.Paths) == 0 {
		receipt.Description = "No changes since " + change.Ref
	}
	addSuites(receipt, result)
	receipt.Suppressions = survey.Suppressions
	receipt.TestChanges = survey.TestChanges
	for _, finding := range survey.Findings {
		switch {
		case finding.Check == weaken.Check.Name:
			receipt.Weakened = append(receipt.Weakened, task.Weakening{Kind: finding.Kind, Path: finding.Path, Text: finding.String()})
		case finding.Certain:
			receipt.Open = append(receipt.Open, finding.String())
		default:
			receipt.Hints = append(receipt.Hints, finding.String())
		}
	}
	receipt.Checks = fmt.Sprintf("%s checked, %s", words.Count(survey.Checked, "file"), words.Count(len(receipt.Open), "certain finding"))
	return receipt, nil
}

// addSuites states the tests as the verification alone shows them.
func addSuites(receipt *task.Receipt, result verification.Result) {
	evidenceOf := func(outcome verification.Outcome) task.Evidence {
		switch {
		case outcome == verification.Failed:
			return task.Failed
		case outcome != verification.Passed:
			return task.NoEvidence
		case result.Partial:
			return task.Partial
		}
		return task.Passed
	}
	receipt.Tests = evidenceOf(result.Outcome)
	receipt.OnlyOldFailures = result.Outcome == verification.Passed && len(result.OldFailures) > 0
	for _, suite := range result.Suites {
		note := "`" + suite.Command + "`: " + cmp.Or(suite.Summary(), string(suite.Outcome))
		if result.Partial {
			note += "; only the related tests"
		}
		own := slices.DeleteFunc(slices.Clone(result.TestFiles), func(file string) bool { return !project.IsWithin("/"+suite.Path, "/"+file) })
		if result.Partial && len(own) > 0 {
			note += ", in " + words.Some(own, 3, ", ")
		}
		receipt.Suites = append(receipt.Suites,
			task.SuiteResult{Path: suite.Path, Command: suite.Command, Result: evidenceOf(suite.Outcome), Note: note})
		if receipt.Tests == task.NoEvidence && suite.Outcome == verification.Passed {
			receipt.Tests = task.Partial
		}
	}
	switch len(receipt.Suites) {
	case 0:
		receipt.TestsNote = "no suite ran"
	case 1:
		receipt.TestsNote = receipt.Suites[0].Note
	}
}

// VerifiedReceipt is the receipt of an open task right after its verification. Its tests are those
// of that result alone, whatever other runs have shown.
func VerifiedReceipt(
	ctx context.Context, s *session.Session, t *task.Task, result verification.Result, consent checkers.Consent,
) (*task.Receipt, error) {
	review, err := reviewSettled(ctx, s, t, consent)
	if err != nil {
		return nil, err
	}
	receipt := review.Receipt
	stored := receipt.Verification
	receipt.Verification = &task.Verified{Result: result, OtherBase: stored.IsCurrent() && stored.OtherBase}
	receipt.Suites = nil
	receipt.OldFailures = nil
	if !receipt.Verification.OtherBase {
		receipt.OldFailures = task.TestLines(result.OldFailures)
	}
	addSuites(receipt, result)
	return receipt, nil
}
