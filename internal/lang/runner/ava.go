package runner

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

func ava() *runner {
	return &runner{
		name:           "ava",
		language:       &languages.JavaScript,
		commands:       []string{"ava"},
		detect:         onlyByScript,
		configFiles:    "ava.config.*",
		valueOptions:   "-c --concurrency -T --timeout --node-arguments",
		filterOptions:  "-m --match",
		noRunOptions:   none,
		configOptions:  "--config",
		translate:      func(_ string, args []string) ([]string, bool) { return args, !slices.Contains(args, "reset-cache") },
		parse:          parseAVA,
		startErrors:    []string{"flag must be provided with", "Error loading ava.config", "Conflicting configuration in"},
		failureSamples: []string{"  1 test failed", "  1 uncaught exception"},
		alsoPrintsAs:   "node --test",
		focus:          focusIsSilent,
	}
}

func parseAVA(lines []string) summary {
	var s summary
	inSummary := false
	for i, line := range lines {
		text := strings.TrimSpace(line)
		n, what, _ := leadingCount(text)
		what = strings.Replace(strings.TrimSuffix(what, "s"), "s ", " ", 1) // the singular
		continues := inSummary
		inSummary = true
		switch what {
		case "test passed", "known failure":
			s.add(summary{passed: n, ran: true})
		case "test failed":
			s.add(summary{failed: n, ran: true})
			s.passed = max(s.passed, len(s.passes)) // it leaves out their number after a failure
		case "test skipped", "test todo":
			s.skipped += n
		case "hook failed", "uncaught exception", "unhandled rejection", "test remained pending after a timeout":
			s.broken = text
		default:
			inSummary = false
			s.readAVAResult(lines, i)
		}
		// Without the rule above it, a part may have been cut off, or the words may be any script's.
		if inSummary && !continues && slices.ContainsFunc(lines[max(0, i-2):i], startsWith("─")) {
			s.count++
		}
	}
	return s
}

func (s *summary) readAVAResult(lines []string, i int) {
	mark, text, _ := strings.Cut(strings.TrimSpace(lines[i]), " ")
	switch title, failed := strings.CutPrefix(text, "[fail]: "); {
	case mark == "✔":
		title, _, _ = strings.Cut(text, " (")
		s.passes = append(s.passes, title)
	case mark != "✘" && mark != "✖":
	case failed:
		s.failAVA(title, lines[i+1:])
	case strings.HasPrefix(text, "Couldn’t find any "):
		s.record(0, 0, 0)
	case words.ContainsAny(text, "Timed out while running tests", " exited with a non-zero exit code", " exited due to ", "Failed to exit"):
		s.broken = text
	}
}

// failAVA finds a failure's details under its title, which the line of results follows with a message.
func (s *summary) failAVA(result string, below []string) {
	if len(s.failures) >= maxFailures {
		below = nil
	}
	i := slices.IndexFunc(below, func(line string) bool {
		title := strings.TrimSpace(line)
		return title != "" && strings.HasPrefix(result+" ", title+" ")
	})
	if i < 0 {
		s.fail(result, nil)
		return
	}
	s.fail(below[i], slices.DeleteFunc(slices.Clone(block(below, i, startsWith("─"))), func(line string) bool {
		number, _, _ := strings.Cut(strings.TrimSpace(line), ":")
		return isNumber(number) // quoted source
	}))
}
