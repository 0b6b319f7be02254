package track

import (
	"context"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/check/checkers"
	"chainguard/internal/check/driver"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/project/filekind"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// waits reports whether a finding is held back until the next test run or the end of the turn. Agents
// write a call first and its import or definition next. One that asks through a tool is told everything.
func (r *recorder) waits(finding diagnostic.Finding) bool {
	return r.call != nil && finding.MayResolve()
}

// reportedClass marks a finding that the agent has been told about.
func reportedClass(finding diagnostic.Finding) string { return "finding " + task.FindingID(finding) }

// Waits reports whether a finding of a loaded task is still held back.
func Waits(t *task.Task, finding diagnostic.Finding) bool {
	return finding.MayResolve() && !t.WasAsked(reportedClass(finding))
}

// isMuted reports whether the agent has waived a finding, or keeps waiving its kind.
func isMuted(s *session.Session, t *task.Task, checker *driver.Driver, finding diagnostic.Finding) bool {
	return checker.Weigh(finding) == driver.Quiet || t.StoredEntry(s, task.Waiver, task.FindingID(finding)) != ""
}

// reportNew reports the findings that a change added to a file, except those that wait.
func (r *recorder) reportNew(ctx context.Context, checker *driver.Driver, before, after []diagnostic.Finding) (ops []session.Op) {
	isNew := func(finding diagnostic.Finding) bool {
		return !slices.ContainsFunc(before, func(old diagnostic.Finding) bool { return task.FindingID(old) == task.FindingID(finding) })
	}
	after = slices.DeleteFunc(slices.Clone(after), func(finding diagnostic.Finding) bool { return isNew(finding) && r.waits(finding) })
	r.report.AddEarlierFixes(r.session, r.tree, r.call, func(w fixes.Recorder) ([]string, error) { return w.Checked(ctx, before, after) })
	for _, finding := range after {
		if !driver.Has(before, finding) {
			ops = append(ops, history.Add(r.session, history.Found, finding.Position(), finding.Message))
		}
		if isNew(finding) && !isMuted(r.session, r.rules.Task(r.tree), checker, finding) {
			r.report.Findings = append(r.report.Findings, finding)
			ops = append(ops, r.ref().MarkAsked(reportedClass(finding)))
		}
	}
	return ops
}

// Unreported returns the findings of a loaded task that waited for a test run and still hold. If the run
// did not pass, it leaves out what the output already names, and names that a test uses before they exist.
func Unreported(ctx context.Context, s *session.Session, t *task.Task, passed bool, output string) (Report, error) {
	tree := s.Project.TreeAt(t.Worktree)
	limited, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	checker := driver.New(limited, s, tree, t).InMidTurn(false)
	defer checker.Close()
	skip := func(finding diagnostic.Finding) bool {
		expected := !passed && finding.MayResolve() && (filekind.IsTest(finding.Path) || mentions(output, finding.Name))
		return expected || t.WasAsked(reportedClass(finding)) || isMuted(s, t, checker, finding)
	}
	report := Report{authors: map[string]author{}}
	var ops []session.Op
	for _, change := range t.Changes {
		complete := change.Checked == change.Latest && !change.Depth.Partial
		nothingWaits := complete && len(slices.DeleteFunc(slices.Clone(change.Findings), skip)) == 0
		if !change.Certain || change.Undone() || nothingWaits || !checker.Concerns(change.Path) {
			continue
		}
		checked, err := Recheck(checker, tree, change)
		if limited.Err() != nil {
			break
		} else if err != nil {
			continue // the gate reports a check that fails
		}
		ops = append(ops, t.Ref().Recheck(checked))
		for _, finding := range checked.Findings {
			unconfirmed := checked.Depth.Partial && !finding.Certain
			if skip(finding) || unconfirmed || driver.Has(report.Findings, finding) {
				continue
			}
			report.Findings = append(report.Findings, finding)
			report.authors[finding.Path] = authorOf(Observation{Made: change.Made, Merged: change.Merged, Certain: true})
			ops = append(ops, t.Ref().MarkAsked(reportedClass(finding)), history.Add(s, history.Found, finding.Position(), finding.Message))
		}
	}
	report.AddEarlierFixes(s, tree, nil, func(w fixes.Recorder) ([]string, error) { return w.Checked(ctx, nil, report.Findings) })
	for _, finding := range ofCheckers(s, t, report.Findings) {
		if t.WasAsked(reportedClass(finding)) || isMuted(s, t, checker, finding) || (!passed && filekind.IsTest(finding.Path)) {
			continue
		}
		report.Findings = append(report.Findings, finding)
		ops = append(ops, t.Ref().MarkAsked(reportedClass(finding)))
	}
	return report, s.Write(ops...)
}

// ofCheckers returns what the project's checkers have found so far, beyond the task's stored findings and the given ones.
func ofCheckers(s *session.Session, t *task.Task, own []diagnostic.Finding) []diagnostic.Finding {
	if !checkers.HaveRun(s, t) {
		return nil
	}
	for _, change := range t.Changes {
		own = slices.Concat(own, change.Findings)
	}
	return checkers.Unsaid(checkers.Findings(checkers.Outcomes(s, t)), own)
}

// mentions reports whether text has the first word of a name, such as "warnings" of "warnings.warn".
func mentions(text, name string) bool {
	parts := strings.FieldsFunc(name, words.Separates)
	return len(parts) > 0 && slices.Contains(strings.FieldsFunc(text, words.Separates), parts[0])
}
