package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/project/shell"
)

// A taskRunner is a program such as just or tox, whose recipes are not read. Its lists are separated by spaces.
type taskRunner struct {
	programs string
	files    string // where its tasks are defined

	// runWords are the subcommands and options that may come before the task's name.
	runWords string

	// packageScripts is set if its tasks are the scripts of a workspace's packages.
	packageScripts bool

	// testsByDefault is set if it runs tests whatever the task is called, unless it is given one of noRunWords.
	testsByDefault bool
	noRunWords     string
}

var taskRunners = []taskRunner{
	{programs: "just", files: "justfile Justfile .justfile"},
	{programs: "task", files: "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml"},
	{programs: "rake", files: "Rakefile"},
	{programs: "turbo lerna nx", runWords: "run", packageScripts: true},
	{programs: "mise hatch deno ng", runWords: "run"},
	{programs: "poe"},
	{programs: "tox", files: "tox.ini tox.toml", runWords: "run r run-parallel p -p",
		testsByDefault: true, noRunWords: "-l -a --listenvs --notest --showconfig list config devenv"},
	{programs: "nox", files: "noxfile.py", testsByDefault: true, noRunWords: "-l --list"},
}

func taskRunnerFor(program string) *taskRunner {
	for i := range taskRunners {
		if listed(taskRunners[i].programs, program) {
			return &taskRunners[i]
		}
	}
	return nil
}

func (t *taskRunner) runs(step shell.Step) []run {
	args := trimWords(step.Args[1:], strings.Fields(t.runWords)...)
	switch {
	case slices.ContainsFunc(args, func(arg string) bool { return asksForHelp(arg) || listed(t.noRunWords, arg) }):
		return nil
	case t.testsByDefault:
		return []run{unknownRun(step, step.Program(), args)}
	case len(args) == 0:
		return nil
	}
	return asScript(step, args[0], args[1:], shell.Script{}, nil)
}

// inScriptFile counts running a file that is named for tests as a partial run.
func inScriptFile(step shell.Step) []run {
	args := step.Args
	if listed("sh bash zsh python node", step.Program()) {
		args = args[1:]
	} else if len(args) > 0 && !strings.Contains(args[0], "/") {
		return nil
	}
	if len(args) == 0 || !isTestScript(args[0]) || slices.ContainsFunc(args, asksForHelp) {
		return nil
	}
	if strings.HasSuffix(args[0], "bin/test") && filepath.IsAbs(args[0]) {
		return nil // the system's test command
	}
	file := filepath.ToSlash(filepath.Clean(args[0]))
	r := unknownRun(step, file, args[1:])
	r.limits = append(r.limits, file)
	return []run{r}
}
