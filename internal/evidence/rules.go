package evidence

import (
	"slices"

	"chainguard/internal/lang/suites"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// A boundCommand is one whose runs are stored, and the folder that it runs in.
type boundCommand struct{ text, dir string }

// boundCommands returns the commands of a task's criteria and of the rules. t may be nil.
func boundCommands(s *session.Session, t *task.Task, tree worktree.Tree) (commands []boundCommand) {
	for _, command := range Checks(t) {
		commands = append(commands, boundCommand{command, Dir(s, tree)})
	}
	for _, rule := range rules.AboutChanges(s, instinct.MustPass) {
		commands = append(commands, boundCommand{rule.MustPass, tree.Root})
	}
	return commands
}

// RuleLine returns a rule's command, which runs in the root, as it is typed in [Dir].
func RuleLine(s *session.Session, tree worktree.Tree, command string) string {
	return lineIn(Dir(s, tree), tree, suites.Command{Text: command, From: "."})
}

// Checklist returns the commands of a task's criteria, and those of the approved rules that its change concerns. t may be nil.
func Checklist(s *session.Session, t *task.Task) []string {
	commands := Checks(t)
	for _, rule := range rules.AboutChanges(s, instinct.MustPass) {
		if t == nil || !rule.Approved || !slices.ContainsFunc(t.ChangedFiles(), rule.Spec().Covers) {
			continue
		}
		if line := RuleLine(s, s.Project.Tree, rule.MustPass); !slices.Contains(commands, line) {
			commands = append(commands, line)
		}
	}
	return commands
}
