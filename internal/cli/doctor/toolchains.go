package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/words"
	"chainguard/internal/check/driver"
	"chainguard/internal/check/syntax"
	"chainguard/internal/evidence"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

func (e *exam) toolchains() {
	e.git()
	if e.Session.Project.Scannable() {
		e.parsers()
		e.testRunner()
		e.checkers()
	}
}

func (e *exam) git() {
	banner, err := run(e.ctx, "git", []string{"--version"}, func(git *exec.Cmd) {
		if platform.IsStub(git.Path) {
			git.Err = exec.ErrNotFound
		}
	})
	switch {
	case err == nil:
		e.ok("git", "%s.", strings.TrimSpace(banner))
	case e.Session.Project.Tree.GitDir != "":
		e.report(Fault, "git", fmt.Sprintf("git does not run: %v.", err), "Install git, and put it on the PATH.")
	default:
		e.report(Note, "git", "git does not run; outside a repository it is not needed.", "")
	}
}

func (e *exam) parsers() {
	ctx, cancel := context.WithTimeout(e.ctx, 20*time.Second)
	defer cancel()
	files, err := worktree.Files(ctx, e.Session.Project.Tree.Root)
	if err != nil {
		level := Warning
		remedy := "Start in the project's own folder, or make it a git repository."
		if e.Session.Project.Tree.GitDir != "" && ctx.Err() == nil {
			level = Fault
			remedy = "Run `git status` here, and do as it says."
		}
		e.report(level, "files", fmt.Sprintf("The project's files cannot be listed, so what commands change is not seen: %v.", err), remedy)
		return
	}
	parsers, err := syntax.Parsers(&workspace.Workspace{Context: ctx, Root: e.Session.Project.Tree.Root}, files)
	if err != nil {
		e.report(Warning, "parsers", fmt.Sprintf("A parser did not answer: %v.", err),
			"See whether python3, php, rustfmt, ruby, javac, terraform and bash start in a terminal.")
	}
	var exact []string
	for _, parser := range parsers {
		message := fmt.Sprintf("Syntax errors in %s block nothing: %s.", parser.Language, parser.Doubt)
		switch {
		case parser.Doubt == "":
			exact = append(exact, parser.Language)
		case parser.Needs == "":
			e.report(Note, "parsers", message, "")
		default:
			e.report(Warning, "parsers", message, "Install "+parser.Needs+" in the project's version, outside the project and on the PATH.")
		}
	}
	if len(exact) > 0 {
		e.ok("parsers", "An exact parser caught a planted error in: %s.", strings.Join(exact, ", "))
	}
	e.unchecked(files)
}

// unchecked names the kinds of code in the project that no check reads, and what the checks leave out in the others.
func (e *exam) unchecked(files []string) {
	counts := map[string]int{}
	for _, file := range files {
		if filekind.IsProgram(file) && (!syntax.Check.Applies(file) || path.Ext(file) == "") {
			counts[cmp.Or(path.Ext(file), path.Base(file))]++
		}
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, fmt.Sprintf("%s (%d)", kind, counts[kind]))
	}
	if len(kinds) > 0 {
		e.report(Note, "parsers", "The syntax of these files is not checked: "+strings.Join(kinds, ", ")+".", "")
	}
	if gaps := driver.Gaps(files); len(gaps) > 0 {
		e.report(Note, "parsers", "Not checked: "+strings.Join(gaps, "; ")+".", "")
	}
}

// testRunner only looks for the program: to run it would be to run the project's code.
func (e *exam) testRunner() {
	commands := evidence.AllCommands(e.Session)
	if len(commands) == 0 {
		e.report(Note, "tests", "No test command was found, so no passing run is asked for.",
			"If the project has tests, set tests.command in .chainguard/config.yaml.")
	}
	for _, command := range commands {
		about := fmt.Sprintf("The test command is `%s` (from %s)", command.Line, command.Source)
		if len(commands) > 1 {
			about = fmt.Sprintf("The %s run with `%s` (from %s)", words.Some(command.Suites, 4, " and "), command.Line, command.Source)
		}
		if program := missingProgram(command.Line, evidence.Dir(e.Session, e.Session.Project.Tree)); program != "" {
			e.report(Warning, "tests", about+", but "+program+" is not installed.",
				"Install it, or set tests.command in .chainguard/config.yaml.")
		} else {
			e.ok("tests", "%s.", about)
		}
	}
}

// missingProgram judges only a line's first program, which may bring the later ones.
func missingProgram(line, dir string) string {
	if strings.Contains(line, "PATH") {
		return ""
	}
	steps := shell.Parse(line, dir).Steps
	index := slices.IndexFunc(steps, func(step shell.Step) bool { return len(step.Args) > 0 && step.Args[0] != "cd" })
	if index < 0 {
		return ""
	}
	step := steps[index]
	program := step.Args[0]
	if step.Dynamic || step.Dir == "" || slices.Contains(strings.Fields(". source export set unset eval ulimit umask pushd"), program) {
		return ""
	}
	path := program
	if strings.ContainsAny(path, `/\`) && !filepath.IsAbs(path) {
		path = filepath.Join(step.Dir, path)
	}
	if _, err := exec.LookPath(path); err == nil {
		return ""
	}
	return program
}
