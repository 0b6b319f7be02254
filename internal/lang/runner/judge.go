package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Judge says what a call proves about the project's tests. It returns false if
// the call ran none of them.
func Judge(call Call) (Result, bool) {
	runs := newFinder(call.Root, call.Configured).find(call.Script)
	for i, r := range runs {
		runs[i].outside = r.outside || inRemovedCheckout(call.Script, r)
	}
	if !slices.ContainsFunc(runs, func(r run) bool { return !r.outside }) {
		return Result{}, false
	}
	j := judge{Call: call, output: call.read()}
	groups := slices.DeleteFunc(j.groups(runs), func(g *group) bool { return !j.isTestRun(g) })
	if len(groups) == 0 {
		return Result{}, false
	}
	j.shareFindings(groups)
	var counted []run
	for _, g := range groups {
		counted = append(counted, g.runs...)
	}
	if !call.IgnoreSuite {
		j.suite = suiteFor(counted, call.Root, call.Configured)
	}
	var results []Result
	var parts []Part
	for _, g := range groups {
		total := j.group(g)
		results = append(results, total.Result)
		parts = append(parts, j.parts(g, total)...)
	}
	result := merge(results)
	if result.Outcome == Passed {
		if reason := j.suite.leftOut(counted); reason != "" {
			result.Outcome = Partial
			result.Reason = reason
		}
	}
	result.Reason = clip(result.Reason)
	result.Failures = tidy(result.Failures, call.Root)
	result.Parts = parts
	return result, true
}

const reasonFailureLine = "its output shows a failure"

type judge struct {
	Call
	output output
	suite  suite
}

// isTestRun drops runs outside the project, and commands that might have run tests but showed none.
func (j judge) isTestRun(g *group) bool {
	first := g.runs[0]
	return !first.outside && (!first.tentative || (g.summary.count > 0 && (g.printer != nil || first.namedForTests)))
}

// shareFindings applies what one runner's output says about the others in the same script.
func (j judge) shareFindings(groups []*group) {
	for _, g := range groups {
		for _, other := range groups {
			for i := range other.runs {
				r := &other.runs[i]
				if g == other {
					break
				}
				if g.summary.isRed() && r.step == g.runs[0].step {
					r.OwnsFailure = false
				}
				// In `jest && mocha`, mocha's summary shows that jest succeeded.
				r.succeeded = r.succeeded || (g.summary.count > 0 && g.printer != nil && slices.Contains(g.runs[0].after, r.id))
			}
		}
	}
}

// group judges the runs whose output cannot be told apart.
func (j judge) group(g *group) Part {
	first, s := g.runs[0], g.summary
	part := Part{Tests: s.testOutcomes()}
	part.Result = Result{Runner: first.label, Passed: s.passed, Failed: s.failed, Skipped: s.skipped, Failures: s.failures}
	if g.printer != nil {
		part.Runner = g.printer.name
		part.Languages = []string{g.printer.language.Name}
	}
	part.Cached = part.Runner == "go test" &&
		slices.ContainsFunc(g.lines, func(line string) bool { return strings.Contains(line, "(cached)") })
	part.Outcome, part.Reason = j.outcome(g)
	doubt := ""
	for _, r := range g.runs {
		doubt = cmp.Or(doubt, r.doubt)
	}
	if part.Outcome == Passed && doubt == "" {
		doubt = j.outdatedBuild(first)
	}
	switch {
	case doubt != "":
		part.Outcome = Unproven
		part.Reason = doubt
	case part.Outcome == Passed:
		j.findHiddenFilter(g, &part)
	}
	if part.Outcome != Failed {
		part.Failures = nil
	}
	return part
}

// findHiddenFilter makes a pass partial if the output or the tests' source shows that tests were left out.
func (j judge) findHiddenFilter(g *group, part *Part) {
	first := g.runs[0]
	inSuite := slices.ContainsFunc(g.runs, j.suite.includes)
	switch {
	case g.summary.filtered != "" && !inSuite:
		part.Outcome = Partial
		part.Reason = g.summary.filtered
		if len(first.limits)+len(first.operands) == 0 {
			part.Filters = []string{g.summary.filtered}
		}
	case g.printer != nil:
		if file := focusedFile(first.Dir, g.printer, g.summary); file != "" {
			part.Outcome = Partial
			part.Reason = "limited by .only in " + file
			part.Filters = []string{".only in " + file}
		}
	case first.runner == nil && g.summary.count == 0 && !inSuite && len(j.suite.runs) > 0 && len(first.allLimits()) == 0:
		part.Outcome = Partial
		part.Reason = "it printed no known summary, and the project's test command is " + j.suite.command
	}
}

func (j judge) outcome(g *group) (Outcome, string) {
	s, first := g.summary, g.runs[0]
	proven := !slices.ContainsFunc(g.runs, func(r run) bool { return !j.succeeded(r) })
	failure := j.failureStatus(g)
	if !proven && !s.ran && s.failed == 0 {
		if problem := startError(g, failure); problem != "" {
			return CouldNotRun, problem
		}
	}
	printedNoSummary := s.count == 0 && g.seen == whole && len(g.lines) > 0 && !g.mixed
	switch {
	case s.failed > 0:
		return Failed, ""
	case s.broken != "":
		return Failed, s.broken
	case !slices.ContainsFunc(g.runs, func(r run) bool { return !r.runsNothing }):
		return Empty, "the test script runs nothing"
	case (j.ranNoTest(g, failure) && s.skipped > 0) || (proven && printedNoSummary && g.showsOnlySkips()):
		return Empty, "every test was skipped"
	case j.ranNoTest(g, failure):
		return Empty, "no test ran"
	case failure != 0 && !s.onlyChoresFailed:
		return byFailingStatus(first, failure)
	case proven && printedNoSummary && first.runner != nil && first.runner.passesWithoutTests:
		return Unproven, reasonNoTestProject
	case proven && first.runner == nil && s.count == 0 && g.showsFailure(): // a script may lose its tests' exit status
		return Failed, reasonFailureLine
	case proven:
		return Passed, ""
	}
	outcome, reason := j.bySummary(g)
	if outcome == Unproven && g.showsFailure() {
		return Failed, reasonFailureLine
	}
	return outcome, reason
}

func (j judge) ranNoTest(g *group, failure int) bool {
	s := g.summary
	if s.count == 0 || s.ran || s.incomplete {
		return false
	}
	// Where each package has its own summary, the tests may be in a part that was not seen.
	inOnePiece := s.final || s.concluded || s.failedAsEmpty || (g.printer != nil && !g.printer.perPackage && !g.runs[0].several)
	return inOnePiece || (g.seen == whole && j.finished(g) && failure == 0)
}

func byFailingStatus(r run, status int) (Outcome, string) {
	direct := r.runner != nil && !r.wrapped
	switch {
	case wasStopped(status):
		return Unproven, reasonStopped
	case direct && status == r.runner.usageStatus:
		return CouldNotRun, r.runner.name + " rejected its command line"
	case direct && status == r.runner.noTestsStatus:
		return Empty, "no test ran"
	case status == someFailure:
		return Failed, "it did not succeed"
	}
	return Failed, fmt.Sprintf("it exited with status %d", status)
}

// wasStopped recognises the exit statuses of a timeout and of the usual signals.
func wasStopped(status int) bool { return slices.Contains([]int{124, 129, 130, 137, 141, 143}, status) }

func (j judge) finished(g *group) bool {
	return j.ExitKnown && !wasStopped(j.Exit) && !slices.ContainsFunc(g.runs, func(r run) bool {
		return r.Background || j.outlasted(r.TimeLimit) || j.outlasted(j.Script.Steps[r.step].TimeLimit)
	})
}

// bySummary judges runs that show no failure, and about which the exit status says nothing.
func (j judge) bySummary(g *group) (Outcome, string) {
	s, first := g.summary, g.runs[0]
	inPieces := !s.concluded && (first.runner == nil || (!s.final && first.runner.perPackage))
	switch {
	case g.mixed:
		return Unproven, reasonMixed
	case !j.finished(g) && (s.count == 0 || inPieces):
		return Unproven, reasonUnfinished
	case first.wrapped && first.OwnsFailure && !s.onlyChoresFailed && slices.ContainsFunc(g.lines, isScriptFailure):
		return Failed, "the test script failed"
	case s.ran && g.mayHideLowCoverage():
		return Unproven, reasonCoverage
	case len(g.runs) == 1 && g.seen == failureLines && len(s.passes) > 0 && first.runner != nil && len(first.runner.failureSamples) > 0:
		return Passed, "" // the filter kept the names of tests, and would have kept any failure
	case s.count < len(g.runs):
		return Unproven, reasonNoSummary
	case s.incomplete || g.mayHideFailure() || (!s.ran && !g.testsRanEarlier()):
		return Unproven, reasonCut
	case first.runner == nil && !s.concluded && endsWithFailure(g.lines):
		return Unproven, reasonNoSummary
	}
	return Passed, ""
}

// mayHideFailure reports whether a failure could be in the part of the output that was not seen.
func (g *group) mayHideFailure() bool {
	s, first := g.summary, g.runs[0]
	reportsApart := g.printer != nil && len(g.printer.failureSamples) > 0
	switch {
	case g.seen == whole:
		return false
	case g.edited:
		return true
	case s.concluded || (s.final && first.runner != nil):
		return g.seen == fragment && first.runner == nil
	case g.seen == failureLines:
		return first.runner == nil && !reportsApart // one run's summary may pass a filter that drops another's
	case g.seen == fragment:
		return reportsApart || first.runner == nil
	case first.several || (s.openEnded && !s.final && (reportsApart || g.printer == nil)):
		return true
	}
	// Each run shows its own ending only if it has a pipe of its own.
	sharesPipe := slices.ContainsFunc(g.runs[1:], func(r run) bool { return r.step == first.step })
	return reportsApart && g.printer.perPackage && (sharesPipe || (len(g.runs) > 1 && g.cutByClient))
}

// testsRanEarlier reports whether an ending that shows only packages without tests, such as
// cargo's doc tests, belongs to a run that was bound to find tests further up.
func (g *group) testsRanEarlier() bool {
	first := g.runs[0]
	if first.runner == nil || !first.runner.perPackage || g.seen != ending || g.summary.skipped > 0 || g.summary.filtered != "" {
		return false
	}
	byName := slices.ContainsFunc(first.limits, func(limit string) bool { return !startsWith("-p ", "--package ")(limit) })
	language := first.runner.language
	return len(g.runs) == 1 && !byName && len(first.operands) == 0 && (hasTestFile(first.Dir, language, nil) ||
		(len(language.Tests.Inline) > 0 && hasSourceWith(first.Dir, strings.Join(language.Extensions, " "), language.Tests.Inline...)))
}

// merge adds up results. The worst outcome wins, except that a runner
// without tests does not undo another's pass.
func merge(results []Result) Result {
	order := []Outcome{Empty, Passed, Partial, Unproven, CouldNotRun, Failed}
	total := Result{Outcome: Empty}
	var names []string
	for _, result := range results {
		if result.Outcome == total.Outcome {
			total.Reason = cmp.Or(total.Reason, result.Reason)
		} else if slices.Index(order, result.Outcome) > slices.Index(order, total.Outcome) {
			total.Outcome = result.Outcome
			total.Reason = result.Reason
		}
		total.Passed += result.Passed
		total.Failed += result.Failed
		total.Skipped += result.Skipped
		total.Failures = append(total.Failures, result.Failures...)
		if !slices.Contains(names, result.Runner) {
			names = append(names, result.Runner)
		}
	}
	total.Runner = strings.Join(names, ", ")
	return total
}
