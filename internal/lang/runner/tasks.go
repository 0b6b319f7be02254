package runner

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/shell"
)

// A taskRunner is a program such as just or tox. Its lists are separated by spaces.
type taskRunner struct {
	programs string
	files    string // where its tasks are defined

	// recipe reads a task from one of the files. It is nil if they cannot be read.
	recipe func(dir, file, name string) recipe

	// runWords are the subcommands and options that may come before the task's name.
	runWords string

	// ownOptions leave no test out. They are in the form of [shell.Syntax.Options].
	ownOptions string

	// nameOptions are options whose values name the tasks.
	nameOptions string

	// packageScripts is set if its tasks are the scripts of a workspace's packages.
	packageScripts bool

	// testsByDefault is set if it runs tests whatever the task is called, unless it is given one of noRunWords.
	testsByDefault bool
	noRunWords     string

	// notApproved is set if its files are not part of what the user approves.
	notApproved bool
}

func taskRunners() []taskRunner {
	const pyproject = "pyproject.toml"
	return []taskRunner{
		{programs: "just", files: "justfile Justfile .justfile", recipe: justRecipe, noRunWords: "-n --dry-run -l --list -s --show"},
		{programs: "task", files: "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml", recipe: taskfileRecipe,
			ownOptions: "-f --force -s", noRunWords: "-n --dry -l --list --summary"},
		{programs: "rake", files: "Rakefile", noRunWords: rakeListOptions},
		{programs: "turbo lerna", runWords: "run", packageScripts: true, noRunWords: "--dry --dry-run --dry=json --graph",
			ownOptions: "--force --continue --concurrency= --output-logs= --log-order= --ui= --no-cache --cache= --no-daemon --stream --parallel"},
		{programs: "nx", runWords: "run run-many", packageScripts: true, nameOptions: "-t --target --targets", noRunWords: "--graph show",
			ownOptions: "--all --skip-nx-cache --skipNxCache --parallel? --output-style= --outputStyle= --no-tui --nx-bail"},
		{programs: "mise", runWords: "run r", files: "mise.toml .mise.toml", recipe: miseRecipe, notApproved: true,
			noRunWords: "-n --dry-run",
			ownOptions: "-f --force"},
		{programs: "poe", files: pyproject, recipe: pythonRecipe("tool", "poe", "tasks"), notApproved: true},
		{programs: "pdm", runWords: "run", files: pyproject, recipe: pythonRecipe("tool", "pdm", "scripts"), notApproved: true},
		{programs: "hatch", runWords: "run", files: pyproject, recipe: pythonRecipe("tool", "hatch", "envs", "default", "scripts"),
			notApproved: true, ownOptions: "-a --all -c --cover"},
		{programs: "pipenv", runWords: "run", files: "Pipfile", recipe: pythonRecipe("scripts"), notApproved: true},
		{programs: "pixi", runWords: "run", files: "pixi.toml", recipe: pythonRecipe("tasks"), notApproved: true},
		{programs: "deno", runWords: "run task", files: "deno.json", recipe: denoRecipe, notApproved: true},
		{programs: "ng", runWords: "run", ownOptions: "--watch? --no-watch --browsers= --code-coverage --no-progress"},
		{programs: "tox", files: "tox.ini tox.toml", runWords: "run r run-parallel p", nameOptions: "-e",
			ownOptions:     "-p? --parallel? -r --recreate",
			testsByDefault: true, noRunWords: "-l -a --listenvs --notest --showconfig list config devenv"},
		{programs: "nox", files: "noxfile.py", nameOptions: "-s -e --session --sessions", ownOptions: "-r -R -p= --python=",
			testsByDefault: true, noRunWords: "-l --list"},
		// The build tools of languages that have no runner here.
		{programs: "mix swift flutter dart bazel bazelisk sbt mill stack cabal lein forge wasm-pack dune meson gleam nimble rebar3 zig elm-test",
			runWords: "build", ownOptions: "--node --headless --chrome --firefox --all --summary="},
	}
}

func taskRunnerFor(program string) *taskRunner {
	for _, t := range taskRunners() {
		if listed(t.programs, program) {
			return &t
		}
	}
	return nil
}

// parse returns the tasks that the arguments name, and the arguments that may narrow them.
func (t *taskRunner) parse(args []string) (names, extra []string) {
	syntax := shell.Syntax{Options: t.ownOptions}.WithValues(t.nameOptions)
	args = trimWords(args, strings.Fields(t.runWords)...)
	for i := 0; i < len(args); i++ {
		option, _, attached := strings.Cut(args[i], "=")
		width := 1
		if !attached && i+1 < len(args) && (listed(t.nameOptions, option) || listed(t.ownOptions, option+"=")) {
			width = 2
		}
		switch {
		case args[i] == "--":
			return names, append(extra, args[i+1:]...)
		case listed(t.nameOptions, option):
			names = append(names, strings.Split(syntax.Parse(args[i : i+width])[0].Value, ",")...)
		case listed(t.ownOptions, option) || listed(t.ownOptions, option+"=") || listed(t.ownOptions, option+"?"):
		case len(names) == 0 && !t.testsByDefault && !strings.HasPrefix(option, "-") && option != "affected":
			names = append(names, args[i])
		case t.packageScripts && len(extra) == 0 && (isChore(args[i]) || isTestName(args[i])):
			names = append(names, args[i])
		default:
			extra = append(extra, args[i])
		}
		i += width - 1
	}
	return names, extra
}

func (f *finder) inTaskRunner(step shell.Step, t *taskRunner) []run {
	if slices.ContainsFunc(step.Args[1:], func(arg string) bool { return asksForHelp(arg) || listed(t.noRunWords, arg) }) {
		return nil
	}
	names, extra := t.parse(step.Args[1:])
	if t.testsByDefault {
		return environmentRuns(step, names, extra)
	}
	step.OwnsFailure = step.OwnsFailure && len(names) == 1
	var runs []run
	for _, name := range names {
		body, found, defined := f.inTask(step, t, name, extra)
		found = asScript(step, name, extra, body, found)
		if len(found) == 0 && defined {
			found = mayRunTests(step, step.Program()+" "+name)
		}
		for i := range found {
			found[i].several = found[i].several || t.packageScripts
		}
		runs = append(runs, found...)
	}
	return runs
}

// environmentRuns makes a run of tox or nox. An environment that only picks a version of Python leaves no test out.
func environmentRuns(step shell.Step, names, extra []string) []run {
	tests := slices.DeleteFunc(slices.Clone(names), isChore)
	if len(names) > 0 && len(tests) == 0 {
		return nil
	}
	r := unknownRun(step, step.Program(), extra)
	if !slices.ContainsFunc(tests, func(name string) bool {
		version, _, _ := strings.Cut(name, "-")
		return listed("py pypy ALL", strings.TrimRight(version, "0123456789.")) || isNumber(strings.ReplaceAll(version, ".", "")) ||
			namesAllTests(version)
	}) {
		r.limitTo(tests)
		r.tentative = len(tests) > 0 && !words.ContainsAny(strings.Join(tests, " "), "test", "unit", "integration", "e2e", "cov")
	}
	return []run{r}
}
