package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"chainguard/internal/base/process"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/task/verification"
)

const longerTimeout = "; give a longer --timeout"

// verify runs the suite on the present code, asks the questions that its results raise, and reports it.
func (r *suiteRun) verify() {
	r.caches = map[string]string{}
	r.lacking = map[string]string{}
	result, err := r.runPresent()
	if err != nil {
		result = verification.Suite{Outcome: verification.Unproven, Reason: err.Error()}
	}
	if result.Outcome == verification.Passed && r.commandEdit != nil && (r.commandEdit.dropsRunner || r.now == nil) {
		result.Outcome = verification.Unproven
		result.Reason = "the change replaces the test command with one that is not seen to run the same tests"
	}
	result.Command = r.command.Line()
	result.Reason = r.quote(result.Reason)
	for _, suite := range r.suites {
		if result.Path = suite.Dir; !slices.Contains(r.result.Suites, result) {
			r.result.Suites = append(r.result.Suites, result)
		}
	}
}

func (r *suiteRun) runPresent() (verification.Suite, error) {
	if r.removed {
		r.findAllLost()
		return verification.Suite{}, errors.New("this ran the " + r.name() + " on the base, and the change leaves no command that does")
	} else if r.harness == nil {
		return r.passOrFail("Chainguard has no details from this runner")
	}
	root, err := r.presentRoot()
	if err != nil {
		return verification.Suite{}, err
	}
	job, err := r.newJob(root, r.command.Line(), scope{whole: true})
	if err != nil {
		return verification.Suite{}, err
	}
	job.Cover = r.change.paths(r.covers)
	started := time.Now()
	report, err := r.harness.Run(r.ctx, job)
	if err != nil {
		return r.passOrFail(err.Error())
	}
	for _, gap := range report.Gaps {
		r.gap(gap.What, gap.Why, gap.Remedy)
	}
	found := newResults(report)
	switch {
	case report.Isolation == harness.Leaked && !job.InCopy():
		return verification.Suite{}, errors.New("the tests ran an installed version of the project, not these files")
	case len(found.tests) > 0:
		r.now = found
		if r.coverageLacks = found.CoverageLacks; found.Incomplete || found.Process.TimedOut {
			r.coverageLacks = "some " + r.name() + ", because their run stopped early"
		}
		return r.judgeTests(), nil
	case report.Process.TimedOut:
		return r.judgeOutput(report.Process, started), nil
	case len(job.RelatedTo) > 0 && report.Process.Exit == 0 && r.judge(report.Process, started).Passed == 0:
		return verification.Suite{Outcome: verification.Unproven, Reason: "no related test was reported; run it without --related"}, nil
	case r.judge(report.Process, started).Outcome == runner.Empty:
		if r.commandEdit != nil || slices.ContainsFunc(r.change.files, func(f *file) bool { return f.ofTests && f.old.Exists }) {
			r.findAllLost()
		}
		return r.judgeOutput(report.Process, started), nil
	case r.judge(report.Process, started).Outcome == runner.Passed && report.Process.Exit == 0 && report.Process.Output != "":
		r.noDetails("the command did not report each test")
		return r.judgeOutput(report.Process, started), nil
	}
	// What the harness added to the command may be what stopped it.
	return r.passOrFail("the command did not report each test")
}

// judgeTests gives the verdict on a run that reported its tests.
func (r *suiteRun) judgeTests() verification.Suite {
	exit := r.now.Process.Exit
	unexplained := exit != 0 && !r.now.Process.TimedOut && len(r.now.with(harness.Failed))+len(r.now.with(harness.Flaky)) == 0
	blamed := r.sortFailures()
	lost := r.compareTests()
	r.result.TestFiles = append(r.result.TestFiles, pathsOf(r.now.all(r.now.ran))...)
	result := verification.Suite{
		Outcome: verification.Unproven, Passed: len(innermost(r.now.with(harness.Passed))),
		Failed: len(innermost(r.now.with(harness.Failed))), Skipped: len(innermost(r.now.with(harness.Skipped))),
	}
	switch {
	case blamed:
		result.Outcome = verification.Failed
	case r.now.Process.TimedOut:
		result.Reason = r.timedOut() + longerTimeout
	case unexplained && !r.succeedsPlainly():
		result.Outcome = verification.Failed
		result.Reason = fmt.Sprintf("none of the %s failed, but the command exited with %d%s", r.name(), exit, r.lastWords(r.now.Report))
	case r.now.Incomplete:
		result.Reason = "the run stopped early, so some tests have no result"
	case result.Failed > 0 && r.hasSteps:
		result.Reason = "a failure may have kept the command's later steps from running"
	case slices.ContainsFunc(r.oldFailures, r.hidesChange):
		result.Reason = "changed code is in a package that does not build or load, as on the base"
	case result.Passed == 0 && len(r.flaky) == 0:
		result.Reason = "no test passed"
	case lost && r.commandEdit != nil:
		result.Reason = "the change alters the test command, and tests that ran on the base do not run now"
	default:
		result.Outcome = verification.Passed
	}
	return result
}

// hidesChange reports whether a failure is a build that would have tested a changed file.
func (r *suiteRun) hidesChange(test id) bool {
	subject, _ := filekind.TestSubject(test.path)
	return test.isBuild() && slices.ContainsFunc(r.change.files, func(f *file) bool {
		name, _ := filekind.TestSubject(f.path)
		return filekind.IsSource(f.path) && (holds(test.path, f.path) || name == subject)
	})
}

// succeedsPlainly reports whether the command succeeds without the harness, whose coverage can trip a project's own threshold.
func (r *suiteRun) succeedsPlainly() bool {
	ended, err := r.runPlainly()
	return err == nil && ended.Exit == 0
}

func (r *suiteRun) runPlainly() (process.Result, error) {
	root, err := r.presentRoot()
	if err != nil {
		return process.Result{}, err
	}
	job, err := r.newJob(root, r.command.Line(), scope{whole: true})
	if err != nil {
		return process.Result{}, err
	}
	if r.harness != nil && r.harness.PlainEnv != nil {
		return job.Exec(r.ctx, job.Command, r.harness.PlainEnv(job)...)
	}
	return job.Exec(r.ctx, job.Command)
}

// passOrFail runs the command as it is, and reads its output as the hooks would.
func (r *suiteRun) passOrFail(why string) (verification.Suite, error) {
	started := time.Now()
	ended, err := r.runPlainly()
	if err != nil {
		return verification.Suite{}, err
	}
	result := r.judgeOutput(ended, started)
	if result.Outcome != verification.Unproven {
		r.noDetails(why)
	}
	return result, nil
}

func (r *suiteRun) noDetails(why string) {
	if slices.ContainsFunc(r.change.files, func(f *file) bool { return f.ofTests && r.owns(f) }) {
		r.withoutChangeUnknown = true
	}
	r.gap("more than pass or fail for the "+r.name(), why, "Name a command that starts a supported runner under tests.suites in the config.")
}

func (r *suiteRun) judge(ended process.Result, started time.Time) runner.Result {
	line := r.command.Line()
	result, _ := runner.Judge(runner.Call{
		Script: shell.Parse(line, r.tree.Root), Root: r.tree.Root, Configured: line, Started: started, Ended: time.Now(),
		Output: ended.Output, Exit: ended.Exit, ExitKnown: !ended.TimedOut, Hide: r.session.Project.Redact,
	})
	return result
}

func (r *suiteRun) judgeOutput(ended process.Result, started time.Time) verification.Suite {
	judged := r.judge(ended, started)
	result := verification.Suite{Passed: judged.Passed, Failed: judged.Failed, Skipped: judged.Skipped, Reason: judged.Reason}
	switch {
	case judged.Outcome == runner.Failed:
		result.Outcome = verification.Failed
		for _, failure := range judged.Failures {
			test := verification.Test{Name: failure.Name, Path: cmp.Or(failure.File, r.suites[0].Dir), Message: r.quote(failure.Message)}
			r.result.OtherFailures = append(r.result.OtherFailures, test)
		}
	case ended.TimedOut:
		result.Outcome = verification.Unproven
		result.Reason = r.timedOut() + longerTimeout
	case judged.Outcome == runner.Passed, judged.Outcome == runner.Partial:
		result.Outcome = verification.Passed
	default:
		result.Outcome = verification.Unproven
		result.Reason = cmp.Or(result.Reason, "the command was not seen to run a test")
	}
	return result
}
