package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/shell"
)

// statusOptions let Mocha, Jest, pytest and RSpec exit with 0 although tests failed.
const statusOptions = "--pass-on-failing-test-suite --testFailureExitCode --suppress-tests-failed-exit-code --failure-exit-code"

func (t *runner) parseArguments(words []string) []shell.Argument {
	// After "--" come options for the runner's own test program, as in `cargo test -- --skip slow`.
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "--" })
	args := shell.Syntax{NoClusters: t.singleDashOnly}.WithValues(t.valueOptions, t.filterOptions, t.configOptions).Parse(words)
	return slices.DeleteFunc(args, func(arg shell.Argument) bool { return arg == shell.Argument{} })
}

// runs makes a run of the runner's command line, unless it runs no test.
func (t *runner) runs(step shell.Step, words []string) []run {
	args := t.parseArguments(words)
	if slices.ContainsFunc(args, func(arg shell.Argument) bool { return asksForHelp(arg.Option) || arg.Is(t.noRunOptions) }) {
		return nil
	}
	r := run{Step: step, runner: t, label: t.name}
	if t.adjust != nil {
		args = t.adjust(&r, args)
	}
	if r.isNoTest {
		return nil
	}
	var operands []string
	for _, arg := range args {
		switch {
		case arg.Option == "" && t.isOperand(r.Dir, arg.Value):
			operands = append(operands, arg.Value)
		case arg.Is(t.filterOptions),
			arg.Is(t.filterFlags) && arg.Value != "false",
			arg.Is(t.configOptions) && !t.isUsualConfig(arg.Value):
			r.limits = append(r.limits, arg.String())
		case arg.Is(statusOptions):
			r.ProvenBySuccess = false
		case arg.Is(t.variantOptions):
			r.addVariant(arg)
		case arg.Is(t.settingOptions):
			r.settings = append(r.settings, arg.String())
		}
	}
	if len(operands) > 0 && !r.namesEverything(operands) {
		r.loose = t.operandsMatchAnywhere &&
			!slices.ContainsFunc(operands, func(operand string) bool { return strings.HasPrefix(operand, ".") || filepath.IsAbs(operand) })
		for i, operand := range operands {
			operands[i] = strings.TrimSuffix(strings.TrimPrefix(operand, "./"), "/")
		}
		slices.Sort(operands)
		r.operands = operands
	}
	return []run{r}
}

// moveTo applies the options that name the folder in which the runner works.
func (r *run) moveTo(args []shell.Argument, options string) {
	for _, arg := range args {
		if arg.Is(options) {
			r.Dir = from(r.Dir, arg.Value)
		}
	}
}

// asOperands turns the values of the listed options into operands.
func asOperands(args []shell.Argument, options string) []shell.Argument {
	for i, arg := range args {
		if arg.Is(options) {
			args[i].Option = ""
		}
	}
	return args
}

// isUsualConfig distinguishes a project's main configuration from one such as jest.e2e.config.js.
func (t *runner) isUsualConfig(path string) bool {
	const neutral = "vite pyproject tox setup package config ci dist js cjs mjs ts mts json yml yaml xml ini toml cfg"
	own := strings.NewReplacer(".", " ", "*", "").Replace(t.configFiles)
	for word := range strings.FieldsFuncSeq(filepath.Base(path), func(r rune) bool { return r == '.' }) {
		if !listed(neutral, word) && !listed(own, word) {
			return false
		}
	}
	return true
}

func (t *runner) isOperand(dir, word string) bool {
	if isNumber(word) || word == "true" || word == "false" {
		return false
	}
	return !t.pathsOnly || strings.ContainsAny(word, "/.:*$`") || dir == "" || textfile.Exists(dir, word)
}

// namesEverything reports whether the operands cover all of the project's tests.
func (r run) namesEverything(operands []string) bool {
	var folders []string
	for _, operand := range operands {
		if operand == ownPackage {
			return r.Dir != "" && !hasTestFile(r.Dir, r.runner.language, func(rel string) bool { return strings.Contains(rel, "/") })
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
	// Samples and scripts named like tests do not make a run of the tests folder partial.
	usual := slices.ContainsFunc(folders, isTestFolder)
	return len(folders) > 0 && !r.runner.findsByManifest && !hasTestFile(r.Dir, r.runner.language, func(rel string) bool {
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
