package evidence

import "chainguard/internal/task"

// TestState is what the test runs say about a task.
type TestState struct {
	// Evidence is that of the worst suite. It is never passed while changed code is untested.
	Evidence task.Evidence
	Note     string

	// Run is the run that decided, if any.
	Run *Run

	// Suites holds the suites of the changed files, and any other suite whose failure stands.
	Suites []SuiteState

	// ByOthers is set if only changes that are not the task's made it stale.
	ByOthers bool

	// Untested is a changed file in a language whose tests have not run.
	Untested string
}

// A SuiteState is what the test runs say about one suite.
type SuiteState struct {
	Evidence task.Evidence
	Note     string

	// Run is the run that decided, if any.
	Run *Run

	// Files are the task's changed files that the suite reaches.
	Files []string

	// Due is set if the task changed the suite's code and none of its tests have run since.
	Due bool
}
