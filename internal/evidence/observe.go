package evidence

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// A Run is what one command proved, and about which code.
type Run struct {
	At       time.Time `json:"-"`
	snapshot string

	// tested is the snapshot of a run that is not stored yet.
	tested *worktree.Snapshot

	// Command is only the steps that count. The rest of the line is not stored.
	Command  string `json:"command"`
	ByServer bool   `json:"by_server,omitempty"`

	// Tests is nil if it ran none. Checks says which bound commands passed or failed.
	Tests  *runner.Result  `json:"tests,omitempty"`
	Checks map[string]bool `json:"checks,omitempty"`

	// Verification is set if `chainguard verify` made the run.
	Verification *Verification `json:"verification,omitempty"`

	// Tools are the builds and linters of a command. They are stored as a run of their own.
	Tools []toolRun `json:"tools,omitempty"`

	// Disturbed is code that changed while it ran, so that it proves nothing about any one state.
	Disturbed []string `json:"disturbed,omitempty"`

	// Stash is set if the tests ran while the uncommitted changes were stashed.
	Stash Stash `json:"stash,omitempty"`

	// ByProducts are the reports and other data that it wrote. Changing or deleting them is not a change of code.
	ByProducts []string `json:"by_products,omitempty"`

	// Versions is the task's changed code at the time. A snapshot misses ignored
	// files and those in nested repositories.
	Versions map[string]worktree.Version `json:"versions,omitempty"`

	// Job is set while the result of a background job is still to come, and running if that job has not ended.
	Job     *Job `json:"job,omitempty"`
	running bool

	// Unscanned says why the tree has no snapshot, so that only Versions can be compared.
	Unscanned string `json:"unscanned,omitempty"`

	// Installed holds fingerprints of the packages that the tests ran on, under [installKey].
	Installed map[string]string `json:"installed,omitempty"`
}

// An Execution is a command that has ended.
type Execution struct {
	Command string
	Script  shell.Script
	Tree    worktree.Tree

	Output    string
	Exit      int
	ExitKnown bool

	// These are as in [runner.Call].
	OutputCut, ExitDoubtful bool
	OutputFile              string
	Started, Ended          time.Time

	// Job is set if the command is still running.
	Job *Job

	// Verified is the run that `chainguard verify` made during the command, if any.
	Verified *Run

	// After is the tree afterwards, if it was scanned, and Differences what changed meanwhile.
	After       *worktree.Snapshot
	Differences []worktree.Difference
}

// Checks returns the distinct commands that a task's criteria are bound to. t may be nil.
func Checks(t *task.Task) []string {
	if t == nil {
		return nil
	}
	var commands []string
	for _, criterion := range t.Criteria {
		_, isRequest := endpoint.ParseCheck(criterion.Check)
		if criterion.Check != "" && !isRequest && !slices.Contains(commands, criterion.Check) {
			commands = append(commands, criterion.Check)
		}
	}
	return commands
}

// Judge says what an execution proves, or returns nil if it ran no tests and
// no bound command. t is the worktree's task, or nil.
func Judge(s *session.Session, t *task.Task, e Execution) *Run {
	commands := boundCommands(s, t, e.Tree)
	own := configuredIn(s, e)
	run := &Run{Tests: e.testResult(s, own), Checks: map[string]bool{}}
	for _, command := range commands {
		match, ran := runner.Matches(e.Script, command.dir, command.text)
		if !ran {
			continue
		}
		bound := shell.Parse(command.text, command.dir)
		tests := run.Tests
		if !runner.Recognise(bound, e.Tree.Root, own) {
			tests = nil
		}
		if passed, known := checkOutcome(e, match, tests, len(bound.Steps) == 1); known {
			run.Checks[command.text] = passed
		} else if passed, known := runner.Echoed(e.Script, command.dir, command.text, e.Output); known && tests == nil && e.Job == nil {
			run.Checks[command.text] = passed
		}
	}
	if run.Tests == nil && len(run.Checks) == 0 {
		return nil
	}
	isEvidence := func(step shell.Step) bool {
		alone := shell.Script{Steps: []shell.Step{step}}
		return runner.Recognise(alone, e.Tree.Root, own) || slices.ContainsFunc(commands, func(command boundCommand) bool {
			sameArgs := func(bound shell.Step) bool { return slices.Equal(bound.Args, step.Args) }
			return slices.ContainsFunc(shell.Parse(command.text, command.dir).Steps, sameArgs)
		})
	}
	run.sortChanges(e, isEvidence)
	run.Command = s.Project.Redact(e.Script.Only(e.Command, isEvidence).Text)
	run.awaitJob(s, e, isEvidence)
	return run
}

// testResult judges the execution against the project's suites. It returns nil if no tests ran.
func (e Execution) testResult(s *session.Session, configuredCommand string) *runner.Result {
	result, ranTests := runner.Judge(runner.Call{
		Script: e.Script, Root: e.Tree.Root, Configured: configuredCommand, Output: e.Output, Exit: e.Exit, ExitKnown: e.ExitKnown,
		OutputCut: e.OutputCut, OutputFile: e.OutputFile, ExitDoubtful: e.ExitDoubtful, Started: e.Started, Ended: e.Ended,
		Hide: func(text string) string { return HideSecrets(s, e.Command, text) },
	})
	if !ranTests {
		return nil
	}
	return &result
}

// HideSecrets removes from a command's output the secrets that it was given.
func HideSecrets(s *session.Session, command, output string) string {
	return slices.Concat(s.Project.Secrets(), redact.In(command)).Hide(output)
}

// checkOutcome reports whether a bound command passed. It uses the exit status if that is the command's own.
// If the command ran tests, their result counts too.
func checkOutcome(e Execution, match runner.Match, tests *runner.Result, single bool) (passed, known bool) {
	const notFound, notExecutable = 127, 126
	outcome := runner.Unproven
	if tests != nil {
		outcome = tests.Outcome
	}
	switch {
	case outcome == runner.Empty || outcome == runner.CouldNotRun:
		return false, false
	case outcome == runner.Failed && (single || match.ProvenBySuccess):
		return false, true
	case e.ExitKnown && e.Exit == 0 && match.ProvenBySuccess && (!e.ExitDoubtful || tests == nil):
		return true, true
	case e.ExitKnown && e.Exit != 0 && match.OwnsFailure:
		return false, e.Exit != notFound && e.Exit != notExecutable
	}
	return true, single && (outcome == runner.Passed || outcome == runner.Partial)
}

// Store records a run against the tree as it is now.
func (run *Run) Store(ctx context.Context, s *session.Session, e Execution) error {
	if err := run.saveTree(ctx, s, e); err != nil {
		return err
	}
	run.noteInstalled(e.Tree)
	run.At = time.Now()
	run.noteVersions(s, e.Tree)
	run.Command = words.Line(run.Command, 300)
	detail, err := json.Marshal(run)
	if err != nil {
		return err
	}
	ref := task.Ref{Session: s.ID, Worktree: e.Tree.Root}
	return s.Write(append(run.rememberCommands(s, e),
		ref.AddRun(task.Run{At: run.At, Snapshot: run.snapshot, Detail: detail}),
		ref.ClearMark(task.EditsMark),
		history.Add(s, history.Ran, run.Command, run.Summary()))...)
}

// noteVersions reads the task again, because the command itself may have opened it.
func (run *Run) noteVersions(s *session.Session, tree worktree.Tree) {
	run.Versions = map[string]worktree.Version{}
	tasks, _ := task.AllOpen(s)
	if t := task.In(tasks, tree.Root); t != nil && t.Load(s) == nil {
		for _, change := range t.Changes {
			if filekind.IsCode(change.Path) {
				run.Versions[change.Path] = change.Latest
			}
		}
	}
}

// saveTree stores the state of the tree or, for one that can never be scanned, the reason.
func (run *Run) saveTree(ctx context.Context, s *session.Session, e Execution) (err error) {
	if !s.Project.Scannable() {
		run.Unscanned = "the project is a home folder or a whole drive"
		return nil
	}
	if e.After == nil {
		if e.After, err = e.Tree.Scan(ctx); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			run.Unscanned = words.Line(err.Error(), 200)
			return nil
		}
	}
	run.snapshot, err = e.Tree.Save(e.After)
	return err
}

// IsGreen reports whether tests ran and none of them failed.
func (run *Run) IsGreen() bool {
	return run.Tests != nil && (run.Tests.Outcome == runner.Passed || run.Tests.Outcome == runner.Partial)
}

// Summary is the run's result in a few words.
func (run *Run) Summary() string {
	if run.Tests == nil {
		for _, passed := range run.Checks {
			if !passed {
				return "check failed"
			}
		}
		return "check passed"
	}
	return summarise(*run.Tests)
}

// Summarise is a result in a few words, for a caller without a stored run.
func Summarise(result runner.Result) string { return summarise(result) }

func summarise(result runner.Result) string {
	summary := map[runner.Outcome]string{runner.Passed: "passed", runner.Partial: "passed in part", runner.Failed: "failed",
		runner.Empty: "ran no test", runner.CouldNotRun: "could not run", runner.Unproven: "proved nothing"}[result.Outcome]
	if result.Failed > 0 || (result.Passed > 0 && result.Outcome != runner.Unproven) {
		summary = fmt.Sprintf("%d passed, %d failed", result.Passed, result.Failed)
	}
	if result.Skipped > 0 {
		summary += fmt.Sprintf(", %d skipped", result.Skipped)
	}
	if result.Reason != "" {
		summary += ": " + result.Reason
	}
	var names []string
	for _, failure := range result.Failures {
		names = append(names, shortTestName(failure.Name))
	}
	if len(names) > 0 {
		summary += "; failing: " + words.Some(names, 3, ", ")
	}
	return summary
}

// shortTestName drops as much of a long name's package as it takes to show its end, which tells the tests apart.
func shortTestName(name string) string {
	const limit = 80
	for len(name) > limit {
		qualifier, rest, found := strings.Cut(name, ".")
		if !found || strings.ContainsAny(qualifier, " /:([") {
			break
		}
		name = rest
	}
	return words.Line(name, limit)
}
