package runner

import (
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/shell"
)

// rakeListOptions make Rake describe tasks instead of running them.
const rakeListOptions = "-n --dry-run -T --tasks -D --describe -P --prereqs -W --where"

// rubyStartErrors come from Bundler, Rake and Rails, whichever runner they were to start.
func rubyStartErrors() []string {
	return []string{
		"invalid option: ", "Could not find gem '", "Bundler::GemNotFound", "Could not locate Gemfile", "bundler: command not found",
		"but your Gemfile specified", "Don't know how to build task", "No Rakefile found", "Unrecognized command",
	}
}

// bundled returns the command that starts a gem's program in the project.
func bundled(root, program string) string {
	switch {
	case textfile.Exists(root, "bin", program):
		return "bin/" + program
	case textfile.Exists(root, "Gemfile"):
		return "bundle exec " + program
	}
	return program
}

// rakeArguments returns the arguments without the tasks that are not task or one of its subtasks, and whether any is left.
// It drops task itself, and a subtask such as test:models stays as an operand.
func rakeArguments(args []string, task string) (kept []string, found bool) {
	for _, arg := range args {
		name, subtask, _ := strings.Cut(arg, ":")
		switch {
		case listed(rakeListOptions, arg), listed("generate g destroy d new runner r console c server s dbconsole", args[0]):
			return nil, false
		case name == task && subtask != "prepare":
			found = true
			if subtask != "" {
				kept = append(kept, arg)
			}
		case strings.Contains(arg, "="):
			kept = append(kept, arg)
		}
	}
	return kept, found
}

// withVariables replaces NAME=value arguments and variables with the arguments that they stand for.
// The map gives the option for each name, or "" if the value is itself a list of arguments.
func (r *run) withVariables(args []shell.Argument, options map[string]string) []shell.Argument {
	isVariable := func(arg shell.Argument) bool { return arg.Option == "" && strings.Contains(arg.Value, "=") }
	variables := slices.Clone(r.Env)
	for _, arg := range args {
		if isVariable(arg) {
			variables = append(variables, arg.Value)
		}
	}
	args = slices.DeleteFunc(args, isVariable)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if option, known := options[name]; known {
			args = append(args, r.runner.parseArguments(strings.Fields(option+" "+value))...)
		}
	}
	return args
}

// readRubyError reads the errors that may follow a summary.
func (s *summary) readRubyError(text string) {
	switch {
	case strings.HasPrefix(text, "SimpleCov failed with exit"), strings.Contains(text, "is below the expected minimum coverage"):
		s.broken = "coverage is below the threshold"
	case (text == "rake aborted!" || strings.HasPrefix(text, "Tasks: TOP => ")) && s.broken == "":
		s.broken = "the Rake task failed"
	}
}

// readLoadError reads an exception that ended Ruby before any test ran. With a summary, such a line is a test's own log.
func (s *summary) readLoadError(lines []string) {
	if s.count == 0 && slices.ContainsFunc(lines, func(line string) bool {
		return words.ContainsAny(line, "(LoadError)", "(SyntaxError)", "(NameError)") && strings.Contains(line, ".rb")
	}) {
		s.broken = "a file failed to load"
	}
}
