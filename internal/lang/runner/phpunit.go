package runner

import (
	"strings"

	"chainguard/internal/base/words"
)

func phpunit() *tool {
	return &tool{
		name: "phpunit",
		valued: "-d -p --processes --bootstrap --log-junit --coverage-clover --coverage-html --coverage-xml --coverage-cobertura --coverage-filter " +
			"--cache-directory --order-by --random-order-seed --columns --printer --min --env",
		selectors:  "--filter --exclude-filter --group --exclude-group --testsuite --exclude-testsuite --covers --uses --test-suffix --shard",
		switches:   "--dirty --retry --todos",
		inert:      "--list-tests --list-tests-xml --list-test-files --list-groups --list-suites --generate-configuration --migrate-configuration --check-version --warm-coverage-cache --init --type-coverage",
		configs:    "-c --configuration",
		extensions: ".php",
		pathsOnly:  true,
		parse:      parsePHPUnit,
		refusals:   []string{`Unknown option "`, `Cannot open file "`, `Test file "`, `Could not read "`, "phpunit [options]"},
	}
}

func parsePHPUnit(lines []string) summary {
	var s summary
	failing := false
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "OK (") && strings.Contains(line, " assertion"):
			s.record(numbersBefore(line).sum("test", "tests"), 0, 0)
		case strings.HasPrefix(line, "Tests: ") && strings.Contains(line, ", Assertions: "):
			counts := numbersAfter(line)
			failed, skipped := counts.sum("failures", "errors"), counts.sum("skipped", "incomplete")
			s.record(max(0, counts["tests"]-failed-skipped), failed, skipped)
		case line == "No tests executed!":
			s.record(0, 0, 0)
		case strings.HasPrefix(line, "There w") && strings.HasSuffix(line, ":"):
			failing = words.ContainsAny(line, " failure", " error")
		case failing && isMochaHeading(line):
			_, name, _ := strings.Cut(line, ") ")
			s.fail(name, block(lines, i, isMochaHeading))
		case startsWith("PHP Parse error:", "PHP Fatal error:", "Parse error:", "Fatal error:", "An error occurred inside PHPUnit")(line):
			s.broken = "the code does not load"
			s.fail("PHP error", []string{line})
		}
	}
	return s
}
