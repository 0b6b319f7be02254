package runner

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

func unittest() *runner {
	return &runner{
		name:          "unittest",
		language:      &languages.Python,
		commands:      []string{"unittest", "manage.py test", "django-admin test", "django test"},
		detect:        detectUnittest,
		valueOptions:  "-s --start-directory -t --top-level-directory --durations --settings --verbosity --testrunner",
		filterOptions: "-k -p --pattern --tag --exclude-tag",
		adjust:        adjustUnittest,
		parse:         parseUnittest,
		startErrors:   []string{"error: unrecognized arguments", "Start directory is not importable", "Couldn't import Django"},
		configFiles:   none,
		noRunOptions:  none,
	}
}

func detectUnittest(p *projectDir) Suite {
	sample := p.testFile(&languages.Python)
	folder := path.Dir(sample)
	switch {
	case sample == "":
		return Suite{}
	case textfile.Exists(p.root, "manage.py"):
		return Suite{pythonFor(p.root) + " manage.py test", "manage.py"}
	case isStrayPythonTest(p.root, sample):
		return Suite{}
	case folder != "." && !textfile.Exists(p.root, folder, "__init__.py"):
		return Suite{pythonFor(p.root) + " -m unittest discover -s " + words.ShellWord(folder), sample}
	}
	return Suite{pythonFor(p.root) + " -m unittest discover", sample}
}

func adjustUnittest(_ *run, args []shell.Argument) []shell.Argument {
	return slices.DeleteFunc(asOperands(args, "-s --start-directory"), func(arg shell.Argument) bool {
		return listed("discover auto", arg.String()) || (arg.Is("-p --pattern") && listed("test*.py test_*.py *.py", arg.Value))
	})
}

func parseUnittest(lines []string) summary {
	var s summary
	counted := -1 // the last verdict that had its "Ran" line
	for i, line := range lines {
		switch {
		case line == "OK" && i != counted:
			if found := foundByDjango(lines[i+1:]); found > 0 {
				s.record(found, 0, 0)
			}
		case strings.HasPrefix(line, "Ran ") && words.ContainsAny(line, " tests in ", " test in "):
			rest := block(lines, i, startsWith("Ran "))
			verdict := slices.IndexFunc(rest, func(l string) bool {
				return l == "OK" || startsWith("OK (", "FAILED (", "NO TESTS RAN")(l)
			})
			if verdict < 0 {
				continue
			}
			counted = i + 1 + verdict
			counts := numbersAfter(strings.ReplaceAll(rest[verdict], "expected failures", "skipped"))
			failed := counts.sum("failures", "errors", "successes")
			s.record(max(0, numbersBefore(line).sum("test", "tests")-failed-counts["skipped"]), failed, counts["skipped"])
		case strings.HasPrefix(line, "FAILED (") && words.ContainsAny(line, "failures=", "errors="):
			s.broken = "tests failed"
		case (strings.HasPrefix(line, "FAIL: ") || strings.HasPrefix(line, "ERROR: ")) && i > 0 && strings.HasPrefix(lines[i-1], "====="):
			_, name, _ := strings.Cut(line, ": ")
			if len(s.failures) < maxFailures {
				s.failures = append(s.failures, tracebackEnd(name, block(lines, i, startsWith("=====", "Ran "))))
			}
		}
	}
	return s
}

// foundByDjango reads the number of tests from the lines after a verdict, or returns 0. In a pipe Django's standard output
// comes last, so a short tail has its "Found" line but not "Ran". With skips the number proves nothing: one may be a whole class.
func foundByDjango(after []string) int {
	isTeardown := startsWith("Destroying test database for alias ", "Preserving test database for alias ")
	next := slices.IndexFunc(after, func(line string) bool { return !isTeardown(line) })
	if next < 1 || !strings.HasPrefix(after[next], "Found ") || !strings.HasSuffix(after[next], " test(s).") {
		return 0
	}
	return numbersBefore(after[next])["test"]
}

// tracebackEnd reads the exception of a Python traceback, and its innermost place outside installed packages.
func tracebackEnd(name string, lines []string) Failure {
	failure := Failure{Name: strings.TrimSpace(name)}
	inTraceback := false
	for _, line := range lines {
		if rest, ok := strings.CutPrefix(line, `  File "`); ok {
			inTraceback = true
			file, rest, _ := strings.Cut(rest, `", line `)
			if number, _, _ := strings.Cut(rest, ","); !words.ContainsAny(file, "site-packages", "dist-packages", "/lib/python3", "<") {
				failure.File = file
				failure.Line, _ = strconv.Atoi(number)
			}
		} else if inTraceback && line != "" && !strings.HasPrefix(line, " ") {
			failure.Message = line
			inTraceback = false
		}
	}
	return failure
}
