package runner

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

func denoTest() *runner {
	return &runner{
		name:        "deno test",
		language:    &languages.JavaScript,
		commands:    []string{"deno test"},
		detect:      detectDeno,
		configFiles: none,
		valueOptions: `-c --config --reporter --junit-path --import-map --cert --location --seed --ext --preload --require --conditions
			--retry --repeats --coverage-threshold -L --log-level`,
		filterOptions:  "--filter --shard --related",
		filterFlags:    "--ignore --changed",
		variantOptions: "--doc",
		settingOptions: "--no-check",
		noRunOptions:   "--no-run",
		coverage:       &coverageGate{option: "--coverage", thresholds: "coverage-threshold", byStatusOnly: true},
		parse:          parseDeno,
		startErrors:    []string{"error: unexpected argument", "error: invalid value", "error: Task not found"},
		focus:          focusIsSilent,
	}
}

func detectDeno(p *projectDir) Suite {
	source := firstExisting(p.root, "deno.json", "deno.jsonc")
	if source == "" || p.testFile(&languages.JavaScript) == "" {
		return Suite{}
	}
	// The task usually grants the permissions that the tests need.
	if gjson.Get(readText(p.root, source), "tasks.test").Exists() {
		return Suite{"deno task test", source}
	}
	return Suite{"deno test", source}
}

func parseDeno(lines []string) summary {
	var s summary
	var problem string
	for i, line := range lines {
		text := strings.TrimSpace(line)
		name, result, isResult := strings.Cut(text, " ... ")
		switch {
		case startsWith("ok | ", "FAILED | ")(text) && strings.Contains(text, " passed"):
			counts := numbersBefore(text)
			s.record(counts["passed"], counts["failed"], counts["ignored"])
			if counts["filtered"] > 0 {
				s.filtered = "tests were filtered out"
			}
			if text[0] == 'F' {
				s.broken = "the test run failed"
			}
		case isResult && strings.HasPrefix(result, "ok ("):
			s.passes = append(s.passes, name)
		case text == "error: No test modules found":
			s.record(0, 0, 0)
		case text == "error: Test failed":
			s.broken = "the test run failed"
		case words.ContainsAny(text, " => ", "(uncaught error)") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "error: "):
			name, place, _ := strings.Cut(text, " => ")
			s.fail(name, []string{place, strings.TrimPrefix(lines[i+1], "error: ")})
		case strings.HasPrefix(text, "TS") && strings.Contains(text, " [ERROR]: "):
			code, message, _ := strings.Cut(text, " [ERROR]: ")
			s.fail(code, slices.Concat([]string{message}, block(lines, i, startsWith("TS", "error: "))))
			problem = "the code does not type-check"
		case startsWith("error: Type checking failed", "error: SyntaxError", "error: Module not found", "error: The module's source")(text):
			problem = "the code does not compile"
		}
	}
	// A test may print such an error itself, but then the run goes on to its summary.
	if s.count == 0 && problem != "" {
		s.broken = problem
	}
	return s
}
