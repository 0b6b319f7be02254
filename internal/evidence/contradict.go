package evidence

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence/claim"
	"chainguard/internal/lang/runner"
	"chainguard/internal/task"
	"chainguard/internal/task/note"
)

// Against returns the facts that contradict a claim. It returns "" if the claim is true, or if the runs cannot tell.
func (a *Assessor) Against(c claim.Claim, state TestState) string {
	switch c.Subject {
	case claim.Tests:
		return cmp.Or(a.againstTests(c, state), a.againstExcused(c, state))
	case claim.OldFailures:
		if names := a.newFailures(state); len(names) > 0 {
			return "what fails now passed before this task's changes (" + words.Some(names, 3, ", ") + ")"
		}
		return ""
	case claim.Checks:
		// "All green" speaks of whatever was run, so only a failure contradicts it.
		if facts := a.againstExcused(c, state); facts != "" {
			return facts
		}
		if state.Evidence == task.Failed {
			if facts := a.againstTests(c, state); facts != "" {
				return facts
			}
		}
	}
	return a.againstTool(c)
}

func (a *Assessor) againstTests(c claim.Claim, state TestState) string {
	var known time.Time
	if state.Run != nil {
		known = state.Run.At
	}
	if state.Evidence != task.Failed {
		known = slices.MaxFunc([]time.Time{known, a.lastEdit()}, time.Time.Compare)
	}
	if state.Evidence == task.Passed || a.unreadSince(known, state) {
		return ""
	}
	facts := TestFacts{Evidence: state.Evidence, Note: state.Note, Shortfall: shortfallOf(state), Changed: len(a.needingTests()) > 0,
		Green: resultsOf(a.freshPasses(state)), InTask: a.task != nil, PassedEarlier: a.passedInOtherSession}
	if state.Run != nil {
		facts.Deciding = state.Run.Tests
	}
	if state.Evidence == task.Failed {
		facts.Note = state.Suites[0].Note
	}
	if a.task != nil {
		facts.ChangedByOthers = !slices.ContainsFunc(state.Suites, func(s SuiteState) bool { return s.Due })
		facts.RanOtherTests = slices.ContainsFunc(a.attempts, attempt.decided)
	}
	return facts.Against(c)
}

func resultsOf(attempts []attempt) (results []runner.Result) {
	for _, at := range attempts {
		results = append(results, at.Result)
	}
	return results
}

// againstExcused checks "all tests pass" beside old failures. They block nothing, but they do not pass either.
func (a *Assessor) againstExcused(c claim.Claim, state TestState) string {
	for _, suite := range state.Suites {
		namesOne := slices.ContainsFunc(suite.Excused, func(name string) bool { return strings.EqualFold(name, c.Name) })
		if len(suite.Excused) == 0 || (c.Extent == claim.Some && !namesOne) ||
			a.unreadSince(slices.MaxFunc([]time.Time{suite.Run.At, a.lastEdit()}, time.Time.Compare), state) {
			continue
		}
		green := slices.DeleteFunc(a.freshPasses(state), attempt.isExcused)
		if namesOne || !(TestFacts{Green: resultsOf(green), Deciding: suite.Run.Tests}).describesOtherTests(c) {
			return "some tests fail, as they did before this task (" + words.Line(words.Some(suite.Excused, 3, ", "), 300) + ")"
		}
	}
	return ""
}

// unreadSince reports whether the tests of the worst suite may have passed unseen after a moment.
func (a *Assessor) unreadSince(moment time.Time, state TestState) bool {
	return note.UnreadRun.Get(a.session).After(moment) || slices.ContainsFunc(a.attempts, func(at attempt) bool {
		mayReach := at.Opaque || at.Dir == "" || len(state.Suites) == 0 || a.layout.Touches(at.Selection, state.Suites[0].Suite)
		mayHavePassed := at.Outcome == runner.Unproven && !at.isDoubtedCache()
		return mayReach && mayHavePassed && at.run.Tests.Outcome != runner.Failed && !at.run.At.Before(moment)
	})
}

// passedInOtherSession reports whether the worktree's latest run was green and on this code, as after /clear or a fork.
func (a *Assessor) passedInOtherSession() bool {
	all := a.timeline().all
	return len(all) > 0 && all[0].Outcome == runner.Passed && len(a.changedSince(all[0].run)) == 0
}

// shortfallOf says how the runs fall short of the whole suite, or returns "".
func shortfallOf(state TestState) string {
	// Without a known command, a passing run may well have been the whole suite.
	isShort := func(s SuiteState) bool {
		return s.Evidence != task.Passed && s.Suite.Command.Text != "" && (s.remedy == "" || s.remedy == uncachedRemedy)
	}
	if !slices.ContainsFunc(state.Suites, isShort) {
		return ""
	}
	return "only some of the tests ran on this code (" + state.Note + ")"
}

// lastEdit is when the task last changed code.
func (a *Assessor) lastEdit() (last time.Time) {
	for _, change := range a.needingTests() {
		if change.Certain && change.At.After(last) {
			last = change.At
		}
	}
	return last
}

// freshPasses returns the green runs on the current code of any suite.
func (a *Assessor) freshPasses(state TestState) []attempt {
	var green []attempt
	for _, at := range a.attempts[:min(len(a.attempts), 2*maxStandingFailures)] {
		isFresh := func(s SuiteState) bool { return a.layout.Touches(at.Selection, s.Suite) && a.isFresh(at.run, s.Suite) }
		if at.Outcome == runner.Passed && (slices.ContainsFunc(state.Suites, isFresh) || len(a.changedSince(at.run)) == 0) {
			green = append(green, at)
		}
	}
	return green
}

func (a *Assessor) againstTool(c claim.Claim) string {
	for _, latest := range a.latestTools() {
		facts := latest.against(c)
		if facts == "" || latest.replaced {
			continue
		}
		// A linter may read any file, so even a change to prose may have been the fix.
		if differences, _ := a.compare(latest.run); len(differences) == 0 && a.isCurrent(latest.run) {
			return facts
		}
	}
	return ""
}
