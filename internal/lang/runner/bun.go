package runner

import (
	"slices"
	"strings"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

func bunTest() *runner {
	return &runner{
		name:        "bun test",
		language:    &languages.JavaScript,
		commands:    []string{"bun test"},
		detect:      detectBun,
		configFiles: none,
		valueOptions: `--cwd --timeout --rerun-each --retry --seed --coverage-reporter --coverage-dir --reporter --reporter-outfile
			--max-concurrency -r --preload --env-file --conditions --define --tsconfig-override --timings --environment --globals`,
		filterOptions: "-t --test-name-pattern --grep --path-ignore-patterns --files-from --shard",
		filterFlags:   "--only --changed",
		noRunOptions:  "-v --revision",
		adjust: func(r *run, args []shell.Argument) []shell.Argument {
			r.moveTo(args, "--cwd")
			return args
		},
		coverage: &coverageGate{
			option: "--coverage", setting: "coverage=true", files: "bunfig.toml", thresholds: "coveragethreshold", byStatusOnly: true,
		},
		operandsMatchAnywhere: true,
		parse:                 parseBun,
		startErrors:           []string{"error: Invalid --", "error: Invalid Argument", "error: preload not found"},
		failureSamples:        []string{" 1 fail", " 1 error"},
		focus:                 focusIsSilent,
	}
}

func detectBun(p *projectDir) Suite {
	source := firstExisting(p.root, "bunfig.toml", "bun.lock", "bun.lockb")
	file := p.testFile(&languages.JavaScript)
	// Many projects install with Bun and test with something else.
	if file != "" && strings.Contains(readText(p.root, file), "bun:test") {
		return Suite{"bun test", file}
	}
	if file != "" && source != "" && hasSourceWith(p.root, ".ts .tsx .js .jsx", "bun:test") {
		return Suite{"bun test", source}
	}
	return Suite{}
}

func parseBun(lines []string) summary {
	var s summary
	var named []string
	start := 0 // of the lines that may explain the next failure
	for i, line := range lines {
		text := strings.TrimSpace(line)
		mark, name, _ := strings.Cut(text, " ")
		switch name, _, _ = strings.Cut(name, " ["); {
		case s.countBun(lines, i):
		case mark == "(pass)":
			s.passes = append(s.passes, name)
			start = i
		case (mark == "(fail)" || mark == "✗") && !slices.Contains(named, name): // a long run lists its failures again
			named = append(named[:min(len(named), maxTests)], name)
			details := lines[max(start, i-60):i]
			s.fail(name, details[max(0, slices.IndexFunc(details, startsWith("error: ", "TypeError: ", "ReferenceError: "))):])
			start = i
		case text == "# Unhandled error between tests":
			s.broken = "an error was thrown outside a test"
			s.fail("Unhandled error between tests", slices.DeleteFunc(slices.Clone(block(lines, i, startsWith("(", "#"))), isBunSource))
		case mark == "Ran" && s.count == 1:
			// rtk says when it shows the last lines unfiltered.
			s.final = slices.ContainsFunc(lines[max(0, i-5):i], func(above string) bool { return strings.Contains(above, "OUTPUT (last ") })
		case strings.HasPrefix(text, "Bailed out after "):
			s.broken = "it stopped at a failure"
		case text == "No tests found!", strings.HasPrefix(text, "The following filters did not match any test files"),
			strings.HasPrefix(text, "error: 0 test files matching"), mark == "error:" && strings.Contains(text, " matched 0 tests. "):
			s.record(0, 0, 0)
		}
	}
	if s.count == 0 && slices.ContainsFunc(lines, startsWith("(fail) ")) {
		s.failed = len(named)
	}
	if !s.isRed() { // a test printed those marks itself, or passed when it was run again
		s.failures = nil
		s.moreFailures = nil
	}
	return s
}

// countBun reads line i if it is part of the summary, which has one number on each line.
func (s *summary) countBun(lines []string, i int) bool {
	n, what, ok := leadingCount(lines[i])
	above := lines[max(0, i-4):i]
	switch {
	case !ok:
		return false
	case what == "pass":
		s.add(summary{passed: n, ran: n > 0})
	case what == "skip" || what == "todo":
		s.skipped += n
	case what == "filtered out":
		s.filtered = "tests were filtered out"
	case what == "fail":
		// If the passes were cut off, only a count of assertions can show that a test ran.
		s.add(summary{count: 1, failed: n, ran: n > 0, incomplete: !hasCount(above, "pass") && !hasAssertions(lines[i:min(len(lines), i+4)])})
	case (what == "error" || what == "errors") && (hasCount(above, "fail") || hasAssertions(lines[i:min(len(lines), i+3)])):
		s.broken = "an error was thrown outside a test"
	case strings.HasSuffix(what, "expect() calls"):
		s.ran = s.ran || hasCount(above, "fail")
	}
	return true
}

func hasAssertions(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, " expect() calls") })
}

// isBunSource reports whether a line is part of the quoted source above an error.
func isBunSource(line string) bool {
	_, rest, numbered := leadingCount(line)
	return (numbered && strings.HasPrefix(rest, "|")) || strings.Trim(line, " ^-") == ""
}
