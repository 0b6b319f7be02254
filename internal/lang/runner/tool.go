package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/shell"
)

// A tool is a test runner. Its lists of options are separated by spaces.
type tool struct {
	name string

	valued    string // options that take a value and leave no test out
	selectors string // options that take a value and leave tests out
	switches  string // options without a value that leave tests out
	inert     string // options with which no test runs
	configs   string // options that name a configuration file

	// extensions are those of its test files.
	extensions string

	// pathsOnly is set if every operand is a path, so that any other word must be
	// the value of a plugin's option.
	pathsOnly bool

	// adjust, if set, rewrites arguments that mean something special to the tool.
	adjust func(r *run, args []argument) []argument

	parse func(lines []string) summary

	// refusals are what it prints when it cannot start.
	refusals []string

	// alarms, if set, are samples of the lines that tell of a failure apart from
	// the line that tells of a pass. A filter that drops one hides failures.
	alarms []string

	// perPackage is set if it prints a summary for each package and no total.
	perPackage bool
}

// tools lists the runners whose output can be read.
func tools() []*tool {
	return []*tool{goTest(), pytest(), unittest(), jest(), vitest(), mocha(), nodeTest(), phpunit(), pest(), cargoTest(), dotnetTest()}
}

// toolFor returns the runner that a command starts, and the runner's arguments.
func toolFor(words []string) (*tool, []string) {
	name, args := program(words[0]), words[1:]
	switch name {
	case "pytest", "py.test":
		return pytest(), args
	case "unittest":
		return unittest(), args
	case "jest":
		return jest(), args
	case "vitest":
		return vitestCommand(args)
	case "mocha", "_mocha":
		return mocha(), args
	case "phpunit", "simple-phpunit", "paratest":
		return phpunit(), args
	case "pest":
		return pest(), args
	case "gotestsum":
		return goTest(), gotestsumArguments(args)
	case "cargo":
		return cargoCommand(args)
	case "node", "tsx":
		if slices.Contains(args, "--test") {
			return nodeTest(), args
		}
	case "go":
		if len(args) > 2 && args[0] == "-C" && args[2] == "test" {
			return goTest(), slices.Concat(args[:2], args[3:])
		}
	}
	if len(args) == 0 || args[0] != "test" {
		return nil, nil
	}
	switch name {
	case "go":
		return goTest(), args[1:]
	case "dotnet":
		return dotnetTest(), args[1:]
	case "artisan":
		return pest(), args[1:]
	case "manage.py", "django-admin", "django":
		return unittest(), args[1:]
	case "react-scripts", "craco":
		return jest(), args[1:]
	}
	return nil, nil
}

// An argument is an option with its value, or an operand, which has only a value.
type argument struct{ option, value string }

func (a argument) String() string { return strings.TrimSpace(a.option + " " + a.value) }

func splitArguments(words []string, valued string) []argument {
	var args []argument
	for i := 0; i < len(words); i++ {
		word := words[i]
		option, value, joined := strings.Cut(word, "=")
		switch {
		case word == "--" || word == "":
		case word[0] != '-':
			args = append(args, argument{value: word})
		case listed(valued, option) && !joined && i+1 < len(words):
			i++
			args = append(args, argument{option, words[i]})
		case len(option) > 2 && !listed(valued, option) && listed(valued, option[:2]):
			args = append(args, argument{word[:2], word[2:]})
		default:
			args = append(args, argument{option, value})
		}
	}
	return args
}

// toolRun makes a run of a runner's command line, unless it runs no test.
func (f *finder) toolRun(t *tool, step shell.Step, words []string) []run {
	if slices.ContainsFunc(words, func(word string) bool {
		option, _, _ := strings.Cut(word, "=")
		return asksForHelp(option) || listed(t.inert, option)
	}) {
		return nil
	}
	r := run{Step: step, tool: t, label: t.name}
	args := splitArguments(words, t.valued+" "+t.selectors+" "+t.configs)
	if t.adjust != nil {
		args = t.adjust(&r, args)
	}
	var operands []string
	for _, arg := range args {
		switch {
		case arg.option == "" && t.isOperand(r.Dir, arg.value):
			operands = append(operands, arg.value)
		case listed(t.selectors, arg.option), listed(t.switches, arg.option) && arg.value != "false",
			listed(t.configs, arg.option) && !isUsualConfig(arg.value):
			r.limits = append(r.limits, arg.String())
		}
	}
	if len(operands) > 0 && !f.namesEverything(r, operands) {
		for i, operand := range operands {
			operands[i] = strings.TrimSuffix(strings.TrimPrefix(operand, "./"), "/")
		}
		slices.Sort(operands)
		r.limits = append(r.limits, strings.Join(operands, " "))
	}
	return []run{r}
}

func (t *tool) isOperand(dir, word string) bool {
	if isNumber(word) || word == "true" || word == "false" {
		return false
	}
	return !t.pathsOnly || strings.ContainsAny(word, "/.:*$`") || dir == "" || textfile.Exists(dir, word)
}

// isUsualConfig tells a project's one configuration from, say, jest.e2e.config.js.
func isUsualConfig(path string) bool {
	for word := range strings.FieldsFuncSeq(filepath.Base(path), func(r rune) bool { return r == '.' }) {
		if !listed("jest vitest vite mocharc phpunit pytest pyproject tox setup package config ci dist js cjs mjs ts mts json yml yaml xml ini toml cfg", word) {
			return false
		}
	}
	return true
}

// namesEverything reports whether the operands take in all of the project's tests.
func (f *finder) namesEverything(r run, operands []string) bool {
	var folders []string
	for _, operand := range operands {
		if operand == ownPackage {
			return r.Dir != "" && !hasTestFile(r.Dir, r.tool.extensions, func(rel string) bool { return strings.Contains(rel, "/") })
		}
		if folder, pattern, ok := strings.Cut(operand, "/**/"); ok && strings.HasPrefix(pattern, "*") {
			operand = folder
		}
		path := from(r.Dir, operand)
		if path == r.Dir {
			return true
		}
		if path != "" && filepath.Dir(path) == r.Dir && textfile.IsDir(path) {
			folders = append(folders, filepath.Base(path))
		}
	}
	// Samples and scripts named like tests do not make the tests folder a part.
	usual := slices.ContainsFunc(folders, isTestFolder)
	return len(folders) > 0 && r.tool.extensions != "" && !hasTestFile(r.Dir, r.tool.extensions, func(rel string) bool {
		top, _, _ := strings.Cut(rel, "/")
		return !slices.Contains(folders, top) && (!usual || !listed("examples example docs scripts tools benchmarks", top))
	})
}

func isNumber(word string) bool {
	return word != "" && strings.Trim(word, "0123456789") == ""
}

// optionsFromEnv returns the words of a variable that a runner reads options from.
func optionsFromEnv(env []string, name string) []string {
	for _, assignment := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(assignment, name+"="); ok {
			return strings.Fields(value)
		}
	}
	return nil
}
