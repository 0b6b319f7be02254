package runner

import (
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

func phpunit() *runner {
	return &runner{
		name:        "phpunit",
		language:    &languages.PHP,
		commands:    []string{"phpunit", "simple-phpunit", "paratest"},
		detect:      detectPHPUnit,
		configFiles: "phpunit.xml* phpunit.dist.xml",
		valueOptions: `-d -p --processes --bootstrap --log-junit --coverage-clover --coverage-html --coverage-xml
			--coverage-cobertura --coverage-filter --cache-directory --order-by --random-order-seed --columns --printer --min
			--env`,
		filterOptions: `--filter --exclude-filter --group --exclude-group --testsuite --exclude-testsuite --covers --uses
			--test-suffix --shard`,
		filterFlags: "--dirty --retry --todos",
		noRunOptions: `--list-tests --list-tests-xml --list-test-files --list-groups --list-suites --generate-configuration
			--migrate-configuration --check-version --warm-coverage-cache --init --type-coverage`,
		configOptions: "-c --configuration",
		pathsOnly:     true,
		parse:         parsePHPUnit,
		startErrors:   []string{`Unknown option "`, `Cannot open file "`, `Test file "`, `Could not read "`, "phpunit [options]"},
		alsoPrintsAs:  "pest",
	}
}

func detectPHPUnit(p *projectDir) Suite {
	if hasComposerTool(p.root, "vendor/bin/phpunit", "phpunit/phpunit") {
		return phpSuite(p, "vendor/bin/phpunit")
	}
	return phpSuite(p, "phpunit")
}

func hasComposerTool(root, program, pkg string) bool {
	return textfile.Exists(root, program) || strings.Contains(readText(root, "composer.json"), `"`+pkg+`"`)
}

// phpSuite returns a suite with the command if the project has PHPUnit's configuration and a test.
func phpSuite(p *projectDir, command string) Suite {
	source := firstExisting(p.root, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
	if source == "" || p.testFile(&languages.PHP) == "" {
		return Suite{}
	}
	return Suite{command, source}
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
			failed := counts.sum("failures", "errors")
			skipped := counts.sum("skipped", "incomplete")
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
