package runner

import (
	"strings"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

func rspec() *runner {
	return &runner{
		name:          "rspec",
		language:      &languages.Ruby,
		commands:      []string{"rspec", "rake", "rails"},
		detect:        detectRSpec,
		configFiles:   ".rspec",
		valueOptions:  "-I -r --require -f --format -o --out --order --seed --deprecation-out --failure-exit-code --error-exit-code -O --options",
		filterOptions: "-e --example -E --example-matches -t --tag -P --pattern --exclude-pattern --default-path",
		filterFlags:   "--only-failures -n --next-failure",
		noRunOptions:  "--dry-run --init --bisect -v",
		translate: func(program string, args []string) ([]string, bool) {
			if program == "rspec" {
				return args, true
			}
			return rakeArguments(args, "spec")
		},
		adjust: func(r *run, args []shell.Argument) []shell.Argument {
			return r.withVariables(args, map[string]string{"SPEC": "", "SPEC_OPTS": ""})
		},
		parse:       parseRSpec,
		startErrors: rubyStartErrors(),
		focus:       focusIsSilent,
	}
}

func detectRSpec(p *projectDir) Suite {
	source := firstExisting(p.root, ".rspec", "spec/spec_helper.rb", "Gemfile")
	hasSpecs := hasTestFile(p.root, &languages.Ruby, func(rel string) bool {
		return strings.HasPrefix(rel, "spec/") && strings.HasSuffix(rel, "_spec.rb") && !strings.Contains(readText(p.root, rel), "minitest")
	})
	if !hasSpecs || strings.Contains(readText(p.root, "spec/spec_helper.rb"), "minitest") {
		return Suite{}
	}
	if source == "" {
		source = "spec"
	}
	command := bundled(p.root, "rspec")
	// Neither runner finds the other's tests.
	if other := minitestIn(p.root, "test/"); other.Command != "" {
		command += " && " + other.Command
	}
	return Suite{command, source}
}

func parseRSpec(lines []string) summary {
	var s, recap summary
	inFailures := false
	for i, line := range lines {
		text := strings.TrimSpace(line)
		switch _, what, _ := leadingCount(text); {
		case startsWith("example, ", "examples, ")(what) && strings.Contains(what, " failure"):
			counts := numbersBefore(text)
			failed := counts.sum("failure", "failures")
			s.record(max(0, counts.sum("example", "examples")-failed-counts["pending"]), failed, counts["pending"])
			if strings.Contains(what, " occurred outside of examples") {
				s.broken = "an error occurred outside of the examples"
			}
			inFailures = false
		case text == "Failures:":
			inFailures = true
		case inFailures && isMochaHeading(line):
			_, name, _ := strings.Cut(text, ") ")
			recap.fail(name, block(lines, i, isMochaHeading))
		case strings.HasPrefix(text, "rspec ") && strings.Contains(text, "_spec.rb") && strings.Contains(text, " # "):
			place, name, _ := strings.Cut(text, " # ")
			s.fail(name, []string{place})
			s.broken = "an example failed"
		case strings.HasPrefix(text, "An error occurred while loading "):
			s.broken = "a file failed to load"
			s.fail(strings.TrimPrefix(text, "An error occurred while loading "), block(lines, i, startsWith("An error", "Finished in")))
		case strings.HasPrefix(text, "Run options: include {"):
			s.filtered = "limited to " + strings.TrimPrefix(text, "Run options: include ")
		case text == "All examples were filtered out; ignoring {:focus=>true}", text == "All examples were filtered out; ignoring {focus: true}":
			s.filtered = ""
		default:
			s.readRubyError(text)
		}
	}
	s.readLoadError(lines)
	if len(recap.failures) > 0 && len(recap.failures) >= len(s.failures) { // these have messages
		s.failures = recap.failures
		s.moreFailures = recap.moreFailures
	}
	return s
}
