package evidence

import (
	"slices"

	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// OldFailures says which of a red suite's failures were there before the task.
type OldFailures struct {
	// Names are the tests that fail now, and that were seen to fail on the code as it was before the task's changes.
	Names []string

	// Only is set if nothing else fails, and Complete if the whole suite ran as well.
	Only, Complete bool
}

// OldFailures needs a run that shows the failure on the earlier code. What the agent says about it never counts.
func (a *Assessor) OldFailures(state SuiteState) OldFailures {
	if len(state.Excused) > 0 {
		return OldFailures{Names: state.Excused}
	}
	if state.Evidence != task.Failed || a.task == nil || len(a.needingTests()) == 0 {
		return OldFailures{}
	}
	t := a.timeline()
	standing := a.standingFailures(&TestState{})
	old := OldFailures{Only: len(standing) < maxStandingFailures}
	ran := slices.Clone(state.passed)
	for _, f := range standing {
		if !f.concerns(a.layout, state.Suite) {
			continue
		}
		failed := f.failedTests()
		names := slices.DeleteFunc(slices.Clone(failed), func(name string) bool { return !t.failedBefore(f.attempt, name, state.Suite) })
		old.Only = old.Only && f.namesOnlyTests() && len(names) == len(failed)
		if f.fresh {
			old.Names = append(old.Names, names...)
		}
		if f.fresh && !f.stopsEarly() {
			ran = append(ran, f.Selection)
		}
	}
	slices.Sort(old.Names)
	old.Names = slices.Compact(old.Names)
	old.Only = old.Only && len(old.Names) > 0
	old.Complete = old.Only && a.layout.IsComplete(state.Suite, ran)
	return old
}

// failedBefore reports whether a test failed on the task's starting code. If it has passed since, the task broke it again.
func (t *timeline) failedBefore(failed attempt, name string, suite *suites.Suite) bool {
	for _, at := range t.all {
		if t.showsOld(at, failed.failure(name), suite) {
			return true
		}
		switch t.outcome(at, failed, name) {
		case runner.Passed:
			return false
		case runner.Failed:
			if t.ranOnOrigin(at.run, suite) || t.ranOnStashedOrigin(at.run, suite) {
				return true
			}
		}
	}
	return false
}

// newFailures names the tests that fail now, and that always passed on the task's starting code.
func (a *Assessor) newFailures(state TestState) (names []string) {
	if state.Evidence != task.Failed || a.task == nil || len(a.needingTests()) == 0 {
		return nil
	}
	for _, suite := range state.Suites {
		for _, test := range a.Regressions(suite) {
			names = append(names, test.Name)
		}
	}
	t := a.timeline()
	for _, f := range a.standingFailures(&TestState{}) {
		for _, name := range f.failedTests() {
			before := func(outcome runner.Outcome) bool {
				return slices.ContainsFunc(t.all, func(at attempt) bool {
					return t.outcome(at, f.attempt, name) == outcome &&
						(t.ranOnOrigin(at.run, f.suites[0]) || t.ranOnStashedOrigin(at.run, f.suites[0]))
				})
			}
			if f.fresh && !slices.Contains(names, name) && before(runner.Passed) && !before(runner.Failed) {
				names = append(names, name)
			}
		}
	}
	return names
}

// ranOnOrigin reports whether a run tested the suite's present code without any of the task's changes.
func (t *timeline) ranOnOrigin(run *Run, suite *suites.Suite) bool {
	// The task's own record settles most runs without a comparison. A stash may leave it unchanged, so only a difference counts.
	for _, change := range t.needingTests() {
		then, known := run.Versions[change.Path]
		if known && then != change.Origin && then != change.Latest && t.bears(change.Path, suite, suites.Possible) {
			return false
		}
	}
	state := t.stateAt(run)
	if state == nil || t.reinstalled(run, suite) {
		return false
	}
	origins := map[string]worktree.Version{}
	for _, change := range t.changes {
		origins[change.Path] = change.Origin
	}
	for file, then := range state {
		if origin, changed := origins[file]; (!changed || then != origin) && t.bears(file, suite, suites.Possible) {
			return false
		}
	}
	return !slices.ContainsFunc(t.needingTests(), func(change task.Change) bool {
		_, differs := state[change.Path]
		return !differs && t.bears(change.Path, suite, suites.Possible)
	})
}

// HasStandingFailure reports whether a test failed and has not passed since, even if the code has changed.
func (a *Assessor) HasStandingFailure() bool { return len(a.standingFailures(&TestState{})) > 0 }
