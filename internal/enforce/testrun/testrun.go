// Package testrun records what a command proved and changed, and runs approved
// test commands for the server.
package testrun

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"chainguard/internal/base/process"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/shell"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// A Job is a command for the server to run.
type Job struct {
	Command  string
	Progress func(elapsed time.Duration, lastLine string)
}

// An Outcome is how a job ended. Run is nil if it proved nothing.
type Outcome struct {
	process.Result
	Run     *evidence.Run
	Changes track.Report
}

// Execute runs an approved command and records what it proves and changes,
// just as the hooks would for the agent's own run.
func Execute(ctx context.Context, s *session.Session, job Job) (Outcome, error) {
	// Checked here, at the last moment, so that no caller can forget it.
	if !approval.Remembered(s, evidence.Request(s, s.Project.Tree, job.Command)) {
		return Outcome{}, fmt.Errorf("`%s` is not approved; the user can run: %s trust", job.Command, s.Project.Command())
	}
	rules, err := guard.Load(s)
	if err != nil {
		return Outcome{}, err
	}
	call := &session.Call{ID: rand.Text(), Session: s.ID, Started: time.Now()}
	defer s.Calls.End(call)
	if err := track.Begin(ctx, s, rules, call, nil, &s.Project.Tree); err != nil {
		return Outcome{}, err
	}
	dir := evidence.Dir(s, s.Project.Tree)
	var outcome Outcome
	outcome.Result, err = process.Run(ctx, process.Spec{Command: job.Command, Dir: dir, Timeout: evidence.Timeout(s),
		Env: []string{"NO_COLOR=1"}, Progress: job.Progress})
	if err != nil {
		return outcome, err
	}
	seen, err := track.Observe(ctx, s, call, track.Hints{})
	if err != nil {
		return outcome, err
	}
	e := evidence.Execution{Command: job.Command, Script: shell.Parse(job.Command, dir), Tree: s.Project.Tree, Output: outcome.Output,
		Exit: outcome.Exit, ExitKnown: !outcome.TimedOut, Started: call.Started, After: seen.After, Differences: seen.Differences}
	outcome.Output = s.Project.Redact(evidence.HideSecrets(s, job.Command, outcome.Output))
	outcome.Run = evidence.Judge(s, rules.Task(s.Project.Tree), e)
	if outcome.Run != nil {
		outcome.Run.ByServer = true
	}
	if outcome.TimedOut && outcome.Run != nil {
		outcome.Run.Checks = nil
		outcome.Run.Tests = timedOut(outcome.Run.Tests, evidence.Timeout(s))
	}
	outcome.Changes, err = Record(ctx, s, call, seen, outcome.Run, e)
	return outcome, err
}

// timedOut keeps a run that was stopped early from counting as a complete run.
func timedOut(tests *runner.Result, limit time.Duration) *runner.Result {
	if tests == nil || tests.Outcome == runner.Failed {
		return tests
	}
	return &runner.Result{Outcome: runner.CouldNotRun, Runner: tests.Runner, Reason: fmt.Sprintf("stopped after %s", limit)}
}

// Record records a command's changes, then its run, which may be nil, and its failure or success.
func Record(ctx context.Context, s *session.Session, call *session.Call, seen track.CallChanges,
	run *evidence.Run, e evidence.Execution) (track.Report, error) {
	report, err := recordChanges(ctx, s, call, seen, run, e)
	attempt := fixes.Attempt{Command: e.Command, Script: e.Script, Output: e.Output, Exit: e.Exit, ExitKnown: e.ExitKnown}
	if run != nil {
		attempt.Tests = run.Tests
	}
	report.AddEarlierFixes(s, e.Tree, call, func(w fixes.Recorder) ([]string, error) { return w.Ran(ctx, attempt) })
	return report, err
}

// recordChanges stores the command's changes and its run. Files that the tests left behind do not count as changes.
func recordChanges(ctx context.Context, s *session.Session, call *session.Call, seen track.CallChanges,
	run *evidence.Run, e evidence.Execution) (track.Report, error) {
	tests := cmp.Or(run, e.Verified)
	if tests == nil {
		return track.Record(ctx, s, call, seen.Observations)
	}
	rules, _ := guard.Load(s)
	changes := slices.DeleteFunc(slices.Clone(seen.Observations), func(o track.Observation) bool {
		return !o.Made && tests.LeftBehind(e, o.Path) && !rules.Protected(o.Path)
	})
	report, err := track.Record(ctx, s, call, changes)
	if run == nil {
		return report, err
	}
	return report, errors.Join(err, run.Store(ctx, s, e))
}
