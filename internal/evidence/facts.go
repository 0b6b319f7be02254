package evidence

import (
	"slices"
	"strings"

	"chainguard/internal/evidence/claim"
	"chainguard/internal/lang/runner"
	"chainguard/internal/task"
)

// TestFacts is what a claim that tests pass is checked against, whether it comes from stored runs or from a transcript.
// The caller has made sure that the tests cannot have passed unseen.
type TestFacts struct {
	Evidence task.Evidence
	Note     string

	// Deciding is the result behind Evidence, if any, and Green holds the passing runs on the current code.
	Deciding *runner.Result
	Green    []runner.Result

	// Shortfall says how Green is less than the whole suite, if that is known.
	Shortfall string

	// InTask is set if the agent has worked on files, and Changed if some of them need tests.
	InTask, Changed bool

	// ChangedByOthers is set if stale evidence is not the agent's doing, and RanOtherTests if tests ran that do not reach its changes.
	ChangedByOthers, RanOtherTests bool

	// PassedEarlier, if set, reports whether another session saw the tests pass on this code.
	PassedEarlier func() bool
}

// Against returns the facts that contradict a claim. It returns "" if the claim is true, or if the runs cannot tell.
func (f TestFacts) Against(c claim.Claim) string {
	switch {
	case f.Evidence == task.Failed:
		if f.describesOtherTests(c) {
			return ""
		}
		return "the tests failed on this code (" + f.Note + ")"
	case len(f.Green) > 0:
		if c.Extent != claim.Whole {
			return ""
		}
		return f.Shortfall
	case c.Extent == claim.Some && c.Count == 0 && !f.Changed:
		return "" // with nothing changed, "that test passes" is a remark on the code
	case f.Evidence == task.Stale:
		if f.ChangedByOthers {
			return "" // the agent may not know
		}
		return "no test has run on this code (" + f.Note + ")"
	case f.Deciding != nil:
		return "no test has run (" + f.Note + ")"
	case f.RanOtherTests:
		return ""
	case f.InTask:
		return "no test has run since the code changed"
	case c.Past || (f.PassedEarlier != nil && f.PassedEarlier()):
		return "" // with nothing changed or run, it may report an earlier session or the user's own run
	}
	return "no test has run in this session"
}

// describesOtherTests reports whether a claim may be about tests that passed, although others failed.
func (f TestFacts) describesOtherTests(c claim.Claim) bool {
	if c.Extent == claim.Whole {
		return false
	}
	if slices.ContainsFunc(f.Green, func(r runner.Result) bool { return c.Extent == claim.Some || (c.Count > 0 && c.Count == r.Passed) }) {
		return true
	}
	// "`test_total` passes now" is true if the run names its failures and that test is not among them.
	namesOne := c.Extent == claim.Some && strings.Contains(strings.ToLower(c.Name), "test") && len(c.Name) > len("testsuite") &&
		!strings.Contains(c.Name, " ")
	failures := f.Deciding.Failures
	return namesOne && f.Deciding.Passed > 0 && len(failures) > 0 && !slices.ContainsFunc(failures, func(failure runner.Failure) bool {
		return strings.Contains(strings.ToLower(failure.Name+" "+failure.File), strings.ToLower(c.Name))
	})
}
