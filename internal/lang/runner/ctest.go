package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

func ctest() *runner {
	return &runner{
		name:        "ctest",
		language:    &languages.C,
		commands:    []string{"ctest", "cmake --build"},
		detect:      detectCTest,
		configFiles: "ctestconfig.cmake ctestcustom.cmake",
		valueOptions: `--test-dir --preset -C --build-config -j --parallel -O --output-log --output-junit --timeout --repeat
			--repeat-until-fail --test-load --stop-time --resource-spec-file -T --test-action -D -M`,
		filterOptions: `-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude -I --tests-information
			--tests-from-file --exclude-from-file`,
		filterFlags:     "--rerun-failed -F",
		settingOptions:  "--preset -C --build-config",
		noRunOptions:    "-N --show-only --print-labels --list-presets -S",
		translate:       translateCTest,
		adjust:          adjustCTest,
		parse:           parseCTest,
		startErrors:     []string{"Failed to change working directory", "No such test preset", "CMake Error: Unknown argument"},
		findsByManifest: true,
		// Its total counts skipped tests as passed, so a filter must keep their list too.
		failureSamples: []string{"50% tests passed, 1 tests failed out of 2", "The following tests did not run:", "\t  1 - a (Skipped)"},
	}
}

func detectCTest(p *projectDir) Suite {
	if !textfile.Exists(p.root, "CMakeLists.txt") ||
		!words.ContainsAny(strings.ToLower(readText(p.root, "CMakeLists.txt")), "enable_testing", "include(ctest", "include (ctest") {
		return Suite{}
	}
	build := "build"
	for _, name := range namesIn(p.root, "*") {
		if textfile.Exists(p.root, name, "CMakeCache.txt") && !textfile.Exists(p.root, "build", "CMakeCache.txt") {
			build = words.ShellWord(name)
		}
	}
	const command = "cmake -B DIR && cmake --build DIR && ctest --test-dir DIR --output-on-failure"
	return Suite{strings.ReplaceAll(command, "DIR", build), "CMakeLists.txt"}
}

// translateCTest turns the building of the target "test" into the call of CTest that it is.
func translateCTest(program string, words []string) ([]string, bool) {
	if program == "ctest" {
		return words, true
	}
	args := shell.Syntax{}.WithValues("--build -t --target").Parse(words)
	var folder string
	tests := false
	for _, arg := range args {
		if arg.Is("--build") {
			folder = arg.Value
		}
		tests = tests || (arg.Is("-t --target") && listed("test RUN_TESTS", arg.Value))
	}
	return []string{"--test-dir", folder}, tests
}

// adjustCTest moves the run from its build folder to the source that the folder was made from.
func adjustCTest(r *run, args []shell.Argument) []shell.Argument {
	r.moveTo(args, "--test-dir")
	r.prebuilt = r.Dir
	build := nearest(r.Dir, "CMakeCache.txt")
	if build != r.Dir {
		r.limits = append(r.limits, "the build folder "+filepath.Base(r.Dir))
	}
	_, source, _ := strings.Cut(readText(build, "CMakeCache.txt"), "\nCMAKE_HOME_DIRECTORY:INTERNAL=")
	source, _, _ = strings.Cut(source, "\n")
	if source = filepath.Clean(strings.TrimSpace(source)); filepath.IsAbs(source) && textfile.IsDir(source) {
		r.Dir = source
	} else {
		r.Dir = nearest(build, "CMakeLists.txt")
	}
	return slices.DeleteFunc(args, func(arg shell.Argument) bool { return arg.Option == "" }) // CTest has no operands
}

func parseCTest(lines []string) summary {
	var s, progress summary
	list := "" // the heading of the closing list that is being read
	for i, line := range lines {
		text := strings.TrimSpace(line)
		_, entry, numbered := leadingCount(text)
		switch {
		case strings.Contains(text, "% tests passed") && strings.Contains(text, " out of "):
			failed := numbersBefore(text)["tests"]
			s.add(summary{count: 1, passed: max(0, numbersAfter(text)["of"]-failed), failed: failed})
		case strings.HasPrefix(text, "The following tests "):
			list = text
		case numbered && strings.HasPrefix(entry, "- ") && strings.HasSuffix(list, "did not run:"):
			s.skipped++
			if strings.Contains(entry, "(Skipped)") { // these are counted as passed, and the disabled ones not at all
				s.passed = max(0, s.passed-1)
			}
		case numbered && strings.HasPrefix(entry, "- ") && strings.HasSuffix(list, "FAILED:"):
			name, reason, _ := strings.Cut(entry[2:], " (")
			s.fail(name, []string{strings.TrimSuffix(reason, ")")})
			s.broken = "a test failed"
		case strings.Contains(text, " Test ") && strings.Contains(text, " #") && strings.HasSuffix(text, " sec"):
			progress.readCTestResult(lines, i)
		default:
			s.readCTestEnd(text)
		}
	}
	s.passes = progress.passes
	if len(progress.failures) > 0 && len(progress.failures) == len(s.failures) { // these have the tests' own messages
		s.failures = progress.failures
	}
	s.ran = s.passed+s.failed > 0
	return s
}

// readCTestResult reads "2/3 Test #2: name ......***Failed    0.00 sec".
func (s *summary) readCTestResult(lines []string, i int) {
	_, rest, _ := strings.Cut(lines[i], ": ")
	name, result, _ := strings.Cut(rest, " .")
	switch {
	case strings.Contains(result, " Passed "):
		s.passes = append(s.passes, name)
	case !words.ContainsAny(result, "Skipped", "Disabled"):
		s.fail(name, block(lines, i, func(next string) bool { return words.ContainsAny(next, "  Start ", " Test ", "% tests passed") }))
	}
}

func (s *summary) readCTestEnd(text string) {
	switch {
	case text == "No tests were found!!!" || text == "No test configuration file found!":
		s.record(0, 0, 0)
		s.failedAsEmpty = true
	case text == "Errors while running CTest" && !s.failedAsEmpty:
		s.broken = "a test failed"
	case startsWith("ninja: build stopped", "-- Configuring incomplete")(text),
		strings.Contains(text, ": *** [") && strings.Contains(text, "CMakeFiles/"):
		s.broken = "the code does not compile"
	}
}
