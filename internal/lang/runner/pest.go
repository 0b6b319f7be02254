package runner

import "strings"

// pest also covers `php artisan test`, which prints through the same library. Both take PHPUnit's options.
func pest() *runner {
	t := phpunit()
	t.name = "pest"
	t.commands = []string{"pest", "artisan test"}
	t.detect = detectPest
	t.parse = parsePest
	t.alsoPrintsAs = "phpunit"
	return t
}

func detectPest(p *projectDir) Suite {
	if !hasComposerTool(p.root, "vendor/bin/pest", "pestphp/pest") {
		return Suite{}
	}
	return phpSuite(p, "vendor/bin/pest")
}

func parsePest(lines []string) summary {
	var s summary
	for i, line := range lines {
		switch text := strings.TrimSpace(line); {
		case strings.HasPrefix(text, "Tests:  ") && !strings.HasSuffix(text, " total"):
			counts := numbersBefore(text)
			passed := counts.sum("passed", "risky", "deprecated", "warning", "warnings", "notice", "notices")
			s.record(passed, counts["failed"], counts.sum("skipped", "incomplete", "todo", "todos"))
			s.incomplete = s.incomplete || counts["pending"] > 0
		case strings.HasPrefix(text, "INFO  No tests found"):
			s.record(0, 0, 0)
		case strings.HasPrefix(text, "FAIL  Code coverage below expected"):
			s.broken = "coverage is below the threshold"
		case strings.HasPrefix(text, "FAILED  "):
			// The exception's class is aligned to the right.
			name, _, _ := strings.Cut(strings.TrimPrefix(text, "FAILED  "), "  ")
			s.fail(name, block(lines, i, startsWith("FAILED  ", "Tests:  ", "───")))
		}
	}
	return s
}
