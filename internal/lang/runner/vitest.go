package runner

import (
	"strings"

	"chainguard/internal/project/languages"
)

func vitest() *runner {
	return &runner{
		name:        "vitest",
		language:    &languages.JavaScript,
		commands:    []string{"vitest"},
		detect:      onlyByScript,
		configFiles: "vitest.config.* vitest.workspace.*",
		valueOptions: `--reporter --outputFile --environment --pool --mode --maxWorkers --minWorkers --testTimeout --retry
			--bail --coverage.provider --coverage.reporter`,
		filterOptions: "-t --testNamePattern --shard --project --dir --exclude -r --root",
		filterFlags:   "--changed",
		noRunOptions:  "-v --merge-reports --mergeReports",
		configOptions: "-c --config",
		coverage: &coverageGate{
			option: "--coverage", thresholds: "thresholds",
			files: "vitest.config.ts vitest.config.js vitest.config.mts vitest.config.mjs vite.config.ts vite.config.js",
		},
		operandsMatchAnywhere: true,
		parse:                 parseVitest,
		startErrors:           []string{"CACError:", "failed to load config from", "MISSING DEPENDENCY"},
		translate:             translateVitest,
		focus:                 focusSkips,
	}
}

func translateVitest(_ string, args []string) ([]string, bool) {
	if len(args) > 0 && listed("list bench init", args[0]) {
		return nil, false
	}
	return trimWords(args, "run", "watch", "dev", "--run"), true
}

func parseVitest(lines []string) summary {
	var s summary
	files := 0
	for i, line := range lines {
		switch text := strings.TrimSpace(line); {
		case strings.HasPrefix(text, "Test Files  "):
			files++
			if numbersBefore(text)["failed"] > 0 {
				s.broken = "a test file failed to run"
			}
		case strings.HasPrefix(text, "Tests  ") && (strings.HasSuffix(text, ")") || strings.HasSuffix(text, "no tests")):
			counts := numbersBefore(text)
			s.record(counts["passed"], counts["failed"], counts.sum("skipped", "todo"))
			s.incomplete = s.incomplete || files < s.count
		case strings.HasPrefix(text, "Errors  ") && files > 0:
			s.broken = "an error was thrown outside the tests"
		case strings.HasPrefix(text, "No test files found"):
			files++
			s.record(0, 0, 0)
		case strings.HasPrefix(line, " FAIL  "):
			s.fail(strings.TrimPrefix(text, "FAIL"), block(lines, i, startsWith("FAIL ", "⎯")))
		}
	}
	return s
}
