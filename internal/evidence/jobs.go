package evidence

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// A Job is a command that was still running when its call returned. No hook fires when it ends, so its run is
// stored against the code that it started on, and is judged when the evidence is next needed.
type Job struct {
	// ID is the client's name for it. It is empty for a process that the shell left running, as with "&".
	ID string `json:"id,omitempty"`

	// Steps are the command's. Only tests, bound commands and filters keep their arguments, since others may hold a password.
	Steps []shell.Step `json:"steps"`

	Started time.Time `json:"started"`

	// OutputFile is where the client collects its output. Its last line gives the exit status.
	OutputFile string `json:"output_file,omitempty"`
}

// awaitJob marks a run as one whose result is still to come.
func (run *Run) awaitJob(s *session.Session, e Execution, isEvidence func(shell.Step) bool) {
	if e.Job == nil || (run.Tests != nil && run.Tests.Outcome != runner.Unproven && e.Job.ID == "") {
		return
	}
	job := *e.Job
	for i, step := range e.Script.Steps {
		isFilter := step.Effect != shell.Unknown && i > 0 && e.Script.Steps[i-1].Piped
		step.Args = slices.Clone(step.Args)
		if !isEvidence(step) && !isFilter {
			step.Args = step.Args[:min(1, len(step.Args))]
		}
		for k, arg := range step.Args {
			step.Args[k] = s.Project.Redact(arg)
		}
		step.Env = slices.Clone(step.Env)
		for k, assignment := range step.Env {
			name, _, _ := strings.Cut(assignment, "=")
			if step.Env[k] = s.Project.Redact(assignment); !strings.Contains(run.Command, assignment) &&
				!words.ContainsAny(name, "FLAGS", "OPTS") {
				step.Env[k] = name + "=…"
			}
		}
		step.Echo = nil
		job.Steps = append(job.Steps, step)
	}
	run.Job = &job
}

// isRunning reports whether the client was running the job at the latest Stop, or has started it since.
func (job *Job) isRunning(s *session.Session) bool {
	return job.ID != "" && slices.ContainsFunc(s.Calls.All(), func(call *session.Call) bool { return call.Job == job.ID && call.Running() })
}

// settle judges a run whose job has ended, and stores the result. It needs the later runs to be in a.runs.
func (a *Assessor) settle(run *Run, id int64) error {
	s, job := a.session, run.Job
	isLatest := len(a.runs) == 0
	e := Execution{Command: run.Command, Script: shell.Script{Steps: job.Steps}, Tree: a.tree,
		OutputFile: job.OutputFile, Started: job.Started, ExitDoubtful: true}
	e.Exit, e.ExitKnown = runner.JobStatus(job.OutputFile)
	if !e.ExitKnown && job.isRunning(s) {
		run.running = true
		return nil
	}
	if info, err := os.Stat(job.OutputFile); err == nil && e.ExitKnown {
		e.Ended = info.ModTime()
	} else if !isLatest {
		e.Started = time.Time{} // the later run may have written the same log
	}
	if judged := Judge(s, a.task, e); judged != nil {
		run.Tests, run.Checks = judged.Tests, judged.Checks
	}
	if job.ID == "" && isLatest && run.Tests != nil && run.Tests.Outcome == runner.Unproven {
		return nil // its log may still grow
	}
	run.Job = nil
	differences, err := a.compare(run)
	for _, d := range differences {
		if filekind.IsReport(d.Path) || (d.Before == worktree.Absent && a.leftByJob(d.Path)) {
			run.ByProducts = append(run.ByProducts, d.Path)
		}
	}
	detail, encodeErr := json.Marshal(run)
	if err := errors.Join(err, encodeErr); err != nil {
		return err
	}
	return s.Write(task.SetRunDetail(id, detail))
}

// leftByJob reports whether a new file is data that the agent did not write itself.
func (a *Assessor) leftByJob(file string) bool {
	return !filekind.IsSource(file) && !slices.ContainsFunc(a.changes, func(change task.Change) bool {
		return change.Path == file &&
			change.Certain
	})
}

// awaited returns the run that is testing a suite's current code in the background, or nil.
func (a *Assessor) awaited(state *SuiteState) *Run {
	for _, at := range a.attempts {
		bears := func(file string) bool { return a.bears(file, state.Suite, suites.Direct) && filekind.IsSource(file) }
		if at.run.running && a.layout.Touches(at.Selection, state.Suite) && !slices.ContainsFunc(a.changedSince(at.run), bears) {
			return at.run
		}
	}
	return nil
}

// isVerifying reports whether `chainguard verify` runs in the background, and has not delivered its result yet.
func (a *Assessor) isVerifying() bool {
	return slices.ContainsFunc(a.session.Calls.All(), func(call *session.Call) bool {
		delivered := func(run *Run) bool { return run.Verification != nil && run.At.After(call.Started) }
		return call.Verifies && call.Job != "" && call.Root == a.tree.Root && call.Running() &&
			call.Started.After(a.lastEdit()) && !slices.ContainsFunc(a.runs, delivered)
	})
}

// noteAwaited withdraws the demand for a run while one is under way.
func (a *Assessor) noteAwaited(state *SuiteState) {
	if state.Evidence == task.Passed {
		return
	}
	run := a.awaited(state)
	if run == nil && a.isVerifying() {
		run = &Run{Command: verifyCommand}
	}
	if run != nil {
		state.Due = false
		state.Awaited = true
		state.Narrow = ""
		state.remedy = "Wait for it to end."
		state.Note = "`" + words.Clip(run.Command, 100) + "` is still running in the background"
	}
}
