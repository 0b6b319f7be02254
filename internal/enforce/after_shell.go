package enforce

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"chainguard/internal/enforce/changerules"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/enforce/schemagate"
	"chainguard/internal/enforce/testrun"
	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// afterShell records what a command changed and what it proved.
func (h *handler) afterShell() error {
	s := h.session
	record := s.Calls.Get(h.callID())
	substitute := record == nil
	if substitute {
		record = h.substituteRecord()
	}
	script := h.script(record.Dir) // the event's Dir has followed any cd in the command by now
	staleNotice, staleErr := schemagate.AfterCommand(h.ctx, s, script, h.event.Call.Command, h.event.Result.Job != "")
	h.decision.Inform(prefixed(staleNotice))

	hints := track.Hints{Command: h.event.Call.Command, Script: script, Duration: h.event.Result.Duration}
	changes, observeErr := track.Observe(h.ctx, s, record, hints)
	if substitute {
		doubtUnnamed(changes.Observations, script)
	}
	execution := h.execution(script, record, changes)
	tasks := h.openTasks()
	var run *evidence.Run
	if observeErr == nil {
		run = evidence.Judge(s, task.In(tasks, execution.Tree.Root), execution)
	}
	if run != nil || record.Verifies {
		execution.Verified = evidence.VerifiedDuring(s, task.In(tasks, execution.Tree.Root), execution)
	}
	report, recordErr := testrun.Record(h.ctx, s, record, changes, run, execution)
	recordErr = errors.Join(recordErr, evidence.NoteTools(h.ctx, s, execution, run))
	h.report(report)
	recordErr = errors.Join(recordErr, h.noteWritesElsewhere(script), changerules.AfterCommit(h.ctx, s, script))
	h.explainUncounted(run, task.In(tasks, execution.Tree.Root))
	waiting, waitingErr := gate.AfterTests(h.ctx, s, cmp.Or(execution.Verified, run), execution.Output)
	h.decision.Inform(waiting)
	h.warnAboutDependencies(changes.Observations, record)
	logErr := h.logCommand(tasks, execution)
	return errors.Join(observeErr, recordErr, staleErr, waitingErr, logErr, h.endCall(script, record, changes))
}

// explainUncounted says why a test run does not count, once for each reason in a session, and only while a task needs the evidence.
func (h *handler) explainUncounted(run *evidence.Run, t *task.Task) {
	if run == nil || run.Tests == nil || run.Job != nil || t == nil || !h.session.Project.Config.Tests.Required {
		return
	}
	if advice := run.Tests.Advice(); advice != "" && h.session.FirstTime(advice) {
		h.decision.Inform(prefixed("this test run does not count, because " + run.Tests.Reason + ". " + advice))
	}
}

// endCall closes the call's record, or keeps it open if the command left something running that may write.
func (h *handler) endCall(script shell.Script, record *session.Call, changes track.CallChanges) error {
	record.Job = h.event.Result.Job
	leavesProcess := slices.ContainsFunc(script.Steps, func(step shell.Step) bool {
		return step.Background &&
			step.Effect != shell.ReadOnly
	})
	if record.Job == "" && leavesProcess {
		record.Job = session.Detached
	}
	if record.Job == "" || script.ReadOnly() {
		h.session.Calls.End(record)
		return nil
	}
	if record.Rewrites {
		record.Mentions = track.Mentions(h.event.Call.Command, script)
	}
	return track.KeepWatching(h.session, record, changes)
}

// substituteRecord replaces a record that is missing, because the command is read-only or
// the plugin was installed during the call. The files that it lists have no known earlier version.
func (h *handler) substituteRecord() *session.Call {
	record := h.newRecord()
	record.Files = map[string]worktree.Version{}
	for _, path := range h.reportedChanges() {
		record.Files[path] = worktree.Unknown
	}
	for _, path := range h.event.Result.CreatedFiles {
		record.Files[project.Resolve(path)] = worktree.Absent
	}
	if h.event.Result.Failed {
		return record
	}
	for _, write := range h.script(record.Dir).Writes() {
		path := write.Resolve()
		if _, listed := record.Files[path]; !listed && !write.Tree && !h.session.Project.IsScratch(path) {
			record.Files[path] = worktree.Unknown
		}
	}
	return record
}

// doubtUnnamed corrects the changes that only the client reported. It finds them by comparing the tree, so they include the user's.
func doubtUnnamed(observations []track.Observation, script shell.Script) {
	rewrites := track.IntentOf(script).Rewrites
	for i, o := range observations {
		if !slices.ContainsFunc(script.Writes(), func(write shell.Write) bool { return write.Resolve() == o.Tree.Abs(o.Path) }) {
			observations[i].Made = false
			observations[i].Certain = rewrites
		}
	}
}

// reportedChanges returns the absolute paths that the client saw the command change.
func (h *handler) reportedChanges() []string {
	var paths []string
	for _, path := range h.event.Result.ChangedFiles {
		paths = append(paths, project.Resolve(project.Absolute(h.dir(), path)))
	}
	return paths
}

// execution describes the finished command for package evidence.
func (h *handler) execution(script shell.Script, record *session.Call, changes track.CallChanges) evidence.Execution {
	result := h.event.Result
	execution := evidence.Execution{
		Command:     h.event.Call.Command,
		Script:      script,
		Tree:        h.session.Project.TreeAt(record.Root),
		Output:      result.Output,
		Exit:        result.Exit,
		ExitKnown:   result.ExitKnown,
		After:       changes.After,
		Differences: changes.Differences,
	}
	execution.OutputCut = result.OutputCut
	execution.Started = record.Started
	if result.Job == "" {
		execution.OutputFile = result.OutputFile
	}
	if result.Job != "" || slices.ContainsFunc(script.Steps, func(step shell.Step) bool { return step.Background }) {
		execution.Job = &evidence.Job{ID: result.Job, Started: record.Started, OutputFile: result.OutputFile}
	}
	if record.Root == "" {
		execution.Tree = treeOf(h.session, cmp.Or(record.Dir, h.dir()))
	}
	if changes.After == nil { // the tree was not scanned
		for _, o := range changes.Observations {
			execution.Differences = append(execution.Differences, worktree.Difference{Path: o.Path, Before: o.Before, After: o.After})
		}
	}
	// PowerShell has no exit status for a missing program, so it gets sh's. In a line
	// with several steps any of them may be the missing one, so the status is unknown.
	if h.event.Call.PowerShell && shell.CommandNotFound(result.Output) {
		const notFound = 127
		execution.Exit = notFound
		execution.ExitKnown = result.ExitKnown && len(script.Steps) == 1
	}
	return execution
}

// logCommand adds to the command log, in a mode that has one. It keeps the output
// only of a failure, because a successful command often prints a file or a secret.
func (h *handler) logCommand(tasks []*task.Task, execution evidence.Execution) error {
	s := h.session
	if !task.ModeOf(s, task.In(tasks, s.Project.Tree.Root)).LogsCommands {
		return nil
	}
	outcome := "success"
	var output string
	switch {
	case !execution.ExitKnown:
		outcome = "result not seen"
	case execution.Exit != 0:
		outcome = fmt.Sprintf("failed with exit %d", execution.Exit)
		output = execution.Output
	}
	command := execution.Script.Outline(execution.Command)
	return s.Write(history.AddCommand(s, command.Text, outcome, command.Withheld.Hide(output)))
}

// noteWritesElsewhere names, as unchecked, the code outside the project that a command wrote.
func (h *handler) noteWritesElsewhere(script shell.Script) error {
	var errs []error
	for _, write := range script.Writes() {
		if !filekind.IsSource(filepath.ToSlash(write.Path)) || h.event.Result.Failed {
			continue
		}
		path := write.Resolve()
		if _, _, inside := h.session.Project.Locate(path); !inside && !h.session.Project.IsScratch(path) {
			errs = append(errs, track.NoteElsewhere(h.session, path))
		}
	}
	return errors.Join(errs...)
}
