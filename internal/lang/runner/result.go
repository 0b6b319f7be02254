package runner

import (
	"time"

	"chainguard/internal/project/shell"
)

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

	// IgnoreSuite saves the search for the project's test command, for a caller to whom Passed and Partial are the same.
	IgnoreSuite bool

	// Output is standard output and standard error together.
	Output string
	Exit   int

	// OutputCut is set if the end of Output is missing. OutputFile, if it can be read, holds all of it.
	OutputCut  bool
	OutputFile string

	// Started and Ended bound the logs and reports that are the call's own. Without Started none is read.
	Started, Ended time.Time

	// Hide, if set, removes secrets from Output and from such files. It is called only if the script may have run tests.
	Hide func(string) string

	// ExitDoubtful is set if an exit status of 0 may be wrong, so that it shows only that the call has ended.
	ExitDoubtful bool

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
func Recognise(script shell.Script, root, configured string) bool {
	for _, r := range newFinder(root, configured).find(script) {
		if !r.outside && !r.tentative {
			return true
		}
	}
	return false
}
