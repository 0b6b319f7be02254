package linters

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
)

func ruff() *Recipe {
	return &Recipe{
		extensions: ".py .pyi", configs: []string{".ruff.toml", "ruff.toml", "pyproject.toml:[tool.ruff"},
		programs: []string{"ruff"}, folders: pythonFolders,
		arguments: "check --no-fix --no-fix-only --no-cache --force-exclude --output-format=json", read: readRuff,
	}
}

func readRuff(output string, _ int) (problems []Problem, found bool) {
	report, found := documentWith(output, "#")
	for _, entry := range report.Array() {
		code := entry.Get("code").Str
		isSyntax := code == "" || isOneOf(code, "invalid-syntax E999")
		// These are Pyflakes' and Pylint's errors, and a debugger that was left in. What is merely unused breaks nothing.
		isError := words.HasAnyPrefix(code, "F4", "F5", "F6", "F7", "F8", "F9", "PLE", "T100") && !isOneOf(code, "F401 F403 F405 F541 F841 F842")
		problems = append(problems, Problem{
			Path: entry.Get("filename").Str, Line: number(entry, "location.row"), Column: number(entry, "location.column"),
			Code: code, Text: entry.Get("message").Str, Level: errorIf(isSyntax || isError), Halts: isSyntax,
		})
	}
	return problems, found
}

func mypy() *Recipe {
	return &Recipe{
		extensions: ".py .pyi", configs: []string{"mypy.ini", ".mypy.ini", "pyproject.toml:[tool.mypy", "setup.cfg:[mypy"},
		writes:   []string{"*.ini:_report", "*.toml:_report", "*.cfg:_report", "*.ini:junit_xml", "*.toml:junit_xml", "*.cfg:junit_xml"},
		programs: []string{"mypy"}, folders: pythonFolders, loadsCode: true,
		arguments: "--no-pretty --no-color-output --show-column-numbers --show-error-codes --hide-error-end --no-install-types --interactive",
		calls:     callMypy, read: readMypy,
		adapt: func(c *Checker) {
			if !c.mypyListsFiles() {
				c.recipe.read = readMypyWithTests
			}
		},
	}
}

// mypyListsFiles reports whether the configuration says what to check.
func (c *Checker) mypyListsFiles() bool {
	section := regexp.MustCompile(`(?ms)^\[(tool\.)?mypy\].*?(^\[|\z)`).FindString(c.text(c.config))
	return regexp.MustCompile(`(?m)^\s*(files|packages|modules)\s*[=:]`).MatchString(section)
}

func callMypy(j Job) []Call {
	calls := []Call{{}}
	if !j.mypyListsFiles() {
		calls = withPaths(j.mypyTargets())
	}
	for i := range calls {
		calls[i] = j.withInterpreter("--python-executable", calls[i])
		calls[i].Env = append(calls[i].Env, "MYPY_CACHE_DIR="+j.Cache)
	}
	return calls
}

// mypyTargets returns the top-level packages and modules that have the files, or may import them.
// mypy refuses two of one name, so the first is kept. It also refuses a file twice, and a package includes
// its folders that have no __init__.py, such as Alembic's versions.
func (j Job) mypyTargets() (targets []string) {
	top := func(file string) string {
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if textfile.IsFile(filepath.Join(j.Folder(), dir, "__init__.py")) {
				file = dir
			}
		}
		return file
	}
	seen := map[string]bool{}
	for _, file := range j.withUsers(func(file string) string { return stem(top(file)) }) {
		if target := top(file); !seen[stem(target)] {
			seen[stem(target)] = true
			targets = append(targets, target)
		}
	}
	return targets
}

func readMypy(output string, exit int) ([]Problem, bool) {
	problems, found := readLines(output, exit)
	problems = slices.DeleteFunc(problems, func(p Problem) bool { return p.Level != Error }) // notes only explain an error
	for i, p := range problems {
		problems[i].Halts = exit == 2
		switch {
		case isOneOf(p.Code, "import import-not-found import-untyped"):
			problems[i].Level = Doubtful
		case words.HasAnyPrefix(p.Code, "no-untyped-", "no-any-", "untyped-", "redundant-", "unused-", "explicit-"),
			isOneOf(p.Code, "type-arg var-annotated ignore-without-code"):
			problems[i].Level = Style
		}
	}
	return problems, found && (exit == 0 || len(problems) > 0)
}

// readMypyWithTests is for a project that names what mypy checks on the command line. Most leave out their tests.
func readMypyWithTests(output string, exit int) ([]Problem, bool) {
	problems, found := readMypy(output, exit)
	problems = slices.DeleteFunc(problems, func(p Problem) bool { return p.Level == Style && filekind.IsTest(filepath.ToSlash(p.Path)) })
	for i, p := range problems {
		if filekind.IsTest(filepath.ToSlash(p.Path)) {
			problems[i].Level = Doubtful
		}
	}
	return problems, found
}

func pyright() *Recipe {
	return &Recipe{
		extensions: ".py .pyi", configs: []string{"pyrightconfig.json", "pyproject.toml:[tool.pyright", "pyproject.toml:[tool.basedpyright"},
		programs: []string{"pyright", "basedpyright"}, folders: pythonFolders, loadsCode: true,
		arguments: "--outputjson", env: []string{"PYRIGHT_PYTHON_IGNORE_WARNINGS=1"}, // or its wrapper asks PyPI for a newer version
		calls: func(j Job) []Call { return []Call{j.withInterpreter("--pythonpath", Call{})} }, read: readPyright,
	}
}

func readPyright(output string, exit int) (problems []Problem, found bool) {
	report, found := documentWith(output, "generalDiagnostics")
	for _, entry := range report.Get("generalDiagnostics").Array() {
		rule := entry.Get("rule").Str
		level := errorIf(entry.Get("severity").Str == "error" &&
			!words.HasAnyPrefix(rule, "reportUnused", "reportUnknown", "reportUnnecessary", "reportMissingType", "reportMissingParameterType"))
		if rule == "reportMissingImports" {
			level = min(level, Doubtful)
		}
		problems = append(problems, Problem{
			Path: entry.Get("file").Str, Line: number(entry, "range.start.line") + 1, Column: number(entry, "range.start.character") + 1,
			Code: rule, Text: entry.Get("message").Str, Level: level,
		})
	}
	return problems, found && exit <= 1
}

func (c *Checker) pythonEnv() *manifest.PythonEnv {
	return c.manifests.PythonEnv(filepath.Join(c.root, c.Dir))
}

func (c *Checker) pythonEnvFolders() []string {
	env := c.pythonEnv()
	if env == nil {
		return nil
	}
	return []string{filepath.Join(env.Dir, "bin"), filepath.Join(env.Dir, "Scripts"), env.Dir}
}

func pythonFolders(c *Checker) []string { return append(c.pythonEnvFolders(), project.SearchPath()...) }

// withInterpreter shows a type checker the project's packages. In a copy, those installed as editable must come from the copy.
func (j Job) withInterpreter(option string, call Call) Call {
	for python := range project.FindPrograms(j.pythonEnvFolders(), "python") {
		call.Arguments = append([]string{option, python}, call.Arguments...)
		var editable []string
		for _, dir := range j.pythonEnv().Paths()[1:] {
			if below, inside := project.Within(j.root, dir); inside && j.Tree != j.root {
				editable = append(editable, filepath.Join(j.Tree, below))
			}
		}
		if len(editable) > 0 {
			editable = append(editable, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
			call.Env = []string{"PYTHONPATH=" + strings.Join(editable, string(filepath.ListSeparator))}
		}
		break
	}
	return call
}
