// Package harness runs a suite so that it reports each test's result and the lines that ran, with nothing added to
// the project. Each runner's harness is in a folder below this one.
package harness

import (
	"context"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/process"
)

// A Harness knows how to ask one test runner for details.
type Harness struct {
	// Runner is the runner's name in package runner.
	Runner string

	// Run runs the job. Failing tests and code that does not build are reports; an error means that the harness broke.
	// It leaves [Job.Origin] and the user's build caches and dependencies as they were.
	Run func(ctx context.Context, job *Job) (*Report, error)

	// Prepare, if set, makes a new copy runnable, for example by linking the installed dependencies into it.
	Prepare func(ctx context.Context, job *Job) error

	// NeedsCopy is set if the runner cannot run without writing into the tree, so that even the present code runs in a copy.
	NeedsCopy bool

	// PlainEnv, if set, returns the assignments that even a run without the harness needs in a copy, to spare the user's caches.
	PlainEnv func(job *Job) []string
}

// A Job is one run of one suite. Paths are relative to Root and use slashes.
type Job struct {
	// Root is the tree to run in: the user's own, which is Origin, or a copy of it.
	Root, Origin string

	// Command is the suite's command line, and Dir the folder in which it starts. The command may be a script around the runner.
	Command, Dir string

	// Env has assignments, as NAME=value, for every command of the job.
	Env []string

	// Files narrows the run to these test files, and Tests to these tests. A harness may run more, but never less.
	Files []string
	Tests []Test

	// RelatedTo narrows the run to the tests that may run these source files.
	RelatedTo []string

	// Cover lists the source files whose coverage is wanted.
	Cover []string

	// Scratch is an empty folder outside Root, for reports and injected files. Cache lasts for all the jobs on one Root.
	Scratch, Cache string

	Timeout  time.Duration
	Progress func(elapsed time.Duration, lastLine string)
}

// InCopy reports whether the job runs outside the user's tree.
func (j *Job) InCopy() bool { return j.Root != j.Origin }

// A Report is what one job showed.
type Report struct {
	// Process is how the command ended.
	Process process.Result

	// Tests has every test that reported a result. A test that is missing neither passed nor failed.
	Tests []Test

	// Broken lists the files or packages whose tests did not build or load.
	Broken []Broken

	// Incomplete is set if the runner stopped early, as after a panic, so that a missing test proves nothing.
	Incomplete bool

	// Coverage has an entry for each file of [Job.Cover] that was measured, also if none of it ran.
	Coverage map[string]Coverage

	// CoverageLacks, if set, names tests whose lines Coverage lacks, so that no line can be called unrun.
	CoverageLacks string

	// Caveats are limits of Coverage that matter only if some changed code is unrun.
	Caveats []diagnostic.Gap

	// Isolation says, for a job in a copy, whose source the run used.
	Isolation Isolation

	// Gaps lists what was asked for and could not be measured.
	Gaps []diagnostic.Gap
}

// A Test is one test's result. Path and Name together identify it in any copy of the tree.
type Test struct {
	// Path is the test's file, or its package's folder if the file is not known.
	Path string

	// Name is unique in Path, and includes the class, group or parameters.
	Name string

	Status Status

	// Message is the start of a failure's text, unredacted.
	Message string
}

// A Status is how a test ended.
type Status string

// The ways in which a test ends.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"

	// Flaky is a test that both failed and passed in one run, through the runner's own retries.
	Flaky Status = "flaky"
)

// A Broken is a test file or a package's folder that did not build or load.
type Broken struct {
	Path    string
	Message string
}

// Coverage says which lines of one file ran. Lines count from 1.
type Coverage struct {
	// Ran and Unrun hold only lines on which a statement starts. A line in neither has no code, or cannot be measured.
	Ran, Unrun []int
}

// Isolation says whether a run in a copy used the copy's source.
type Isolation int

// What a harness can know about a run in a copy.
const (
	// Unproven leaves the proof to the caller, who breaks a changed file and expects the run to fail.
	Unproven Isolation = iota
	Isolated
	// Leaked is a run that loaded source from the user's tree. Its results say nothing about the copy.
	// Any job is also Leaked if it loaded an installed version of the project that differs from Root.
	Leaked
)
