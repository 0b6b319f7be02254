package evidence

import (
	"slices"
	"strings"

	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
)

// maxStandingFailures bounds the comparisons with old runs. One failure is enough to keep a task from passing.
const maxStandingFailures = 8

// A failure is a red run that no later run has answered.
type failure struct {
	attempt
	suites []*suites.Suite

	// fresh is set if it ran on the current code.
	fresh bool
}

func (f failure) concerns(layout *suites.Layout, suite *suites.Suite) bool {
	return slices.Contains(f.suites, suite) || layout.Touches(f.Selection, suite)
}

// standingFailures returns the failures that stand, those on the current code first, and adds their suites to the state.
func (a *Assessor) standingFailures(state *TestState) []failure {
	var fresh, stale []failure
	for i, at := range a.attempts {
		if at.Outcome != runner.Failed || len(fresh)+len(stale) == maxStandingFailures {
			continue
		}
		f := failure{attempt: at, suites: a.layout.Behind(at.Selection)}
		if !a.stands(&f, a.attempts[:i]) {
			continue
		}
		if !slices.ContainsFunc(state.Suites, func(s SuiteState) bool { return f.concerns(a.layout, s.Suite) }) {
			if a.layout.InOtherRepository(f.suites[0]) {
				continue // such as a clone that the agent made to study
			}
			state.of(f.suites[0])
		}
		if f.fresh {
			fresh = append(fresh, f)
		} else {
			stale = append(stale, f)
		}
	}
	return append(fresh, stale...)
}

// stands reports whether none of the later runs has answered a failure, and sets its freshness.
func (a *Assessor) stands(f *failure, later []attempt) bool {
	isFresh := func(run *Run) bool {
		return !slices.ContainsFunc(f.suites, func(suite *suites.Suite) bool { return !a.isFresh(run, suite) })
	}
	f.fresh = isFresh(f.run)
	for _, at := range slices.Backward(later) {
		// A pass on other code, which has since been undone, says nothing about this code.
		if at.decided() && a.reruns(at, f.attempt) && (!f.fresh || isFresh(at.run)) {
			return false
		}
	}
	return f.fresh || (a.layout.Exists(f.Selection) && !a.wasSuiteRunSince(*f, later))
}

// wasSuiteRunSince settles the failure of a script on earlier code. Nobody can tell which tests
// a script ran, so a later pass of its whole suite has to do.
func (a *Assessor) wasSuiteRunSince(f failure, later []attempt) bool {
	var passed []suites.Selection
	for _, at := range later {
		if at.Outcome == runner.Passed {
			passed = append(passed, at.Selection)
		}
	}
	return f.Opaque && !f.Whole() &&
		!slices.ContainsFunc(f.suites, func(suite *suites.Suite) bool { return !a.layout.IsComplete(suite, passed) })
}

// reruns reports whether a later run included what failed: the same selection or a wider one, or else each failed test.
func (a *Assessor) reruns(later, failed attempt) bool {
	// A script that failed without a failing test may have stopped at another step, such as a type check, which the bare runner skips.
	if failed.Failed+len(failed.Failures) == 0 && !runner.MentionedIn(failed.command()) && runner.MentionedIn(later.command()) {
		return false
	}
	if a.layout.Includes(later.Selection, failed.Selection) {
		return true
	}
	if !failed.NamesAllFailures() || len(failed.Failures) == 0 || failed.Shared {
		return false
	}
	if later.Runner != failed.Runner {
		return false
	}
	for name, outcome := range failed.Tests {
		if outcome == runner.Failed && !a.ranTest(later, failed, name) {
			return false
		}
	}
	return true
}

// ranTest reports whether a later run passed one test that had failed.
func (a *Assessor) ranTest(later, failed attempt, name string) bool {
	index := slices.IndexFunc(failed.Failures, func(f runner.Failure) bool { return f.Name == name })
	place := failed.Selection
	place.Filters = later.Filters
	place.Program = later.Program
	if index >= 0 {
		if file := a.layout.Locate(failed.Selection, failed.Failures[index].File); file != "" {
			place.Paths = []string{file}
		}
	}
	if !a.layout.Includes(later.Selection, place) {
		return false
	}
	if outcome, named := later.Tests[name]; named {
		return outcome == runner.Passed
	}
	return later.Outcome == runner.Passed && later.Program == failed.Program &&
		!slices.ContainsFunc(later.Filters, func(filter string) bool {
			return !slices.Contains(failed.Filters, filter) && !selects(filter, name)
		})
}

// selects reports whether a filter, such as "-run TestTotal" or "test_cart.py::test_total", plainly asks for a test by its name.
func selects(filter, name string) bool {
	option, value, isOption := strings.Cut(strings.Replace(filter, "=", " ", 1), " ")
	if !isOption || !strings.HasPrefix(option, "-") {
		value = filter
	} else if !slices.Contains(strings.Fields("run k t g grep filter test-name-pattern testNamePattern"), strings.TrimLeft(option, "-")) {
		return false
	}
	return slices.ContainsFunc(strings.Split(value, "|"), func(choice string) bool {
		choice = strings.Trim(choice, "^$()")
		return choice != "" && strings.Contains(name, choice)
	})
}
