package runner

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

// pytestCollectionKeys are the settings that decide which tests pytest finds.
const pytestCollectionKeys = "testpaths python_files python_classes python_functions norecursedirs"

func pytest() *runner {
	return &runner{
		name:        "pytest",
		language:    &languages.Python,
		commands:    []string{"pytest", "py.test"},
		detect:      detectPytest,
		configFiles: "pytest.ini pytest.toml conftest.py",
		valueOptions: `-p -n -o -W -r --tb --maxfail --durations --rootdir --basetemp --cov --cov-report --cov-config
			--cov-fail-under --junitxml --junit-xml --timeout --color --capture --log-level --log-cli-level --import-mode
			--dist --numprocesses --ds --html --override-ini --confcutdir`,
		filterOptions: "-k -m --deselect --ignore --ignore-glob --splits --shard-id --test-group",
		filterFlags:   "--lf --last-failed --sw --stepwise --stepwise-skip --testmon --picked",
		noRunOptions: `--collect-only --collectonly --co --fixtures --fixtures-per-test --markers --setup-only --setup-plan
			--cache-show -V`,
		configOptions: "-c",
		pathsOnly:     true,
		adjust: func(r *run, args []shell.Argument) []shell.Argument {
			// An empty expression removes a filter that the configuration sets.
			args = slices.DeleteFunc(args, func(a shell.Argument) bool { return a.Is("-k -m") && a.Value == "" })
			for _, arg := range args {
				if name, _, _ := strings.Cut(arg.Value, "="); arg.Is("-o --override-ini") && listed(pytestCollectionKeys, name) {
					r.limits = append(r.limits, arg.String())
				}
			}
			return append(r.runner.parseArguments(optionsFromEnv(r.Env, "PYTEST_ADDOPTS")), args...)
		},
		coverage: &coverageGate{
			option: "--cov", files: "pyproject.toml pytest.ini setup.cfg tox.ini .coveragerc", thresholds: "fail-under fail_under",
		},
		parse: parsePytest,
		startErrors: []string{
			"error: unrecognized arguments", "ERROR: file or directory not found", "ERROR: not found:", "ERROR: usage:",
			"ERROR: Wrong expression",
		},
		usageStatus:   4,
		noTestsStatus: 5,
	}
}

func detectPytest(p *projectDir) Suite {
	sample := p.testFile(&languages.Python)
	if sample == "" {
		return Suite{}
	}
	command := pythonFor(p.root) + " -m pytest"
	if source := firstExisting(p.root, "pytest.ini", "conftest.py", "tests/conftest.py"); source != "" {
		return Suite{command, source}
	}
	for _, name := range []string{"pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt", "Pipfile"} {
		if strings.Contains(readText(p.root, name), "pytest") {
			return Suite{command, name}
		}
	}
	if textfile.Exists(p.root, "manage.py") || isStrayPythonTest(p.root, sample) ||
		strings.Contains(readText(p.root, sample), "TestCase") {
		return Suite{}
	}
	return Suite{command, sample}
}

func parsePytest(lines []string) summary {
	var s summary
	for _, line := range lines {
		switch text := strings.Trim(line, "= "); {
		case isPytestSummary(text):
			counts := numbersBefore(text)
			s.record(counts.sum("passed", "xpassed"), counts.sum("failed", "error", "errors"), counts.sum("skipped", "xfailed"))
			if counts["deselected"] > 0 {
				s.filtered = "tests were deselected"
			}
		case strings.HasPrefix(line, "FAILED ") && !strings.HasPrefix(line, "FAILED ("),
			strings.HasPrefix(line, "ERROR ") && strings.Contains(line, ".py"):
			s.failPytest(lines, line)
		case strings.Contains(line, "::") && strings.Contains(line, " PASSED") && !strings.HasPrefix(line, "["):
			name, _, _ := strings.Cut(line, " PASSED")
			s.passes = append(s.passes, name)
		case strings.HasPrefix(line, "FAIL Required test coverage"):
			s.broken = "coverage is below the threshold"
		case strings.HasPrefix(line, "ImportError while loading conftest"):
			s.broken = "conftest.py does not load"
		case strings.HasPrefix(line, "!!!") && words.ContainsAny(line, "KeyboardInterrupt", "_pytest.outcomes.Exit"):
			s.incomplete = true
		}
	}
	return s
}

// isPytestSummary accepts "1 failed, 2 passed in 0.12s" and "no tests ran in 0.01s".
func isPytestSummary(text string) bool {
	counts, duration, ok := strings.Cut(text, " in ")
	if !ok || duration == "" || !isNumber(duration[:1]) || !strings.Contains(duration, "s") {
		return false
	}
	if counts == "no tests ran" {
		return true
	}
	for part := range strings.SplitSeq(counts, ", ") {
		if number, _, _ := strings.Cut(part, " "); !isNumber(number) {
			return false
		}
	}
	return numbersBefore(counts).sum("passed", "failed", "skipped", "deselected", "xfailed",
		"xpassed", "error", "errors", "warning", "warnings") > 0
}

// failPytest reads a line of the short summary, and the report that belongs to it.
func (s *summary) failPytest(lines []string, line string) {
	_, rest, _ := strings.Cut(line, " ")
	name, message, _ := strings.Cut(rest, " - ")
	if len(s.failures) >= maxFailures {
		s.fail(name, nil)
		return
	}
	file, test, _ := strings.Cut(name, "::")
	failure := Failure{Name: name, File: file, Message: message}
	title := " " + cmp.Or(strings.ReplaceAll(test, "::", "."), file) + " _"
	if i := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "_") && strings.Contains(l, title) }); i >= 0 {
		for _, detail := range block(lines, i, startsWith("___", "===")) {
			if at, number, _ := locate(detail); at == file && failure.Line == 0 {
				failure.Line = number
			}
			if text, ok := strings.CutPrefix(detail, "E   "); ok && message == "" {
				failure.Message = strings.TrimSpace(text)
			}
		}
	}
	s.failures = append(s.failures, failure)
}
