package driver

import (
	"context"
	"fmt"
	"slices"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/check"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// An Outcome is what one check of a whole change says about a task.
type Outcome struct {
	Check *check.ChangeCheck `json:"-"`
	check.Report

	// Failure says why the check could not run. The report may then be incomplete.
	Failure string `json:"failure,omitempty"`
}

// A Change is the input of a check of a whole change. See [check.ChangePass] for the fields.
type Change struct {
	Tree         worktree.Tree
	Files        []check.File
	TestCommands []string
	FailedTests  []string
}

// RunChange runs one check on a change, within the check's time limit. A panic becomes a failure.
func RunChange(ctx context.Context, s *session.Session, c *check.ChangeCheck, change Change) (outcome Outcome) {
	outcome.Check = c
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	ws := newWorkspace(ctx, s, change.Tree)
	defer closeWorkspace(s, ws)
	defer func() {
		if cause := recover(); cause != nil {
			debuglog.Panic("running the "+c.Name+" check", cause)
			outcome.Failure = fmt.Sprintf("internal error: %v", cause)
		}
	}()
	report, err := c.Run(&check.ChangePass{Workspace: ws, Config: &s.Project.Config, Files: change.Files,
		TestCommands: change.TestCommands, FailedTests: change.FailedTests, Secrets: s.Project.Secrets()})
	if err != nil {
		outcome.Failure = err.Error()
	}
	report.Findings = redacted(s, report.Findings)
	outcome.Report = report
	return outcome
}

// ChangedFile describes a file by a stored earlier version and its current content, and returns its current version.
func ChangedFile(tree worktree.Tree, path string, before worktree.Version) (check.File, worktree.Version) {
	now, content := tree.Read(path)
	file := check.File{Path: path, After: content, Deleted: now == worktree.Absent}
	file.Before, file.BeforeKnown = tree.Copy(before)
	return file, now
}

// CheckTask runs the checks of one moment, AtReview or AtFinish, on a loaded task.
func CheckTask(ctx context.Context, s *session.Session, t *task.Task, when check.When, testCommands, failedTests []string) []Outcome {
	var outcomes []Outcome
	for _, c := range ChangeChecks(s.Project, when) {
		outcomes = append(outcomes, checkTask(ctx, s, t, c, Change{TestCommands: testCommands, FailedTests: failedTests}))
	}
	return outcomes
}

// taskFiles is a task's changed files, compared with two baselines. They differ for a file that someone else has edited too.
type taskFiles struct {
	// sinceStart compares with the task's start, and sinceOthers with the last edit by someone else.
	sinceStart, sinceOthers []check.File

	// onlyEditor has the files that nobody else has edited, and lastEditor those that the task edited last.
	// Neither has a file whose baseline is missing or that is exempt from checks.
	onlyEditor, lastEditor map[string]bool
}

func readTaskFiles(s *session.Session, t *task.Task, c *check.ChangeCheck) taskFiles {
	tree := s.Project.TreeAt(t.Worktree)
	files := taskFiles{onlyEditor: map[string]bool{}, lastEditor: map[string]bool{}}
	for _, change := range t.Changes {
		if change.Undone() || !c.AppliesTo(change.Path) {
			continue
		}
		file, now := ChangedFile(tree, change.Path, change.Origin)
		file.Unsure = !change.Certain
		files.sinceStart = append(files.sinceStart, file)
		if change.Base != change.Origin {
			file.Before, file.BeforeKnown = tree.Copy(change.Base)
		}
		files.sinceOthers = append(files.sinceOthers, file)
		own := change.Certain && now == change.Latest && file.BeforeKnown && !t.Exempts(s, change)
		// Compared with the file before a merge, the other side's work would count as the task's.
		own = own && (!change.Merged || change.Base != change.Origin)
		files.lastEditor[change.Path] = own
		files.onlyEditor[change.Path] = own && change.Base == change.Origin
	}
	return files
}

// checkTask runs a check on a task, and makes sure that the task is not blamed for the edits of others.
func checkTask(ctx context.Context, s *session.Session, t *task.Task, c *check.ChangeCheck, change Change) Outcome {
	// One time limit covers both runs.
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	files := readTaskFiles(s, t, c)
	run := func(files []check.File) Outcome {
		change.Tree, change.Files = s.Project.TreeAt(t.Worktree), files
		return RunChange(ctx, s, c, change)
	}
	outcome := run(files.sinceStart)
	outcome.Findings = withoutIgnored(s, outcome.Findings)
	for i, finding := range outcome.Findings {
		if only, changed := files.onlyEditor[finding.Path]; changed && !only {
			outcome.Findings[i].Certain = false
		}
	}

	// In a file that someone else edited too, a weakening is the task's if the agent
	// was asked about it before, or if it also shows since that edit.
	doubtful := func(w check.Weakening) bool { return !files.onlyEditor[w.Path] && !t.WasAsked(WeakeningClass(w)) }
	if outcome.Failure != "" || !slices.ContainsFunc(outcome.Weakened, doubtful) {
		return outcome
	}
	recent := run(files.sinceOthers)
	confirmed := slices.DeleteFunc(recent.Weakened, func(w check.Weakening) bool {
		sameDoubt := func(other check.Weakening) bool {
			return other.Path == w.Path && other.Kind == w.Kind && doubtful(other)
		}
		return !files.lastEditor[w.Path] || !slices.ContainsFunc(outcome.Weakened, sameDoubt)
	})
	outcome.Weakened = append(slices.DeleteFunc(outcome.Weakened, doubtful), confirmed...)
	outcome.Failure = recent.Failure
	return outcome
}

// WeakeningClass is the class under which the agent is asked about a weakening. Each has its own, so each is asked once.
func WeakeningClass(w check.Weakening) string { return "weakened " + task.ItemID(w.Key) }
