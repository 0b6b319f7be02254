package runner

import (
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
)

func unittest() *tool {
	return &tool{
		name:       "unittest",
		valued:     "-s --start-directory -t --top-level-directory --durations --settings --verbosity --testrunner",
		selectors:  "-k -p --pattern --tag --exclude-tag",
		extensions: ".py",
		adjust:     adjustUnittest,
		parse:      parseUnittest,
		refusals:   []string{"error: unrecognized arguments", "Start directory is not importable", "Couldn't import Django"},
	}
}

func adjustUnittest(_ *run, args []argument) []argument {
	for i, arg := range args {
		if listed("-s --start-directory", arg.option) {
			args[i].option = ""
		}
	}
	return slices.DeleteFunc(args, func(arg argument) bool {
		return listed("discover auto", arg.String()) || listed("-p --pattern", arg.option) && listed("test*.py test_*.py *.py", arg.value)
	})
}

func parseUnittest(lines []string) summary {
	var s summary
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "Ran ") && words.ContainsAny(line, " tests in ", " test in "):
			rest := block(lines, i, startsWith("Ran "))
			verdict := slices.IndexFunc(rest, func(l string) bool {
				return l == "OK" || startsWith("OK (", "FAILED (", "NO TESTS RAN")(l)
			})
			if verdict < 0 {
				continue
			}
			counts := numbersAfter(strings.ReplaceAll(rest[verdict], "expected failures", "skipped"))
			failed := counts.sum("failures", "errors", "successes")
			s.record(max(0, numbersBefore(line).sum("test", "tests")-failed-counts["skipped"]), failed, counts["skipped"])
		case strings.HasPrefix(line, "FAILED (") && words.ContainsAny(line, "failures=", "errors="):
			s.broken = "tests failed"
		case (strings.HasPrefix(line, "FAIL: ") || strings.HasPrefix(line, "ERROR: ")) && i > 0 && strings.HasPrefix(lines[i-1], "====="):
			_, name, _ := strings.Cut(line, ": ")
			if len(s.failures) < maxFailures {
				s.failures = append(s.failures, tracebackEnd(name, block(lines, i, startsWith("=====", "Ran "))))
			}
		}
	}
	return s
}

// tracebackEnd reads the exception of a Python traceback, and its innermost place outside installed packages.
func tracebackEnd(name string, lines []string) Failure {
	failure, inTraceback := Failure{Name: strings.TrimSpace(name)}, false
	for _, line := range lines {
		if rest, ok := strings.CutPrefix(line, `  File "`); ok {
			inTraceback = true
			file, rest, _ := strings.Cut(rest, `", line `)
			if number, _, _ := strings.Cut(rest, ","); !words.ContainsAny(file, "site-packages", "dist-packages", "/lib/python3", "<") {
				failure.File = file
				failure.Line, _ = strconv.Atoi(number)
			}
		} else if inTraceback && line != "" && !strings.HasPrefix(line, " ") {
			failure.Message, inTraceback = line, false
		}
	}
	return failure
}
