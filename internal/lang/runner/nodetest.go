package runner

import (
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

func nodeTest() *runner {
	return &runner{
		name:     "node --test",
		language: &languages.JavaScript,
		commands: []string{"node --test", "tsx --test"},
		detect:   onlyByScript,
		valueOptions: `-r --require --import --loader --experimental-loader --env-file --test-reporter
			--test-reporter-destination --test-concurrency --test-timeout --conditions`,
		filterOptions: "--test-name-pattern --test-skip-pattern --test-shard",
		filterFlags:   "--test-only --test-rerun-failures",
		coverage: &coverageGate{
			option: "--experimental-test-coverage", thresholds: "coverage-lines coverage-branches coverage-functions", byStatusOnly: true,
		},
		parse:          parseNodeTest,
		startErrors:    []string{"node: bad option", "Could not find '"},
		configFiles:    none,
		noRunOptions:   "-v",
		singleDashOnly: true,
		focus:          focusSkips,
	}
}

// parseNodeTest reads the TAP and the spec reporter, whose totals differ only in their mark.
func parseNodeTest(lines []string) summary {
	var s summary
	passes := 0
	recap := slices.Index(lines, "✖ failing tests:")
	for i, line := range lines {
		text := strings.TrimSpace(line)
		switch fields := strings.Fields(line); {
		case len(fields) == 3 && listed("# ℹ", fields[0]) && isNumber(fields[2]):
			counts := numbersAfter(line)
			s.add(summary{passed: counts["pass"], failed: counts.sum("fail", "cancelled"),
				skipped: counts.sum("skipped", "skip", "todo"), ran: counts["pass"] > 0})
			if fields[1] == "pass" {
				passes++
			} else if fields[1] == "fail" && passes > s.count {
				s.count++
			}
		case strings.HasPrefix(text, "not ok ") && !strings.Contains(text, "# TODO"):
			_, name, _ := strings.Cut(text, " - ")
			s.failTAP(name, block(lines, i, startsWith("...")))
		case recap >= 0 && i > recap && strings.HasPrefix(line, "✖ "):
			name := strings.TrimPrefix(line, "✖ ")
			if end := strings.LastIndex(name, " ("); end > 0 {
				name = name[:end]
			}
			s.fail(name, append(lines[i-1:i:i], block(lines, i, startsWith("✖ ", "test at "))...))
		}
	}
	return s
}

func (s *summary) failTAP(name string, details []string) {
	var place, message string
	for i, line := range details {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case key == "failureType" && value == "'subtestsFailed'":
			return
		case key == "location":
			place = value
		case key == "error" && value == "|-" && i+1 < len(details):
			message = details[i+1]
		case key == "error":
			message = strings.Trim(value, `'"`)
		}
	}
	s.fail(name, []string{place, message})
}
