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
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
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

// A Suite is the command that tests the project.
type Suite struct {
	runner.Suite
	Timeout time.Duration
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
		suite, found := Find(s, s.Project.Tree)
		if !found {
			return merged, errors.New("no test command is known that args could be added to; give command too")
		}
		merged.Command = suite.Command
	}
	_, err := task.CleanCommand(s, merged.Line())
	return merged, err
}

// Line is the whole command line.
func (o Override) Line() string { return strings.TrimSpace(o.Command + " " + o.Args) }

// Store makes the override the project's. The open task's receipt will say so.
func (o Override) Store(s *session.Session) error {
	set := note.TestCommand.Set(s, o)
	if before, found := Find(s, s.Project.Tree); o.Command == "" || (found && before.Command == o.Line()) {
		return s.Write(set)
	}
	return s.Write(set, task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}.Add(task.Amendment, "test command set to: "+o.Line()))
}

// Find returns the test command that the server would run, once approved.
func Find(s *session.Session, tree worktree.Tree) (Suite, bool) {
	if suite, found := rootSuite(s, tree); found {
		return suite, true
	}
	tasks, _ := task.AllOpen(s)
	t := task.In(tasks, tree.Root)
	if s.ID == "" && tree.Root == s.Project.Tree.Root {
		t, _ = task.Current(s) // a terminal has no session, and means the task last worked on
	}
	return nestedSuite(s, tree, t)
}

// rootSuite is the command that was set or detected for the worktree as a whole.
func rootSuite(s *session.Session, tree worktree.Tree) (Suite, bool) {
	override := storedOverride(s)
	suite := Suite{Timeout: Timeout(s)}
	found := true
	switch {
	case override.Command != "":
		suite.Suite = runner.Suite{Command: override.Line(), Source: overrideSource}
	case s.Project.Config.Tests.Command != "":
		suite.Suite = runner.Suite{Command: s.Project.Config.Tests.Command, Source: "config.yaml"}
	default:
		suite.Suite, found = runner.Detect(Dir(s, tree))
	}
	return suite, found
}

// FindFor is like [Find] for a given task, which may belong to another session.
func FindFor(s *session.Session, t *task.Task) (Suite, bool) {
	tree := s.Project.TreeAt(t.Worktree)
	if suite, found := rootSuite(s, tree); found {
		return suite, true
	}
	return nestedSuite(s, tree, t)
}

func nestedSuite(s *session.Session, tree worktree.Tree, t *task.Task) (Suite, bool) {
	dir := nestedSuiteDir(s, tree, t)
	if dir == "" {
		return Suite{}, false
	}
	suite, _ := runner.Detect(dir)
	folder, _ := project.Within(tree.Root, dir)
	suite.Command = "cd " + words.ShellWord(folder) + " && " + suite.Command
	suite.Source = folder + "/" + suite.Source
	return Suite{suite, Timeout(s)}, true
}

// nestedSuiteDir returns, for a worktree without a suite of its own, the topmost
// folder with one that holds all of a task's changed source. t may be nil.
func nestedSuiteDir(s *session.Session, tree worktree.Tree, t *task.Task) string {
	if _, own := runner.Detect(Dir(s, tree)); own || t == nil || (t.Changes == nil && t.Load(s) != nil) {
		return ""
	}
	sources := slices.DeleteFunc(t.ChangedFiles(), func(file string) bool { return !filekind.IsSource(file) })
	for i := 0; len(sources) > 0 && i < len(sources[0]); i++ {
		folder := sources[0][:i+1]
		outside := func(file string) bool { return !strings.HasPrefix(file, folder) }
		if !strings.HasSuffix(folder, "/") || slices.ContainsFunc(sources, outside) {
			continue
		}
		if _, found := runner.Detect(tree.Abs(folder)); found {
			return tree.Abs(folder)
		}
	}
	return ""
}

// Advice says how to get evidence from a suite.
func (suite Suite) Advice(s *session.Session, tree worktree.Tree) string {
	if s.Hookless {
		return "Call chainguard_run_tests, which runs `" + suite.Command + "`; no other run is seen."
	}
	if suite.Source == overrideSource && configured(s, tree) != suite.Command {
		return "`" + suite.Command + "` is not approved in its current form, so call chainguard_run_tests, which asks the user."
	}
	return "Run `" + suite.Command + "`."
}

// Timeout is the limit on one run by the server.
func Timeout(s *session.Session) time.Duration {
	seconds := storedOverride(s).Timeout
	if seconds == 0 {
		seconds = s.Project.Config.Tests.TimeoutSeconds
	}
	return time.Duration(seconds) * time.Second
}

// configured returns the command whose run counts as the whole suite. The
// model's choice counts only once the user has approved it. Otherwise it could choose `true`.
func configured(s *session.Session, tree worktree.Tree) string {
	if line := storedOverride(s).Line(); line != "" && approval.Remembered(s, Request(s, tree, line)) {
		return line
	}
	return s.Project.Config.Tests.Command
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
func SuiteRequests(s *session.Session) []approval.Request {
	if suite, found := Find(s, s.Project.Tree); found {
		return []approval.Request{Request(s, s.Project.Tree, suite.Command)}
	}
	return nil
}

// ChecklistRequests is what running a task's bound criteria needs. t may be nil.
func ChecklistRequests(s *session.Session, t *task.Task) []approval.Request {
	requests := endpoint.ChecklistRequests(s, t)
	for _, command := range Checks(t) {
		requests = append(requests, Request(s, s.Project.Tree, command))
	}
	return requests
}
