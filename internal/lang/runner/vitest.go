package runner

import "strings"

func vitest() *tool {
	return &tool{
		name:       "vitest",
		valued:     "--reporter --outputFile --environment --pool --mode --maxWorkers --minWorkers --testTimeout --retry --bail --coverage.provider --coverage.reporter",
		selectors:  "-t --testNamePattern --shard --project --dir --exclude -r --root",
		switches:   "--changed",
		inert:      "-v --merge-reports --mergeReports",
		configs:    "-c --config",
		extensions: scriptExtensions,
		parse:      parseVitest,
		refusals:   []string{"CACError:", "failed to load config from", "MISSING DEPENDENCY"},
	}
}

func vitestCommand(args []string) (*tool, []string) {
	if len(args) > 0 && listed("list bench init", args[0]) {
		return nil, nil
	}
	return vitest(), trimWords(args, "run", "watch", "dev", "--run")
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
		case strings.HasPrefix(text, "ERROR: Coverage for "):
			s.broken = "coverage is below the threshold"
		case strings.HasPrefix(line, " FAIL  "):
			s.fail(strings.TrimPrefix(text, "FAIL"), block(lines, i, startsWith("FAIL ", "⎯")))
		}
	}
	return s
}
