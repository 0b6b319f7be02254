package runner

import (
	"path/filepath"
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
		{programs: "mise", runWords: "run r", files: "mise.toml .mise.toml", recipe: miseRecipe, notApproved: true, noRunWords: "-n --dry-run",
			ownOptions: "-f --force"},
		{programs: "poe", files: pyproject, recipe: pythonRecipe("tool", "poe", "tasks"), notApproved: true},
		{programs: "pdm", runWords: "run", files: pyproject, recipe: pythonRecipe("tool", "pdm", "scripts"), notApproved: true},
		{programs: "hatch", runWords: "run", files: pyproject, recipe: pythonRecipe("tool", "hatch", "envs", "default", "scripts"),
			notApproved: true, ownOptions: "-a --all -c --cover"},
		{programs: "pipenv", runWords: "run", files: "Pipfile", recipe: pythonRecipe("scripts"), notApproved: true},
		{programs: "pixi", runWords: "run", files: "pixi.toml", recipe: pythonRecipe("tasks"), notApproved: true},
		{programs: "deno", runWords: "run task", files: "deno.json", recipe: denoRecipe, notApproved: true},
		{programs: "ng", runWords: "run", ownOptions: "--watch? --no-watch --browsers= --code-coverage --no-progress"},
		{programs: "tox", files: "tox.ini tox.toml", runWords: "run r run-parallel p", nameOptions: "-e", ownOptions: "-p? --parallel? -r --recreate",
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
		return listed("py pypy ALL", strings.TrimRight(version, "0123456789.")) || isNumber(strings.ReplaceAll(version, ".", "")) || namesAllTests(version)
	}) {
		r.limitTo(tests)
		r.tentative = len(tests) > 0 && !words.ContainsAny(strings.Join(tests, " "), "test", "unit", "integration", "e2e", "cov")
	}
	return []run{r}
}

// inScriptFile lists the runs of one of the project's own scripts.
func (f *finder) inScriptFile(step shell.Step) []run {
	args := step.Args
	interpreted := listed("python node ruby php tsx perl", step.Program())
	if interpreted || listed("sh bash zsh dash", step.Program()) {
		_, args = shell.SyntaxOf(step.Program()).ParseLeading(args[1:])
	} else if !strings.Contains(args[0], "/") {
		return nil
	}
	if len(args) == 0 || slices.ContainsFunc(args, asksForHelp) || step.Effect == shell.ReadOnly {
		return nil
	}
	path := from(step.Dir, args[0])
	file, inside := within(f.root, path)
	if !inside || words.ContainsAny("/"+file, "/node_modules/", "/vendor/", "/.venv/") {
		return nil
	}
	file = filepath.ToSlash(file)
	var body shell.Script
	var runs []run
	if !interpreted {
		body, runs = f.inShellFile(step, path, args[1:])
	}
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if interpreted || !isTestName(name) || strings.HasPrefix(file, ".") {
		// A file of tests that is run as a program may well run none.
		if len(runs) == 0 {
			runs = mayRunTests(step, file)
			runs[0].namedForTests = isTestName(name)
			runs[0].several = !interpreted
		}
		return runs
	}
	runs = asScript(step, name, args[1:], body, runs)
	if runs[0].runner == nil && runs[0].label == step.Program()+" "+name {
		runs[0].label = file
	}
	return runs
}

// inShellFile lists the runs in a shell script, and returns its steps.
func (f *finder) inShellFile(step shell.Step, path string, args []string) (shell.Script, []run) {
	text := readText(step.Dir, path)
	first, _, _ := strings.Cut(text, "\n")
	if hasShebang := strings.HasPrefix(first, "#!"); (hasShebang && !words.ContainsAny(first, "/sh", "bash", " sh", "zsh")) ||
		(!hasShebang && filepath.Ext(path) != ".sh") {
		return shell.Script{}, nil
	}
	own := filepath.ToSlash(path)
	text = strings.NewReplacer("$0", own, "${0}", own, "${BASH_SOURCE[0]}", own, "$BASH_SOURCE", own).Replace(text)
	text, takesArguments := withArguments(text, args)
	if strings.Contains(first, " -e") || slices.Contains(step.Args[:min(2, len(step.Args))], "-e") {
		text = "set -e\n" + text
	}
	body := shell.Parse(text, step.Dir)
	runs := slices.DeleteFunc(f.inBody(step, body), func(r run) bool { return r.tentative })
	if !takesArguments {
		for i := range runs {
			runs[i].limitTo(withoutVerbosity(args))
		}
	}
	// Which branch of a script is taken cannot be known, so then it is one run of which little is known.
	if len(runs) > 1 && slices.ContainsFunc(runs, func(r run) bool { return !r.ProvenBySuccess || r.Dir == "" }) {
		r := unknownRun(step, filepath.Base(path), args)
		r.several = true
		r.ProvenBySuccess = r.ProvenBySuccess && strings.Contains(text, "set -e")
		if !slices.ContainsFunc(runs, func(r run) bool { return len(r.limits)+len(r.operands) == 0 }) {
			r.limitTo([]string{r.label})
		}
		runs = []run{r}
	}
	return body, runs
}

// mayRunTests makes a run that counts only if the output has a runner's summary. What it selects is not known.
func mayRunTests(step shell.Step, label string) []run {
	return []run{{Step: step, label: label, limits: []string{label}, wrapped: true, tentative: true, several: true}}
}

// inOtherProgram covers programs that run tests of their own accord, and unknown launchers.
func inOtherProgram(step shell.Step) []run {
	subcommand := step.Subcommand()
	switch {
	case step.Effect != shell.Unknown || len(subcommand) == 0:
	case step.RunsGit("commit", "push"), // through a hook
		step.Program() == "cargo" && !listed("build check clippy fmt run doc add install bench tree", subcommand[0]),
		listed("pre-commit lefthook prek", step.Program()):
		return mayRunTests(step, step.Program()+" "+subcommand[0])
	case step.Program() == "git" || step.Program() == "gh":
	case MentionedIn(strings.Join(step.Args[1:], " ")):
		runs := mayRunTests(step, step.Program())
		runs[0].doubt = reasonLauncher
		return runs
	case subcommand[0] == "test":
		runs := mayRunTests(step, step.Program()+" test")
		runs[0].namedForTests = true
		return runs
	}
	return nil
}
