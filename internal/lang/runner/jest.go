package runner

import (
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

func jest() *runner {
	return &runner{
		name:        "jest",
		language:    &languages.JavaScript,
		commands:    []string{"jest", "react-scripts test", "craco test"},
		detect:      onlyByScript,
		configFiles: "jest.config.*",
		valueOptions: `-w --maxWorkers --env --testEnvironment --reporters --coverageReporters --coverageDirectory
			--collectCoverageFrom --outputFile --testTimeout --rootDir --seed --cacheDirectory`,
		filterOptions: `-t --testNamePattern --test-name-pattern --testPathPattern --testPathPatterns
			--testPathIgnorePatterns --testMatch --testRegex --shard --changedSince --selectProjects --ignoreProjects
			--projects --roots --filter`,
		filterFlags:   "-o --onlyChanged -f --onlyFailures --lastCommit --changedFilesWithAncestor --findRelatedTests --watch",
		noRunOptions:  "--listTests --showConfig --clearCache --init -v",
		configOptions: "-c --config",
		coverage: &coverageGate{
			option: "--coverage", setting: "collectcoverage:true", thresholds: "coveragethreshold",
			files: "package.json jest.config.js jest.config.ts jest.config.cjs jest.config.mjs jest.config.json",
		},
		operandsMatchAnywhere: true,
		parse:                 parseJest,
		startErrors:           []string{"Unrecognized CLI Parameter", "● Validation Error", "Could not find a config file"},
		focus:                 focusSkips,
	}
}

func parseJest(lines []string) summary {
	var s summary
	suites := 0
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "Test Suites: "):
			suites++
			if numbersBefore(line)["failed"] > 0 {
				s.broken = "a test file failed to run"
			}
		case strings.HasPrefix(line, "Tests: ") && strings.HasSuffix(line, " total"):
			counts := numbersBefore(line)
			s.record(counts["passed"], counts["failed"], counts.sum("skipped", "todo"))
			s.incomplete = s.incomplete || suites < s.count
		case strings.HasPrefix(line, "No tests found") && words.ContainsAny(line, "exiting with code", "related to files"):
			suites++
			s.record(0, 0, 0)
		case strings.HasPrefix(line, "Ran all test suites ") && words.ContainsAny(line, "matching", "related to", "within paths"):
			s.filtered = "r" + strings.TrimSuffix(line[1:], ".")
		case strings.HasPrefix(line, "Jest: ") && strings.Contains(line, "threshold"):
			s.broken = "coverage is below the threshold"
		case strings.HasPrefix(line, "  ● ") && line != "  ● Console":
			s.fail(strings.TrimPrefix(line, "  ● "), block(lines, i, startsWith("● ", "Test Suites: ", "PASS ", "FAIL ")))
		}
	}
	return s
}
