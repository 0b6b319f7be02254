package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

// Judge says what a call proves about the project's tests. It returns false if
// the call ran none of them.
func Judge(call Call) (Result, bool) {
	runs := newFinder(call.Root, call.Configured).find(call.Script)
	elsewhere := slices.ContainsFunc(runs, func(r run) bool { return r.foreign })
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.foreign })
	if len(runs) == 0 {
		return Result{}, false
	}
	j := judge{Call: call, lines: cleanLines(withoutSpacedRoot(call.Output, call.Root)), suite: suiteFor(runs, call.Root, call.Configured)}
	j.mixed = elsewhere || imitates(call.Script)
	var results []Result
	var counted []run
	groups := byTool(runs)
	for _, group := range groups {
		if result, ok := j.group(group, groups); ok {
			results = append(results, result)
			counted = append(counted, group...)
		}
	}
	if len(results) == 0 {
		return Result{}, false
	}
	result := merge(results)
	if result.Outcome == Passed {
		if reason := j.suite.leftOut(counted); reason != "" {
			result.Outcome, result.Reason = Partial, reason
		}
	}
	result.Reason = clip(result.Reason)
	result.Failures = tidy(result.Failures, call.Root)
	return result, true
}

type judge struct {
	Call
	lines []string
	suite suite

	// mixed is set if a summary in the output may not be from the project's runs.
	mixed bool
}

// byTool groups the runs whose summaries cannot be told apart.
func byTool(runs []run) [][]run {
	var groups [][]run
	for _, r := range runs {
		i := slices.IndexFunc(groups, func(group []run) bool { return group[0].toolName() == r.toolName() })
		if i < 0 {
			groups = append(groups, []run{r})
		} else {
			groups[i] = append(groups[i], r)
		}
	}
	return groups
}

func (r run) toolName() string {
	if r.tool == nil {
		return ""
	}
	return r.tool.name
}

// read returns the summary for a group, and the runner that printed it. An
// unknown runner may be any that no other group accounts for.
func (j judge) read(first run, groups [][]run) (summary, *tool) {
	if j.mixed {
		return summary{}, first.tool
	}
	if first.tool != nil {
		if s := first.tool.parse(j.lines); s.count > 0 || s.broken != "" || first.tool.extensions != ".php" {
			return s, first.tool
		}
	}
	var total summary
	printer := first.tool
	for _, t := range tools() {
		// Pest and artisan print in PHPUnit's format when they are asked to.
		if first.tool != nil && t.extensions != ".php" || slices.ContainsFunc(groups, func(g []run) bool { return g[0].toolName() == t.name }) {
			continue
		}
		if s := t.parse(j.lines); s.count > 0 {
			total.add(s)
			printer = t
		}
	}
	return total, printer
}

// group judges the runs of one runner. It returns false for a script that only
// its name suggested, and that showed no sign of tests.
func (j judge) group(runs []run, groups [][]run) (Result, bool) {
	first := runs[0]
	s, printer := j.read(first, groups)
	result := Result{Runner: first.label, Passed: s.passed, Failed: s.failed, Skipped: s.skipped, Failures: s.failures}
	if printer != nil {
		result.Runner = printer.name
	}
	own := slices.ContainsFunc(runs, j.suite.includes)
	guessed := first.tool == nil && s.count == 0 && !own
	if guessed && !slices.ContainsFunc(runs, func(r run) bool { return len(r.limits) == 0 || r.Dir == "" }) && j.refusal(runs) == "" {
		return Result{}, false
	}
	result.Outcome, result.Reason = j.outcome(runs, s, printer)
	switch {
	case slices.ContainsFunc(runs, func(r run) bool { return r.Dir == "" }):
		result.Outcome, result.Reason = Unproven, "the folder it ran in is not known"
	case result.Outcome != Passed:
	case guessed:
		result.Outcome, result.Reason = Unproven, "it is not the project's test command and printed no known summary"
	case s.filtered != "" && !own:
		result.Outcome, result.Reason = Partial, s.filtered
	case printer != nil && printer.extensions == scriptExtensions:
		if file := focusedFile(first.Dir, printer, s); file != "" {
			result.Outcome, result.Reason = Partial, "limited by .only in "+file
		}
	}
	if result.Outcome != Failed {
		result.Failures = nil
	}
	return result, true
}

func (j judge) outcome(runs []run, s summary, printer *tool) (Outcome, string) {
	proven := j.ExitKnown && j.Exit == 0 && !slices.ContainsFunc(runs, func(r run) bool { return !r.ProvenBySuccess })
	blamed := j.blames(runs)
	seen := clientSight(j.lines)
	for _, r := range runs {
		seen = max(seen, r.view.sight(printer, len(j.lines)))
	}
	if !proven && !s.ran && s.failed == 0 {
		if refusal := j.refusal(runs); refusal != "" {
			return CouldNotRun, refusal
		}
	}
	switch {
	case s.failed > 0:
		return Failed, ""
	case s.broken != "":
		return Failed, s.broken
	case !slices.ContainsFunc(runs, func(r run) bool { return !r.hollow }):
		return Empty, "the test script runs nothing"
	case s.count > 0 && !s.ran && !s.incomplete && (!printer.perPackage || seen == whole && j.finished(runs) && (!blamed || s.refusedEmpty)):
		if s.skipped > 0 {
			return Empty, "every test was skipped"
		}
		return Empty, "no test ran"
	case blamed:
		return j.byFailingStatus(runs[0])
	case proven && s.count == 0 && runs[0].toolName() == "dotnet test" && seen == whole && len(j.lines) > 0 && !j.mixed:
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
	pytest := r.toolName() == "pytest" && !r.wrapped
	switch {
	case slices.Contains([]int{124, 129, 130, 137, 143}, j.Exit):
		return Unproven, "it was stopped before it finished"
	case pytest && j.Exit == 4:
		return CouldNotRun, "pytest refused its command line"
	case pytest && j.Exit == 5:
		return Empty, "no test ran"
	}
	return Failed, fmt.Sprintf("it exited with status %d", j.Exit)
}

func (j judge) finished(runs []run) bool {
	return j.ExitKnown && !slices.ContainsFunc(runs, func(r run) bool { return r.Background })
}

// bySummary judges runs without a failure in sight, for which the exit status does not speak.
func (j judge) bySummary(runs []run, s summary, printer *tool, seen sight) (Outcome, string) {
	switch {
	case j.mixed:
		return Unproven, "the command also prints a summary from elsewhere"
	case !j.finished(runs) && (s.count == 0 || printer.perPackage || runs[0].tool == nil):
		return Unproven, "it was not seen to finish"
	case s.count < len(runs):
		return Unproven, "the exit status is not the runner's, and its summary is not in the output"
	case !s.ran || s.incomplete || s.hides(printer, seen) || len(runs) > 1 && printer.perPackage && seen > alarms:
		return Unproven, "the output was cut or filtered, which may hide failures"
	case runs[0].wrapped && slices.ContainsFunc(j.lines, isScriptFailure):
		return Failed, "the test script failed after its tests passed"
	}
	return Passed, ""
}

// hides reports whether a failure could be in the part of the output not seen.
func (s summary) hides(t *tool, seen sight) bool {
	return len(t.alarms) > 0 && (seen == fragment || seen == ending && s.openEnded)
}

func isScriptFailure(line string) bool {
	return strings.HasPrefix(line, "make") && strings.Contains(line, ": *** ") ||
		words.ContainsAny(line, "ELIFECYCLE", "npm error Lifecycle script", "error Command failed with exit code", " returned with error code ")
}

// refusal returns the line which says that the runner could not start, if any.
func (j judge) refusal(runs []run) string {
	marks := []string{
		"Missing script", "No rule to make target", "No targets specified", "could not determine executable", "npx canceled",
		`Command "test" not found`, `Command "test" is not defined`, "Couldn't find a script named", "Script not found",
		"Could not open input file", "Could not read package.json", "Failed to spawn:", "Command not found:", "can't open file",
		"Justfile does not contain recipe", "is not recognized as an internal", "] Error 127", ": No module named pytest",
	}
	if t := runs[0].tool; t != nil {
		marks = append(marks, t.refusals...)
	}
	// A test's own output may say "not found" too, but then the status is not the shell's.
	byShell := !j.blames(runs) || j.Exit == 126 || j.Exit == 127
	for _, line := range j.lines {
		if words.ContainsAny(line, marks...) && !strings.Contains(line, "Error: No module") || byShell && isShellRefusal(line) {
			return strings.TrimSpace(line)
		}
	}
	if j.blames(runs) && byShell {
		return "the command was not found or is not executable"
	}
	return ""
}

func isShellRefusal(line string) bool {
	speaker, _, _ := strings.Cut(line, ":")
	return listed("sh bash zsh dash env timeout (eval)", program(speaker)) &&
		words.ContainsAny(line, "not found", "No such file or directory", "no such file or directory", "Permission denied")
}

// merge adds up results. The gravest outcome stands, except that a runner
// without tests does not undo another's pass.
func merge(results []Result) Result {
	order := []Outcome{Empty, Passed, Partial, Unproven, CouldNotRun, Failed}
	total := Result{Outcome: Empty}
	var runners []string
	for _, result := range results {
		if result.Outcome == total.Outcome {
			total.Reason = cmp.Or(total.Reason, result.Reason)
		} else if slices.Index(order, result.Outcome) > slices.Index(order, total.Outcome) {
			total.Outcome, total.Reason = result.Outcome, result.Reason
		}
		total.Passed += result.Passed
		total.Failed += result.Failed
		total.Skipped += result.Skipped
		total.Failures = append(total.Failures, result.Failures...)
		runners = append(runners, result.Runner)
	}
	total.Runner = strings.Join(runners, ", ")
	return total
}
