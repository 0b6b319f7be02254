package runner

import "chainguard/internal/project/shell"

// An Outcome is what a test run showed.
type Outcome string

const (
	// Passed is a run of the whole suite in which nothing failed.
	Passed Outcome = "passed"
	// Partial is a run of some of the tests in which nothing failed.
	Partial Outcome = "partial"
	// Failed covers failing tests and code that does not compile or load.
	Failed Outcome = "failed"
	// Empty is a run that found no test or skipped them all.
	Empty Outcome = "empty"
	// CouldNotRun is a missing runner or script, or a usage error.
	CouldNotRun Outcome = "could_not_run"
	// Unproven is a run whose result shows in neither the exit status nor the output.
	Unproven Outcome = "unproven"
)

// A Call is a finished command line.
type Call struct {
	Script shell.Script
	Root   string

	// Configured is the test command that the user set, if any.
	Configured string

	// Output is standard output and standard error together.
	Output string
	Exit   int

	// ExitKnown is false for a background, timed-out or interrupted call.
	ExitKnown bool
}

// A Result is the verdict on a call. The counts are those the output showed: a
// pass can have none.
type Result struct {
	Outcome  Outcome   `json:"outcome"`
	Runner   string    `json:"runner,omitempty"`
	Passed   int       `json:"passed"`
	Failed   int       `json:"failed"`
	Skipped  int       `json:"skipped"`
	Failures []Failure `json:"failures,omitempty"`

	// Reason is one short clause on an outcome that the counts do not explain.
	// Like the failures it may quote the command or its output, unredacted.
	Reason string `json:"reason,omitempty"`

	// Parts are the runs that this adds up. Read them through [Result.Each].
	Parts []Part `json:"parts,omitempty"`
}

// A Failure is one failing test, or one error that kept tests from loading.
type Failure struct {
	Name string `json:"name"`

	// File is as the runner printed it, without the project root.
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message,omitempty"`
}

// Recognise reports whether the script may run tests of the project at root.
// It reads a file only for a package manager's script or for make.
func Recognise(script shell.Script, root, configured string) bool {
	for _, r := range newFinder(root, configured).find(script) {
		if !r.outside {
			return true
		}
	}
	return false
}
