// Package evidence ties test runs and checks to the exact code that they ran on.
package evidence

import (
	"errors"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const overrideSource = "test_config"

// An Override is a test command set through a tool. It is also the parameters of test_config.
type Override struct {
	Command string `json:"command" doc:"auto goes back to the detected one"`
	Args    string `json:"args"`
	Timeout int    `json:"timeout" range:"1 7200" doc:"Seconds; 300 unless configured"`
}

// Dir is where a worktree's tests and checks run: its root or, in a repository
// of many packages, the one that the client was started in.
func Dir(s *session.Session, tree worktree.Tree) string {
	if tree.Root == s.Project.Tree.Root && s.Project.Start != s.Project.Tree.Root {
		if _, own := runner.Detect(s.Project.Start); own {
			return s.Project.Start
		}
	}
	return tree.Root
}

func storedOverride(s *session.Session) (override Override) {
	note.TestCommand.Load(s, &override)
	return override
}

// Merge returns the override that results from applying o to the stored one.
func (o Override) Merge(s *session.Session) (Override, error) {
	merged := storedOverride(s)
	if o.Command == "auto" {
		merged.Command, merged.Args = "", ""
	} else if o.Command != "" {
		merged.Command, merged.Args = o.Command, ""
	}
	if o.Timeout != 0 {
		merged.Timeout = o.Timeout
	}
	if o.Args != "" {
		merged.Args = o.Args
	}
	if merged.Command == "" && merged.Args != "" {
		commands := Commands(s)
		if len(commands) != 1 {
			return merged, errors.New("no single test command is known that args could be added to; give command too")
		}
		merged.Command = commands[0].Line
	}
	_, err := task.CleanCommand(s, merged.Line())
	return merged, err
}

// Line is the whole command line.
func (o Override) Line() string { return strings.TrimSpace(o.Command + " " + o.Args) }

// Store makes the override the project's. The open task's receipt will say so.
func (o Override) Store(s *session.Session) error {
	set := note.TestCommand.Set(s, o)
	if before := Commands(s); o.Command == "" || (len(before) == 1 && before[0].Line == o.Line()) {
		return s.Write(set)
	}
	return s.Write(set, task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}.Add(task.Amendment, "test command set to: "+o.Line()))
}

// Timeout is the limit on one run by the server.
func Timeout(s *session.Session) time.Duration {
	seconds := storedOverride(s).Timeout
	if seconds == 0 {
		seconds = s.Project.Config.Tests.TimeoutSeconds
	}
	return time.Duration(seconds) * time.Second
}

// Layout returns a worktree's suites, with the user's commands in place of detected ones.
func Layout(s *session.Session, tree worktree.Tree) *suites.Layout {
	return suites.New(tree.Root, configured(s, tree))
}

// configured returns the commands that the user chose. The model's choice
// counts only once the user has approved it. Otherwise it could choose `true`.
func configured(s *session.Session, tree worktree.Tree) (commands []suites.Command) {
	const configSource = "config.yaml"
	tests := s.Project.Config.Tests
	for _, suite := range tests.Suites {
		commands = append(commands,
			suites.Command{Text: suite.Command, From: suite.Path, Covers: suite.Covers, Source: configSource, Configured: true})
	}
	whole := suites.Command{Text: tests.Command, Source: configSource, Configured: true}
	if line := storedOverride(s).Line(); line != "" && approval.Remembered(s, Request(s, tree, line)) {
		whole.Text = line
		whole.Source = overrideSource
	}
	if whole.Text != "" {
		whole.From, _ = project.Within(tree.Root, Dir(s, tree))
		commands = append(commands, whole)
	}
	return commands
}

// configuredIn returns the user's command that an execution is judged against, as typed in the root, or "".
// It counts as a test run even if no runner can be seen in it.
func configuredIn(s *session.Session, e Execution) (line string) {
	commands := configured(s, e.Tree)
	for _, command := range commands {
		line = command.Line()
		if len(commands) > 1 && slices.ContainsFunc(shell.Parse(command.Text, e.Tree.Abs(command.From)).Steps, func(want shell.Step) bool {
			return len(want.Args) > 0 && want.Args[0] != "cd" && slices.ContainsFunc(e.Script.Steps, func(step shell.Step) bool {
				return step.Dir == want.Dir && slices.Equal(step.Args[:min(len(step.Args), len(want.Args))], want.Args)
			})
		}) {
			break
		}
	}
	return line
}

// Request is the approval that the server needs to run a command. It expires
// when the script behind the command changes.
func Request(s *session.Session, tree worktree.Tree, command string) approval.Request {
	resolved := runner.Resolve(command, Dir(s, tree))
	question := "Let Chainguard run this command in " + s.Project.Tree.Root + ", now and later?\n" + words.Block(command, len(command)*3+2)
	if meaning := strings.TrimSpace(strings.TrimPrefix(resolved, command)); meaning != "" {
		question += "\nIt stands for:\n" + words.Block(meaning, 1200)
	}
	return approval.Request{Kind: approval.KindCommand, Subject: command, Content: resolved, Question: question, Lasting: true}
}

// OverrideRequests is what a call of test_config needs for its command to count.
func OverrideRequests(s *session.Session, given Override) []approval.Request {
	merged, err := given.Merge(s)
	if err != nil || given.Command+given.Args == "" || merged.Command == "" {
		return nil
	}
	return []approval.Request{Request(s, s.Project.Tree, merged.Line())}
}

// SuiteRequests is what running the tests needs.
func SuiteRequests(s *session.Session) (requests []approval.Request) {
	for _, command := range Commands(s) {
		requests = append(requests, Request(s, s.Project.Tree, command.Line))
	}
	return requests
}

// CommandRequests is what running the commands of some suites needs.
func CommandRequests(s *session.Session, commands []suites.Command) (requests []approval.Request) {
	tree := s.Project.Tree
	for _, command := range commands {
		requests = append(requests, Request(s, tree, lineIn(Dir(s, tree), tree, command)))
	}
	return requests
}

// ChecklistRequests is what running a task's bound criteria needs. t may be nil.
func ChecklistRequests(s *session.Session, t *task.Task) []approval.Request {
	requests := endpoint.ChecklistRequests(s, t)
	for _, command := range Checklist(s, t) {
		requests = append(requests, Request(s, s.Project.Tree, command))
	}
	return requests
}
