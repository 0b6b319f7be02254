package runner

import "slices"

// The reasons for which a run is unproven.
const (
	reasonNoSummary     = "the exit status is not the runner's, and its summary is not in the output"
	reasonCut           = "the output was cut or filtered, which may hide failures"
	reasonMixed         = "the command also prints a summary from elsewhere"
	reasonCoverage      = "the exit status is not the runner's, so a missed coverage threshold would not show"
	reasonOldReports    = "its output does not show that a test ran, and its reports are older than the code"
	reasonUnfinished    = "it was not seen to finish"
	reasonStopped       = "it was stopped before it finished"
	reasonNoTestProject = "it printed no summary, as when there is no test project"
	reasonNoFolder      = "the folder it ran in is not known"
	reasonContainer     = "it ran in a container that is not known to mount the project"
	reasonLauncher      = "it ran behind a program that may run it elsewhere"
)

// Advice says what would make an unproven run count, or returns "" if there is nothing to say.
func (r Result) Advice() string {
	if r.Outcome != Unproven || slices.ContainsFunc(r.Parts, func(part Part) bool { return part.Outcome == Passed }) {
		return ""
	}
	switch r.Reason {
	case reasonNoSummary, reasonCut, reasonCoverage:
		return "A run counts if its exit status is its own: run it by itself, or put `set -o pipefail;` before a pipe to `tail`."
	case reasonOldReports:
		return "It counts if the output shows the test task: leave out `-q` and any pipe."
	case reasonMixed:
		return "It counts as a command of its own."
	case reasonNoFolder:
		return "It counts if the path after `cd` is spelled out."
	case reasonContainer, reasonLauncher:
		return "It counts if it runs directly, in a container that mounts the project, or as `tests.command` of the project's config."
	}
	return ""
}
