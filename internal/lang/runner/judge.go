package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/shell"
)

// Judge says what a call proves about the project's tests. It returns false if
// the call ran none of them.
func Judge(call Call) (Result, bool) {
	runs := newFinder(call.Root, call.Configured).find(call.Script)
	elsewhere := slices.ContainsFunc(runs, func(r run) bool { return r.outside })
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.outside })
	if len(runs) == 0 {
		return Result{}, false
	}
	j := judge{Call: call, lines: cleanLines(withoutSpacedRoot(call.Output, call.Root)), suite: suiteFor(runs, call.Root, call.Configured)}
	j.mixed = elsewhere || printsOtherSummary(call.Script)
	var results []Result
	var counted []run
	var parts []Part
	groups := byRunner(runs)
	for _, group := range groups {
		if total, ok := j.group(group, groups); ok {
			results = append(results, total.Result)
			parts = append(parts, j.parts(group, groups, total)...)
			counted = append(counted, group...)
		}
	}
	if len(results) == 0 {
		return Result{}, false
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

type judge struct {
	Call
	lines []string
	suite suite

	// mixed is set if a summary in the output may not be from the project's runs.
	mixed bool
}

// byRunner groups the runs whose summaries look the same.
func byRunner(runs []run) [][]run {
	var groups [][]run
	for _, r := range runs {
		i := slices.IndexFunc(groups, func(group []run) bool { return group[0].runnerName() == r.runnerName() })
		if i < 0 {
			groups = append(groups, []run{r})
		} else {
			groups[i] = append(groups[i], r)
		}
	}
	return groups
}

func (r run) runnerName() string {
	if r.runner == nil {
		return ""
	}
	return r.runner.name
}

// read returns the summary for a group, and the runner that printed it. An
// unknown runner may be any that no other group accounts for.
func (j judge) read(runs []run, groups [][]run) (summary, *runner) {
	own := runs[0].runner
	if j.mixed {
		return summary{}, own
	}
	if own != nil {
		s := own.parse(j.lines)
		s.openEnded = s.openEnded || slices.ContainsFunc(runs, func(r run) bool { return r.keepsGoing })
		if s.count > 0 || s.broken != "" || own.alsoPrintsAs == "" {
			return s, own
		}
	}
	var total summary
	printer := own
	for _, t := range runners() {
		accountedFor := slices.ContainsFunc(groups, func(group []run) bool { return group[0].runnerName() == t.name })
		if accountedFor || (own != nil && !listed(own.alsoPrintsAs, t.name)) {
			continue
		}
		if s := t.parse(j.lines); s.count > 0 {
			total.add(s)
			// Of several, keep one whose failures a filter could hide.
			if printer == nil || len(printer.failureSamples) == 0 {
				printer = t
			}
		}
	}
	return total, printer
}

// group judges the runs of one runner. It returns false for a script that only
// its name suggested, and that showed no sign of tests.
func (j judge) group(runs []run, groups [][]run) (Part, bool) {
	first := runs[0]
	s, printer := j.read(runs, groups)
	result := Part{Result: Result{Runner: first.label, Passed: s.passed, Failed: s.failed, Skipped: s.skipped, Failures: s.failures}}
	result.Tests = s.testOutcomes()
	if printer != nil {
		result.Runner = printer.name
		result.Languages = []string{printer.language.Name}
	}
	inSuite := slices.ContainsFunc(runs, j.suite.includes)
	guessed := first.runner == nil && s.count == 0 && !inSuite
	allLimited := !slices.ContainsFunc(runs, func(r run) bool { return len(r.allLimits()) == 0 || r.Dir == "" })
	if guessed && allLimited && j.startError(runs) == "" {
		return Part{}, false
	}
	result.Outcome, result.Reason = j.outcome(runs, s, printer)
	switch {
	case slices.ContainsFunc(runs, func(r run) bool { return r.Dir == "" }):
		result.Outcome = Unproven
		result.Reason = "the folder it ran in is not known"
	case result.Outcome != Passed:
	case guessed:
		result.Outcome = Unproven
		result.Reason = "it is not the project's test command and printed no known summary"
	case s.filtered != "" && !inSuite:
		result.Outcome = Partial
		result.Reason = s.filtered
		if len(first.limits)+len(first.operands) == 0 {
			result.Filters = []string{s.filtered}
		}
	case printer != nil:
		if file := focusedFile(first.Dir, printer, s); file != "" {
			result.Outcome = Partial
			result.Reason = "limited by .only in " + file
			result.Filters = []string{".only in " + file}
		}
	}
	if result.Outcome != Failed {
		result.Failures = nil
	}
	return result, true
}

func (j judge) outcome(runs []run, s summary, printer *runner) (Outcome, string) {
	proven := j.ExitKnown && j.Exit == 0 && !slices.ContainsFunc(runs, func(r run) bool { return !r.ProvenBySuccess })
	blamed := j.blames(runs)
	seen := clientVisibility(j.lines)
	for _, r := range runs {
		seen = max(seen, r.view.visibility(printer, len(j.lines)))
	}
	if !proven && !s.ran && s.failed == 0 {
		if problem := j.startError(runs); problem != "" {
			return CouldNotRun, problem
		}
	}
	// Where each package has its own summary, the tests may be in a part that was not seen.
	sawAllSummaries := printer != nil && (!printer.perPackage || (seen == whole && j.finished(runs) && (!blamed || s.failedAsEmpty)))
	printedNoSummary := s.count == 0 && seen == whole && len(j.lines) > 0 && !j.mixed
	switch {
	case s.failed > 0:
		return Failed, ""
	case s.broken != "":
		return Failed, s.broken
	case !slices.ContainsFunc(runs, func(r run) bool { return !r.runsNothing }):
		return Empty, "the test script runs nothing"
	case s.count > 0 && !s.ran && !s.incomplete && sawAllSummaries:
		if s.skipped > 0 {
			return Empty, "every test was skipped"
		}
		return Empty, "no test ran"
	case blamed:
		return j.byFailingStatus(runs[0])
	case proven && printedNoSummary && runs[0].runner != nil && runs[0].runner.passesWithoutTests:
		return Unproven, "it printed no summary, as when there is no test project"
	case proven:
		return Passed, ""
	}
	return j.bySummary(runs, s, printer, seen)
}

// blames reports whether the exit status is a failure of these runs.
func (j judge) blames(runs []run) bool {
	return j.ExitKnown && j.Exit != 0 && slices.ContainsFunc(runs, func(r run) bool { return r.OwnsFailure })
}

func (j judge) byFailingStatus(r run) (Outcome, string) {
	direct := r.runner != nil && !r.wrapped
	switch {
	case slices.Contains([]int{124, 129, 130, 137, 143}, j.Exit):
		return Unproven, "it was stopped before it finished"
	case direct && j.Exit == r.runner.usageStatus:
		return CouldNotRun, r.runner.name + " rejected its command line"
	case direct && j.Exit == r.runner.noTestsStatus:
		return Empty, "no test ran"
	}
	return Failed, fmt.Sprintf("it exited with status %d", j.Exit)
}

func (j judge) finished(runs []run) bool {
	return j.ExitKnown && !slices.ContainsFunc(runs, func(r run) bool { return r.Background })
}

// bySummary judges runs that show no failure, and about which the exit status says nothing.
func (j judge) bySummary(runs []run, s summary, printer *runner, seen visibility) (Outcome, string) {
	switch {
	case j.mixed:
		return Unproven, "the command also prints a summary from elsewhere"
	case !j.finished(runs) && (s.count == 0 || printer.perPackage || runs[0].runner == nil):
		return Unproven, "it was not seen to finish"
	case s.count < len(runs):
		return Unproven, "the exit status is not the runner's, and its summary is not in the output"
	case !s.ran || s.incomplete || s.hides(printer, seen) || (len(runs) > 1 && printer.perPackage && seen > failureLines):
		return Unproven, "the output was cut or filtered, which may hide failures"
	case runs[0].wrapped && slices.ContainsFunc(j.lines, isScriptFailure):
		return Failed, "the test script failed after its tests passed"
	}
	return Passed, ""
}

// hides reports whether a failure could be in the part of the output not seen.
func (s summary) hides(t *runner, seen visibility) bool {
	return len(t.failureSamples) > 0 && (seen == fragment || (seen == ending && s.openEnded))
}

func isScriptFailure(line string) bool {
	return (strings.HasPrefix(line, "make") && strings.Contains(line, ": *** ")) ||
		words.ContainsAny(line, "ELIFECYCLE", "npm error Lifecycle script",
			"error Command failed with exit code", " returned with error code ")
}

// startError returns the line which says that the runner could not start, if any.
func (j judge) startError(runs []run) string {
	marks := []string{
		"Missing script", "No rule to make target", "No targets specified", "could not determine executable", "npx canceled",
		`Command "test" not found`, `Command "test" is not defined`, "Couldn't find a script named", "Script not found",
		"Could not open input file", "Could not read package.json", "Failed to spawn:", "Command not found:", "can't open file",
		"Justfile does not contain recipe", "is not recognized as an internal", "] Error 127", ": No module named ",
	}
	if t := runs[0].runner; t != nil {
		marks = append(marks, t.startErrors...)
	}
	// A test's own output may say "not found" too, but then the status is not the shell's.
	byShell := !j.blames(runs) || j.Exit == 126 || j.Exit == 127
	for _, line := range j.lines {
		// Python's own "No module named" is a start error; a ModuleNotFoundError in a test is not.
		if (words.ContainsAny(line, marks...) && !strings.Contains(line, "Error: No module")) || (byShell && isShellStartError(line)) {
			return strings.TrimSpace(line)
		}
	}
	if j.blames(runs) && byShell {
		return "the command was not found or is not executable"
	}
	return ""
}

func isShellStartError(line string) bool {
	source, _, _ := strings.Cut(line, ":")
	return listed("sh bash zsh dash env timeout (eval)", shell.Program(source)) &&
		words.ContainsAny(line, "not found", "No such file or directory", "no such file or directory", "Permission denied")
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
		names = append(names, result.Runner)
	}
	total.Runner = strings.Join(names, ", ")
	return total
}
