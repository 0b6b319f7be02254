package weaken

import (
	"time"

	"chainguard/internal/check"
)

// Check is [Examine] as a check of a whole change.
var Check = check.ChangeCheck{
	Name:    "weakened",
	Title:   "The check for weakened tests",
	Doc:     "Finds tests that were deleted, skipped or emptied, changes to how they run, and silenced checkers.",
	When:    check.AtReview,
	Timeout: 5 * time.Second,
	Run:     runCheck,
}

func runCheck(pass *check.ChangePass) (check.Report, error) {
	var files []File
	for _, file := range pass.Files {
		// A file without a baseline is included, because a test may have moved to it.
		if file.After != nil || file.Deleted {
			files = append(files, File{Path: file.Path, Before: file.Before, After: file.After})
		}
	}
	findings, err := Examine(pass.Context, files, pass.TestCommands, pass.Secrets...)
	var result check.Report
	for _, f := range findings {
		switch {
		case f.Weakens(pass.FailedTests):
			f.Listed = false
			result.Weakened = append(result.Weakened, check.Weakening{
				Key: f.Key(), Kind: string(f.Kind), Path: f.Path, Line: f.Line, Text: f.String(), OnlyWithCode: f.Kind == Suppression})
		case f.Kind == Suppression:
			result.Suppressions = append(result.Suppressions, f.String())
		default:
			result.TestChanges = append(result.TestChanges, f.String())
		}
	}
	return result, err
}
