package runner

import (
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

const browserIsMissing = "browserType.launch: Executable doesn't exist"

func playwright() *runner {
	return &runner{
		name:        "playwright",
		language:    &languages.JavaScript,
		commands:    []string{"playwright test"},
		detect:      detectByConfig("playwright.config.*", "playwright test"),
		configFiles: "playwright.config.*",
		valueOptions: `-j --workers --reporter --add-reporter --retries --repeat-each --timeout --global-timeout --max-failures --output
			--trace --tsconfig --browser --update-source-method --last-failed-file`,
		filterOptions:  "-g --grep -G --grep-invert --project --shard --test-list --test-list-invert",
		filterFlags:    "--last-failed --only-changed --ignore-snapshots",
		noRunOptions:   "--list --ui --ui-host --ui-port",
		configOptions:  "-c --config",
		parse:          parsePlaywright,
		startErrors:    []string{"error: unknown option", browserIsMissing, "is already used, make sure that nothing is running"},
		failureSamples: []string{"  1 failed", "  1 error was not a part of any test, see above for details"},
		focus:          focusIsSilent,
		inBrowser:      true,
	}
}

// detectByConfig detects a JavaScript runner by its configuration file.
func detectByConfig(pattern, command string) func(*projectDir) Suite {
	return func(p *projectDir) Suite {
		if names := namesIn(p.root, pattern); len(names) > 0 && p.testFile(&languages.JavaScript) != "" {
			return Suite{"npx --no " + command, names[0]}
		}
		return Suite{}
	}
}

// parsePlaywright reads a summary that has failures first and passes last, so that its end alone proves nothing.
func parsePlaywright(lines []string) summary {
	var s, pending summary
	started := false
	planned := 0
	sawTop := false
	for i, line := range lines {
		text := strings.TrimSpace(line)
		switch n, what, _ := leadingCount(text); {
		case strings.HasPrefix(text, "Running ") && strings.Contains(text, " using ") && strings.Contains(text, " worker"):
			s.add(pending)
			pending = summary{}
			started = true
			planned = numbersAfter(text)["running"]
		case strings.HasPrefix(what, "passed (") && strings.HasSuffix(what, ")") && strings.Count(what, " ") == 1:
			pending.add(summary{passed: n, ran: true, openEnded: !sawTop})
			pending.count = 1
			s.add(pending)
			pending = summary{}
		case what == "failed" || what == "interrupted":
			pending.add(summary{failed: n, ran: true})
			pending.count = 1
			pending.failPlaywright(lines, i, n)
		case what == "flaky":
			pending.add(summary{passed: n, ran: true, openEnded: !sawTop})
			pending.count = 1
		case what == "skipped" || what == "did not run":
			pending.skipped += n
			if started && pending.skipped >= planned {
				pending.count = 1
			}
		case strings.Contains(what, " not a part of any test"):
			s.broken = "an error was thrown outside a test"
		case text == "Error: No tests found" || text == "Error: No tests found.":
			s.record(0, 0, 0)
		case strings.HasPrefix(text, "✓ ") && strings.Contains(text, " › "):
			_, title, _ := leadingCount(strings.TrimPrefix(text, "✓ "))
			s.passes = append(s.passes, playwrightTitle(title))
		}
		sawTop = sawTop || text == ""
	}
	s.add(pending)
	if s.count == 0 && !started && slices.ContainsFunc(lines, startsWith("Error: ", "SyntaxError: ", "TypeError: ", "ReferenceError: ")) {
		s.broken = "a test file failed to load"
	}
	if s.passed == 0 && slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, browserIsMissing) }) {
		return summary{}
	}
	return s
}

// failPlaywright reads the tests that are listed below line i, and finds their details further up.
func (s *summary) failPlaywright(lines []string, i, count int) {
	for _, line := range lines[i+1 : i+1+min(count, maxTests, len(lines)-i-1)] {
		title := strings.Trim(line, " ─")
		if !strings.Contains(title, " › ") {
			return
		}
		details := []string{title[:strings.LastIndex(title, " › ")]}
		if len(s.failures) < maxFailures {
			if at := slices.IndexFunc(lines[:i], func(above string) bool { return strings.Contains(above, ") "+title) }); at >= 0 {
				details = slices.Concat(block(lines, at, startsWith("Error Context", "attachment #")), details)
			}
		}
		s.fail(playwrightTitle(title), details)
	}
}

// playwrightTitle drops the duration and the line number, which changes whenever the file is edited.
func playwrightTitle(text string) string {
	if at := strings.LastIndex(text, " ("); at > 0 && (strings.HasSuffix(text, "s)") || strings.HasSuffix(text, "m)")) &&
		isNumber(text[at+2:at+3]) {
		text = text[:at]
	}
	parts := strings.Split(text, " › ")
	for i, part := range parts {
		if file, _, _ := locate(part); file != "" {
			parts[i] = file
			break
		}
	}
	return strings.Join(parts, " › ")
}
