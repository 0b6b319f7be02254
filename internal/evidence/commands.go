package evidence

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project"
	"chainguard/internal/project/config"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// maxRememberedWords bounds the search for the part of a command that runs a whole suite.
const maxRememberedWords = 16

// A Command is a line that the server can run in [Dir].
type Command struct {
	Line, Source string

	// Suites names what it tests.
	Suites []string
}

// Commands returns what the server would run, once approved: the suites of the task's changed files or,
// without any, those of the folder, or else all of the project's.
func Commands(s *session.Session) []Command {
	tree := s.Project.Tree
	layout := Layout(s, tree)
	var chosen []*suites.Suite
	if t, _ := task.Current(s); t != nil && t.Worktree == tree.Root { // without the task, the folder's suites are the best answer
		for _, file := range t.ChangedFiles() {
			if filekind.NeedsTests(file) {
				chosen = append(chosen, layout.Of(file)...)
			}
		}
	}
	if here, _ := project.Within(tree.Root, Dir(s, tree)); len(chosen) == 0 {
		chosen = layout.Here(here)
	}
	if len(chosen) == 0 && s.Project.Scannable() {
		chosen = layout.All()
	}
	return commandsOf(s, layout, chosen)
}

// AllCommands returns the command of every suite in the project.
func AllCommands(s *session.Session) []Command {
	layout := Layout(s, s.Project.Tree)
	if !s.Project.Scannable() {
		return commandsOf(s, layout, nil)
	}
	return commandsOf(s, layout, layout.All())
}

func commandsOf(s *session.Session, layout *suites.Layout, chosen []*suites.Suite) (commands []Command) {
	tree := s.Project.Tree
	if line := storedOverride(s).Line(); line != "" {
		commands = append(commands, Command{Line: line, Source: overrideSource})
		if !approval.Remembered(s, Request(s, tree, line)) {
			return commands
		}
	}
	dir := Dir(s, tree)
	for i, suite := range chosen {
		if slices.Contains(chosen[:i], suite) {
			continue
		}
		command := suite.Command
		// An approved command stays, so that the user is not asked about each new spelling.
		working := BestCommand(s, tree, layout, suite)
		if working.Text != command.Text && !approval.Remembered(s, Request(s, tree, lineIn(dir, tree, command))) {
			command = working
		}
		line := lineIn(dir, tree, command)
		if index := slices.IndexFunc(commands, func(c Command) bool { return c.Line == line }); index >= 0 {
			commands[index].Suites = append(commands[index].Suites, suite.Name())
		} else {
			commands = append(commands, Command{Line: line, Source: command.Source, Suites: []string{suite.Name()}})
		}
	}
	return commands
}

// lineIn returns a command as it is typed in a folder.
func lineIn(dir string, tree worktree.Tree, command suites.Command) string {
	if rel, err := filepath.Rel(dir, tree.Abs(command.From)); err == nil {
		command.From = filepath.ToSlash(rel)
	}
	return command.Line()
}

func workingCommand(tree worktree.Tree, suite *suites.Suite) note.JSON {
	return note.WorkingCommand(tree.Root, suite.Name())
}

// BestCommand returns the user's command for a suite, or else the one that last worked, or else the detected one.
func BestCommand(s *session.Session, tree worktree.Tree, layout *suites.Layout, suite *suites.Suite) suites.Command {
	var working suites.Command
	if !suite.Command.Configured && workingCommand(tree, suite).Load(s, &working) && layout.WouldRun(working, suite) {
		return working
	}
	return suite.Command
}

// Command returns the line that runs a suite from the folder that the client was started in, or "" if none is known.
func (a *Assessor) Command(suite *suites.Suite) string {
	dir := a.tree.Root
	if a.tree.Root == a.session.Project.Tree.Root {
		dir = a.session.Project.Start
	}
	return lineIn(dir, a.tree, BestCommand(a.session, a.tree, a.layout, suite))
}

// Advice says how to get the evidence that a suite lacks.
func (a *Assessor) Advice(state SuiteState) string {
	s := a.session
	line := a.Command(state.Suite)
	override := storedOverride(s).Line()
	unapproved := override != "" && !approval.Remembered(s, Request(s, a.tree, override))
	switch {
	case state.Evidence == task.Failed:
		return "Fix them and run them again."
	case state.remedy != "":
		return state.remedy
	case unapproved:
		return "`" + override + "` is not approved in its current form, so call chainguard_run_tests, which asks the user."
	case line == "":
		return "Run the whole suite."
	case s.Hookless:
		return "Call chainguard_run_tests, which runs `" + line + "`; no other run is seen."
	case a.layout.Repeats(BestCommand(s, a.tree, a.layout, state.Suite), state.passed):
		return "`" + line + "` has run, but did not show that it runs all the " + state.Suite.Name() +
			". Run them directly, or ask the user to set tests.suites in the config."
	case a.isRepositorysOwn(state.Suite):
		return "The repository's config, not Chainguard or the user, names `" + line + "` as the test command. If it only runs tests, run it."
	}
	return "Run `" + line + "`."
}

// isRepositorysOwn reports whether a suite's command is text from the repository's config that the user has not approved.
func (a *Assessor) isRepositorysOwn(suite *suites.Suite) bool {
	p := a.session.Project
	command := suite.Command.Text
	listed := slices.ContainsFunc(p.Config.Tests.Suites, func(configured config.Suite) bool { return configured.Command == command })
	shared := (listed && p.SetByRepository("tests.suites")) || (command == p.Config.Tests.Command && p.SetByRepository("tests.command"))
	return shared && !approval.Remembered(a.session, Request(a.session, a.tree, command))
}

// rememberCommands notes, for each suite whose tests ran, the command that worked, without what narrowed it.
func (run *Run) rememberCommands(s *session.Session, e Execution) (ops []session.Op) {
	var layout *suites.Layout
	for _, part := range run.parts(e.Tree.Root) {
		if part.Outcome != runner.Passed && (part.Outcome != runner.Failed || part.Failed == 0) {
			continue
		}
		if layout == nil {
			layout = Layout(s, e.Tree)
		}
		for _, suite := range layout.Behind(part.Selection) {
			candidates := spellings(s, e)
			if i := slices.IndexFunc(candidates, func(c suites.Command) bool { return layout.WouldRun(c, suite) }); i >= 0 {
				ops = append(ops, workingCommand(e.Tree, suite).Set(s, candidates[i]))
			}
		}
	}
	return ops
}

// spellings lists the test commands in an execution, the last one first, each followed by its shorter beginnings.
func spellings(s *session.Session, e Execution) (commands []suites.Command) {
	activation := ""
	inVariables := e.Script.Only(e.Command, func(shell.Step) bool { return true }).Withheld
	for _, step := range e.Script.Steps {
		from, inside := project.Within(e.Tree.Root, step.Dir)
		if len(step.Args) == 2 && (step.Args[0] == "source" || step.Args[0] == ".") {
			script, _ := filepath.Rel(e.Tree.Root, project.Absolute(step.Dir, step.Args[1]))
			activation = script
		}
		if !inside || step.Dir == "" || step.Dynamic || !runner.Recognise(shell.Script{Steps: []shell.Step{step}}, e.Tree.Root, "") {
			continue
		}
		text := ""
		if activation != "" {
			script, _ := filepath.Rel(step.Dir, e.Tree.Abs(activation))
			text = "source " + words.ShellWord(filepath.ToSlash(script)) + " && "
		}
		for _, assignment := range step.Env {
			name, value, _ := strings.Cut(assignment, "=")
			text += name + "=" + words.ShellWord(value) + " "
		}
		for _, arg := range step.Args[:min(len(step.Args), maxRememberedWords)] {
			if text += words.ShellWord(arg); s.Project.Redact(inVariables.Hide(text)) == text {
				commands = append(commands, suites.Command{Text: text, From: from, Source: "an earlier run"})
			}
			text += " "
		}
	}
	slices.Reverse(commands)
	return commands
}
