package runner

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/words"
)

// isFailureLine reports whether a line, on its own, says that a test failed or did not compile, in any runner's format.
// Passing tests often log errors, so a plain "error:" or "failed" is not enough.
func isFailureLine(line string) bool {
	text := strings.TrimSpace(line)
	if number, rest, ok := strings.Cut(text, ":"); ok && isNumber(number) { // grep -n
		line = rest
		text = strings.TrimSpace(rest)
	}
	switch {
	case startsWith("--- FAIL: ", "FAIL ", "FAIL\t", "FAIL: ", "FAILED ", "FAILED: ", "[FAIL]", "(fail) ", "✕ ", "✖ ", "✘ ", "× ",
		"error[E",
		"AssertionError", "AssertionFailedError", "rspec ./", "Failure/Error: ", "panic: ", "assertion `left", "assertion failed")(text):
		return !words.ContainsAny(text, " problem", "Some errors were emitted") // linters' totals
	case strings.HasPrefix(text, "not ok "):
		return !strings.Contains(text, "# TODO")
	case strings.HasPrefix(line, "E   "), strings.HasSuffix(text, " FAILED"), strings.HasSuffix(text, " [FAIL]"):
		return true
	case strings.HasPrefix(text, "thread '"):
		return strings.Contains(text, " panicked at ")
	case strings.HasPrefix(text, "Failed "):
		return strings.HasSuffix(text, "s]")
	}
	return (strings.Contains(text, "::") && words.ContainsAny(text, " FAILED ", " ERROR ")) ||
		(strings.HasPrefix(text, "● ") && strings.Contains(text, " › "))
}

// endsWithFailure reports whether a script speaks of a failure, in its own words, after the last count of tests.
func endsWithFailure(lines []string) bool {
	const maxLines = 6
	for _, line := range slices.Backward(lines[max(0, len(lines)-maxLines):]) {
		line = strings.ToLower(line)
		before := numbersBefore(line)
		after := numbersAfter(line)
		for _, word := range []string{"pass", "passed", "passing", "fail", "failed", "failures", "tests"} {
			_, isBefore := before[word]
			if _, isAfter := after[word]; (isBefore || isAfter) && before.sum("fail", "failed", "failures") == 0 {
				return false
			}
		}
		if strings.Contains(line, "fail") && !strings.Contains(line, "no fail") && !startsWith("ok ", "? ", "--- pass")(line) {
			return true
		}
	}
	return false
}

// parseAnyRunner reads results that belong to no one runner: those of output filters, and
// totals in the usual words. A pass in the usual words counts only if the runner is unknown.
func parseAnyRunner(lines []string, unknown bool) summary {
	var s summary
	for i, line := range lines {
		switch text := strings.TrimSpace(line); {
		case isPAO(text):
			s.addPAO(gjson.Parse(text))
		case words.ContainsAny(text, "No tests to run", "No tests found", "No tests collected", "no tests found", "No tests were found"):
			s.record(0, 0, 0)
		case strings.HasSuffix(text, "[100%]") && onlySkips(lines[:i+1]):
			s.record(0, 0, strings.Count(text, "s"))
		default:
			s.addTotal(text, unknown)
		}
	}
	return s
}

// onlySkips reports whether the progress lines of `pytest -qq`, which prints no summary, show nothing but skipped tests.
func onlySkips(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool {
		marks, _, _ := strings.Cut(line, " ")
		return strings.HasSuffix(line, "%]") && strings.Trim(marks, "sx") != ""
	})
}

// isPAO recognises the one line of JSON with which PAO replaces the output of PHP's runners.
func isPAO(line string) bool {
	return strings.HasPrefix(line, `{"`) && strings.Contains(line, `"result":`) && strings.Contains(line, `"tests":`) &&
		strings.Contains(line, `"duration_ms":`)
}

func (s *summary) addPAO(report gjson.Result) {
	number := func(name string) int { return max(0, int(report.Get(name).Int())) }
	s.record(number("passed"), number("failed")+number("errors"), number("skipped"))
	for _, failure := range slices.Concat(report.Get("failures").Array(), report.Get("error_details").Array()) {
		s.failures = append(s.failures,
			Failure{failure.Get("test").Str, failure.Get("file").Str, int(failure.Get("line").Int()), failure.Get("message").Str})
	}
	if report.Get("result").Str != "passed" && s.failed == 0 && s.ran {
		s.broken = "the test run failed"
	}
}

// addTotal reads a line made of counts, such as "12 tests, 0 failures", "Results: 3 passed, 1 failed" or "PASS (3) FAIL (1)".
func (s *summary) addTotal(line string, mayPass bool) {
	const maxLength, maxOtherWords = 120, 2
	const passWords, failWords = "passed pass passing succeeded", "failed fail failing failure failures"
	const totalWords, skipWords = "test tests examples specs runs total", "skipped skip skips pending ignored excluded"
	if len(line) > maxLength || !strings.ContainsAny(line, "0123456789") || !words.ContainsAny(line, "ail", "AIL") {
		return
	}
	line = strings.Trim(line, "=-*✓✅❌. ")
	counts := numbersBefore(line)
	if after := numbersAfter(line); isNumber(strings.TrimRight(line[strings.LastIndexAny(line, " (:=")+1:], ")")) {
		counts = after
	}
	other := 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if !listed(passWords+" "+failWords+" "+totalWords+" "+skipWords+" in s ms of out assertions errors results summary", word) {
			other++
		}
	}
	has := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(word string) bool { _, ok := counts[word]; return ok })
	}
	sum := func(list string) int { return counts.sum(strings.Fields(list)...) }
	failed, skipped := sum(failWords+" errors"), sum(skipWords)
	if other > maxOtherWords || !has(failWords) || !has(passWords+" "+totalWords) || (failed == 0 && !mayPass) {
		return
	}
	passed := sum(passWords)
	if !has(passWords) {
		passed = max(0, sum(totalWords)-failed-skipped)
	}
	s.record(passed, failed, skipped)
	// It may be the total of one file among many.
	s.openEnded = s.openEnded || !startsWith("total", "result", "summary", "test summary", "test results")(strings.ToLower(line))
}

// parseTaskRunners reads the verdict with which turbo, Nx, pnpm and tox sum up all the tasks that they ran.
func parseTaskRunners(lines []string) summary {
	var s summary
	verdict := func(ran bool) { s = summary{count: 1, ran: ran, broken: s.broken} }
	for i, line := range lines {
		switch text := strings.Join(strings.Fields(line), " "); {
		case strings.HasPrefix(text, "Tasks: ") && strings.HasSuffix(text, " total"):
			counts := numbersBefore(text)
			verdict(counts["total"] > 0)
			if counts["successful"] < counts["total"] {
				s.broken = "a task failed"
			}
		case strings.HasPrefix(text, "NX Successfully ran target") &&
			slices.ContainsFunc(strings.Fields(strings.ReplaceAll(text, ",", "")), isTestName):
			verdict(true)
		case startsWith("NX Running target", "NX Ran target")(text) && (strings.HasSuffix(text, " failed") ||
			strings.Contains(text, " Ran ")):
			verdict(true)
			s.broken = "a task failed"
		case startsWith("NX No tasks were run", "No projects matched the filters", "None of the selected packages has a")(text):
			verdict(false)
		case startsWith("congratulations :)", "evaluation failed :(")(text):
			s = parseToxTable(lines[:i], text[0] == 'c')
		}
	}
	return s
}

// parseToxTable reads the lines at the end, such as "  py312: OK (1.2 seconds)".
func parseToxTable(lines []string, succeeded bool) summary {
	s := summary{count: 1, ran: succeeded, incomplete: !succeeded}
	for _, line := range slices.Backward(lines) {
		name, result, _ := strings.Cut(strings.TrimPrefix(line, "  "), ": ")
		if !strings.HasPrefix(line, "  ") || !startsWith("OK", "FAIL", "SKIP", "IGNORED")(result) {
			s.incomplete = false // the whole table was seen
			break
		}
		switch {
		case isChore(name):
			s.onlyChoresFailed = s.onlyChoresFailed || strings.HasPrefix(result, "FAIL")
		case strings.Contains(result, "FAIL"):
			s.broken = "the environment " + name + " failed"
		case strings.HasPrefix(result, "OK"):
			s.ran = true
		}
	}
	s.onlyChoresFailed = s.onlyChoresFailed && s.ran && !s.incomplete
	s.incomplete = s.incomplete || (!succeeded && !s.onlyChoresFailed)
	return s
}

// conclude adds a task runner's verdict to the summaries of its tasks.
func (s *summary) conclude(verdict summary) {
	if verdict.count == 0 {
		return
	}
	s.concluded = true
	s.onlyChoresFailed = verdict.onlyChoresFailed
	s.incomplete = verdict.incomplete
	s.ran = s.ran || (verdict.ran && s.skipped == 0)
	s.count = max(s.count, 1)
	if s.broken == "" && s.failed == 0 {
		s.broken = verdict.broken
	}
}
