package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// TestState is what the test runs say about a task.
type TestState struct {
	// Evidence is that of the worst suite. It is never passed while changed code is untested.
	Evidence task.Evidence
	Note     string

	// Run is the run that decided, if any.
	Run *Run

	// Suites holds the suites of the changed files, and any other suite whose failure stands.
	// If there are none, it holds those of the latest run.
	Suites []SuiteState

	// Untested is the changed source that no suite reaches. It is empty in a project that has no tests at all.
	Untested []string
}

// A SuiteState is what the test runs say about one suite.
type SuiteState struct {
	Suite    *suites.Suite
	Evidence task.Evidence
	Note     string

	// Run is the run that decided, if any.
	Run *Run

	// Files are the task's changed files that the suite reaches.
	Files []string

	// Due is set if the task changed the suite's code and none of its tests have run since.
	Due bool

	// Narrow is what a passing run was limited to, if it was narrowed to the tests of the change.
	Narrow string

	// Awaited is set while a run of it goes on in the background.
	Awaited bool

	// Excused names the tests that failed in a run that counts as green, because they also failed before the task.
	Excused []string

	// remedy replaces the advice to run the suite, where that would not help.
	remedy string

	// ran is set if any of its tests ran on the current code, and passed holds the runs that were green.
	ran    bool
	passed []suites.Selection
}

// An attempt is one start of a runner. The assessor keeps them newest first.
type attempt struct {
	runner.Part
	run *Run
}

func (at attempt) decided() bool { return at.Outcome == runner.Passed || at.Outcome == runner.Failed }

func (at attempt) describe() string {
	return fmt.Sprintf("`%s`: %s", words.Clip(at.command(), 100), summarise(at.Result))
}

// shortfall says why a green run is less than its suite.
func (at attempt) shortfall(suite *suites.Suite) string {
	if limits := slices.Concat(at.Paths, at.Filters); len(limits) > 0 {
		return "limited to " + words.Line(strings.Join(limits, ", "), 150)
	} else if suite.Command.Text == "" || (at.Dir != suite.Dir && at.Dir != suite.Command.From) {
		return "limited to what it finds from the folder " + at.Dir
	}
	return "the project's test command, " + suite.Command.Text + ", runs more"
}

// Tests says what the runs prove about each suite, and about the task as a whole.
func (a *Assessor) Tests() TestState {
	var state TestState
	var untested []string
	for _, change := range a.needingTests() {
		for _, suite := range a.layout.Of(change.Path) {
			entry := state.of(suite)
			entry.Files = append(entry.Files, change.Path)
		}
		if a.layout.IsUntested(change.Path) && a.version(change.Path) != worktree.Absent {
			untested = append(untested, change.Path)
		}
	}
	failures := a.standingFailures(&state)
	if len(state.Suites) == 0 && len(a.attempts) > 0 {
		latest := a.attempts[max(0, slices.IndexFunc(a.attempts, attempt.decided))]
		for _, suite := range a.layout.Behind(latest.Selection) {
			state.of(suite)
		}
	}
	for i := range state.Suites {
		a.weigh(&state.Suites[i], failures)
	}
	for i := range state.Suites {
		state.Suites[i].Due = state.Suites[i].Due && a.hasUnrunChange(&state, state.Suites[i])
		a.noteAwaited(&state.Suites[i])
	}
	if len(untested) > 0 && (len(state.Suites) > 0 || a.layout.MayHaveTests(untested)) {
		slices.Sort(untested)
		state.Untested = untested
	}
	state.sumUp()
	return state
}

// of returns the entry for a suite, which it adds if necessary.
func (state *TestState) of(suite *suites.Suite) *SuiteState {
	index := slices.IndexFunc(state.Suites, func(s SuiteState) bool { return s.Suite == suite })
	if index < 0 {
		index = len(state.Suites)
		state.Suites = append(state.Suites, SuiteState{Suite: suite})
	}
	return &state.Suites[index]
}

// hasUnrunChange reports whether the agent changed a file of the suite for which no suite at all has run since.
func (a *Assessor) hasUnrunChange(state *TestState, suite SuiteState) bool {
	return slices.ContainsFunc(a.changes, func(change task.Change) bool {
		return change.Certain && slices.Contains(suite.Files, change.Path) &&
			!slices.ContainsFunc(a.layout.Of(change.Path), func(owner *suites.Suite) bool { return state.of(owner).ran })
	})
}

// weigh fills in the state of one suite.
func (a *Assessor) weigh(state *SuiteState, failures []failure) {
	suite := state.Suite
	touching := slices.DeleteFunc(slices.Clone(a.attempts), func(at attempt) bool {
		return !a.layout.Touches(at.Selection, suite) && (at.Dir != "" || at.decided()) // a run in an unknown folder explains itself
	})
	green, complete := a.freshRuns(state)
	standing := slices.IndexFunc(failures, func(f failure) bool { return f.concerns(a.layout, suite) })
	decided := slices.IndexFunc(touching, attempt.decided)
	switch {
	case standing >= 0 && failures[standing].fresh:
		state.set(task.Failed, failures[standing].attempt)
	case standing >= 0 && len(green) > 0:
		state.set(task.Partial, failures[standing].attempt)
		state.Note = "what failed has not run again: " + state.Note
		state.remedy = "Run the tests that failed."
	case complete:
		state.set(task.Passed, green[0])
		a.checkInstalled(state)
	case len(green) > 0:
		green[0].Reason = cmp.Or(green[0].Reason, green[0].shortfall(suite))
		state.set(task.Partial, green[0])
		state.Narrow = a.narrowedTo(state.Files, green)
	case decided >= 0:
		a.markStale(state, touching[decided].run)
	case standing >= 0:
		a.markStale(state, failures[standing].run)
	case len(touching) > 0:
		state.set(task.NoEvidence, touching[0])
		state.Due = true
	default:
		state.Evidence = task.NoEvidence
		state.Due = true
	}
	state.Due = state.Due && !state.ran
	if !complete && standing < 0 && len(touching) > 0 && touching[0].isDoubtedCache() {
		state.Note = touching[0].describe()
		state.remedy = uncachedRemedy
	}
	if i := slices.IndexFunc(green, attempt.isExcused); i >= 0 && state.Evidence != task.Failed {
		state.Excused = slices.Sorted(maps.Keys(green[i].Tests))
	}
}

func (state *SuiteState) set(evidence task.Evidence, at attempt) {
	state.Evidence = evidence
	state.Run = at.run
	state.Note = at.describe()
}

// freshRuns returns the green runs on the suite's current code, and whether they add up to all of it.
func (a *Assessor) freshRuns(state *SuiteState) (green []attempt, complete bool) {
	stale := map[*Run]bool{}
	for _, at := range a.attempts {
		touches := a.layout.Touches(at.Selection, state.Suite)
		// A runner without tests is no gap in a command that passed.
		if at.Outcome == runner.Empty && at.run.IsGreen() && state.Suite.Needs(at.Selection) && a.isFresh(at.run, state.Suite) {
			state.passed = append(state.passed, at.Selection)
		}
		if !at.decided() || (!touches && !state.Suite.Needs(at.Selection)) || len(stale) == maxStaleRuns {
			continue
		} else if !a.isFresh(at.run, state.Suite) {
			stale[at.run] = true
			continue
		}
		state.ran = state.ran || touches
		if at.Outcome == runner.Failed {
			continue
		} else if touches {
			green = append(green, at)
		}
		if state.passed = append(state.passed, at.Selection); len(green) > 0 && a.layout.IsComplete(state.Suite, state.passed) {
			return green[len(green)-1:], true
		}
	}
	return green, len(green) > 0 && a.layout.IsComplete(state.Suite, state.passed)
}

func (a *Assessor) markStale(state *SuiteState, run *Run) {
	changed := a.bearingOn(state.Suite, a.changedSince(run), suites.Possible)
	if a.reinstalled(run, state.Suite) {
		changed = append(changed, "the installed packages")
		state.Due = slices.ContainsFunc(state.Files, isManifest)
	}
	disturbed := len(a.bearingOn(state.Suite, run.Disturbed, suites.Possible)) > 0
	when := "since"
	if disturbed {
		when = "during"
	}
	command := words.Clip(run.Command, 100)
	state.Evidence = task.Stale
	state.Run = run
	state.Note = fmt.Sprintf("%s changed %s `%s`", cmp.Or(words.Some(changed, 3, ", "), "code that it also ran"), when, command)
	if slices.Contains(changed, incomparable) {
		state.Note = fmt.Sprintf("the files could not be compared with those that `%s` tested", command)
	}
	byTask := a.bearingOn(state.Suite, slices.Concat(run.Disturbed, a.changedByTask(run)), suites.Direct)
	state.Due = state.Due || slices.ContainsFunc(byTask, func(file string) bool { return !a.wasScratch(file) })
}

// wasScratch reports whether the task made a file and deleted it again. That seldom matters enough to interrupt for.
func (a *Assessor) wasScratch(file string) bool {
	return slices.ContainsFunc(a.changes, func(c task.Change) bool { return c.Path == file && c.Undone() && c.Origin == worktree.Absent })
}

// sumUp derives the task's evidence from its suites.
func (state *TestState) sumUp() {
	worstFirst := []task.Evidence{task.Failed, task.Stale, task.Partial, task.NoEvidence, task.Passed}
	slices.SortStableFunc(state.Suites, func(a, b SuiteState) int {
		return cmp.Or(slices.Index(worstFirst, a.Evidence)-slices.Index(worstFirst, b.Evidence), strings.Compare(a.Suite.Dir, b.Suite.Dir))
	})
	state.Evidence = task.NoEvidence
	if len(state.Suites) == 0 {
		return
	}
	worst := state.Suites[0]
	best := state.Suites[len(state.Suites)-1]
	state.Evidence = worst.Evidence
	state.Run = cmp.Or(worst.Run, best.Run)
	state.Note = worst.Note
	if best.Evidence == task.Passed && (worst.Evidence == task.NoEvidence || (worst.Evidence == task.Passed && len(state.Untested) > 0)) {
		state.Evidence = task.Partial
	}
	if len(state.Suites) > 1 {
		var notes []string
		for _, suite := range state.Suites {
			notes = append(notes, suite.Suite.Name()+": "+cmp.Or(suite.Note, "not run"))
		}
		state.Note = words.Some(notes, 4, "; ")
	}
	if state.Run != nil && state.Run.Unscanned != "" && state.Evidence == task.Passed {
		state.Note += "; only the task's own files were compared, because " + state.Run.Unscanned
	}
}
