package runner

import (
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

// defaultTask is the operand for Rake without a task.
const defaultTask = "(default)"

// minitest also stands for Rails' runner and for test-unit, which print nearly the same.
func minitest() *runner {
	return &runner{
		name:               "minitest",
		language:           &languages.Ruby,
		commands:           []string{"minitest", "rake", "rails", "ruby"},
		detect:             func(p *projectDir) Suite { return minitestIn(p.root, "") },
		configFiles:        none,
		valueOptions:       "-s --seed --environment -S --skip -I",
		filterOptions:      "-n --name -i --include -e -x --exclude -t --testcase",
		noRunOptions:       none,
		translate:          translateMinitest,
		adjust:             adjustMinitest,
		parse:              parseMinitest,
		startErrors:        append(rubyStartErrors(), "ruby: No such file or directory", "Could not load test file"),
		alsoPrintsAs:       "rspec",
		passesWithoutTests: true,
	}
}

// minitestIn returns the command for the tests whose paths start with prefix.
func minitestIn(root, prefix string) Suite {
	var file string
	if !hasTestFile(root, &languages.Ruby, func(rel string) bool {
		file = rel
		return strings.HasPrefix(rel, prefix) && !strings.HasSuffix(rel, "_helper.rb")
	}) {
		return Suite{}
	}
	switch {
	case textfile.Exists(root, "bin/rails"):
		return Suite{"bin/rails test", "bin/rails"}
	case words.ContainsAny(readText(root, "Rakefile"), "TestTask", ":test", "test:"):
		return Suite{bundled(root, "rake") + " test", "Rakefile"}
	case strings.HasPrefix(file, "test/"):
		return Suite{bundled(root, "ruby") + ` -Ilib -Itest -e 'Dir["./test/**/{*_test,test_*}.rb"].each { |file| require file }'`, file}
	}
	return Suite{}
}

func translateMinitest(program string, args []string) ([]string, bool) {
	switch {
	case program == "minitest":
		return args, true
	case program == "ruby":
		return rubyScriptArguments(args)
	case program == "rails" && len(args) > 0 && (args[0] == "test" || args[0] == "t"):
		return args[1:], true
	case program == "rake" && (len(args) == 0 || slices.Equal(args, []string{"default"})):
		return []string{defaultTask}, true
	}
	return rakeArguments(args, "test")
}

// rubyScriptArguments accepts a test file, or a line of code that loads some.
func rubyScriptArguments(args []string) ([]string, bool) {
	options, rest := shell.SyntaxOf("ruby").WithValues("-e").ParseLeading(args)
	for _, option := range options {
		switch {
		case option.Is("-c"):
			return nil, false
		case option.Is("-e") && (!words.ContainsAny(option.Value, "_test", "test_") || !words.ContainsAny(option.Value, "require", "load")):
			return nil, false
		case option.Is("-e") && strings.Contains(option.Value, "test/**/") && !words.ContainsAny(option.Value, "reject", "select", "grep", " - "):
			return rest, true
		case option.Is("-e"):
			return append([]string{"--include", option.Value}, rest...), true
		}
	}
	return rest, len(rest) > 0 && languages.Ruby.IsTestFile(rest[0])
}

func adjustMinitest(r *run, args []shell.Argument) []shell.Argument {
	args = r.withVariables(args, map[string]string{"TEST": "", "TESTOPTS": "", "TESTOPT": "", "A": "", "N": "--name", "X": "--exclude"})
	return slices.DeleteFunc(args, func(arg shell.Argument) bool {
		switch arg.Value {
		case defaultTask:
			r.isNoTest = !testsByDefault(readText(nearest(r.Dir, "Rakefile"), "Rakefile"))
			return true
		case "test:all", "test:system": // a plain run leaves out the system tests
			r.variants = append(r.variants, "system tests")
		}
		return arg.Value == "test:all" || arg.Value == "test:db"
	})
}

func testsByDefault(rakefile string) bool {
	for line := range strings.Lines(rakefile) {
		if strings.HasPrefix(line, "task") && strings.Contains(line, "default") {
			return words.ContainsAny(line, "test", "spec")
		}
	}
	return words.ContainsAny(rakefile, "Rails.application.load_tasks", "Minitest::TestTask")
}

func parseMinitest(lines []string) summary {
	var s summary
	for i, line := range lines {
		text := strings.TrimSpace(line)
		heading := text[strings.LastIndexByte(text, ' ')+1:]
		switch _, what, _ := leadingCount(text); {
		case startsWith("runs, ", "tests, ")(what) && strings.Contains(what, " assertions, ") && strings.Contains(what, " errors, "):
			counts := numbersBefore(text)
			failed := counts.sum("failures", "errors")
			skipped := counts.sum("skips", "pendings", "omissions")
			s.record(max(0, counts.sum("runs", "tests")-failed-skipped), failed, skipped)
		case (heading == "Failure:" || heading == "Error:") && i+1 < len(lines) && strings.Contains(lines[i+1], "#"):
			name, place, _ := strings.Cut(strings.TrimSuffix(lines[i+1], ":"), " [")
			details := block(lines, i+1, func(next string) bool {
				return strings.HasSuffix(next, "Failure:") || strings.HasSuffix(next, "Error:")
			})
			s.fail(name, append([]string{strings.TrimSuffix(place, "]")}, details...))
		case strings.Contains(text, "#test_") && strings.HasSuffix(text, " s = ."):
			name, _, _ := strings.Cut(text, " = ")
			s.passes = append(s.passes, name)
		default:
			s.readRubyError(text)
		}
	}
	s.readLoadError(lines)
	return s
}
