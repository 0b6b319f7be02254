package runner

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

func pytest() *tool {
	return &tool{
		name: "pytest",
		valued: "-p -n -o -W -r --tb --maxfail --durations --rootdir --basetemp --cov --cov-report --cov-config --cov-fail-under --junitxml --junit-xml " +
			"--timeout --color --capture --log-level --log-cli-level --import-mode --dist --numprocesses --ds --html --override-ini --confcutdir",
		selectors:  "-k -m --deselect --ignore --ignore-glob --splits --shard-id --test-group",
		switches:   "--lf --last-failed --sw --stepwise --stepwise-skip --testmon --picked",
		inert:      "--collect-only --collectonly --co --fixtures --fixtures-per-test --markers --setup-only --setup-plan --cache-show -V",
		configs:    "-c",
		extensions: ".py",
		pathsOnly:  true,
		adjust: func(r *run, args []argument) []argument {
			// An empty expression lifts a filter that the configuration sets.
			args = slices.DeleteFunc(args, func(a argument) bool { return listed("-k -m", a.option) && a.value == "" })
			return append(splitArguments(optionsFromEnv(r.Env, "PYTEST_ADDOPTS"), "-k -m"), args...)
		},
		parse:    parsePytest,
		refusals: []string{"error: unrecognized arguments", "ERROR: file or directory not found", "ERROR: not found:", "ERROR: usage:", "ERROR: Wrong expression"},
	}
}

func parsePytest(lines []string) summary {
	var s summary
	for _, line := range lines {
		switch text := strings.Trim(line, "= "); {
		case isPytestSummary(text):
			counts := numbersBefore(text)
			s.record(counts.sum("passed", "xpassed"), counts.sum("failed", "error", "errors"), counts.sum("skipped", "xfailed"))
			if counts["deselected"] > 0 {
				s.filtered = "tests were deselected"
			}
		case strings.HasPrefix(line, "FAILED ") && !strings.HasPrefix(line, "FAILED ("), strings.HasPrefix(line, "ERROR ") && strings.Contains(line, ".py"):
			s.failPytest(lines, line)
		case strings.HasPrefix(line, "FAIL Required test coverage"):
			s.broken = "coverage is below the threshold"
		case strings.HasPrefix(line, "ImportError while loading conftest"):
			s.broken = "conftest.py does not load"
		case strings.HasPrefix(line, "!!!") && words.ContainsAny(line, "KeyboardInterrupt", "_pytest.outcomes.Exit"):
			s.incomplete = true
		}
	}
	return s
}

// isPytestSummary accepts "1 failed, 2 passed in 0.12s" and "no tests ran in 0.01s".
func isPytestSummary(text string) bool {
	counts, duration, ok := strings.Cut(text, " in ")
	if !ok || duration == "" || !isNumber(duration[:1]) || !strings.Contains(duration, "s") {
		return false
	}
	if counts == "no tests ran" {
		return true
	}
	for part := range strings.SplitSeq(counts, ", ") {
		if number, _, _ := strings.Cut(part, " "); !isNumber(number) {
			return false
		}
	}
	return numbersBefore(counts).sum("passed", "failed", "skipped", "deselected", "xfailed", "xpassed", "error", "errors", "warning", "warnings") > 0
}

// failPytest reads a line of the short summary, and the report that belongs to it.
func (s *summary) failPytest(lines []string, line string) {
	if len(s.failures) >= maxFailures {
		return
	}
	_, rest, _ := strings.Cut(line, " ")
	name, message, _ := strings.Cut(rest, " - ")
	file, test, _ := strings.Cut(name, "::")
	failure := Failure{Name: name, File: file, Message: message}
	title := " " + cmp.Or(strings.ReplaceAll(test, "::", "."), file) + " _"
	if i := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "_") && strings.Contains(l, title) }); i >= 0 {
		for _, detail := range block(lines, i, startsWith("___", "===")) {
			if at, number, _ := locate(detail); at == file && failure.Line == 0 {
				failure.Line = number
			}
			if text, ok := strings.CutPrefix(detail, "E   "); ok && message == "" {
				failure.Message = strings.TrimSpace(text)
			}
		}
	}
	s.failures = append(s.failures, failure)
}
