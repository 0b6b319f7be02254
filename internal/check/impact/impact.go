// Package impact reports what a change affects beyond its own files.
package impact

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/check"
	"chainguard/internal/lang/analysis"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/worktree"
)

const (
	maxFiles = 200
	maxShown = 12
)

// Check reports the code and tests that a change affects, and lock files that it left out of date.
var Check = check.ChangeCheck{
	Name:    "impact",
	Title:   "The impact check",
	Doc:     "Lists the users and tests of what changed, and lock files that are out of date.",
	When:    check.AtFinish,
	Timeout: 10 * time.Second,
	Run:     run,
}

func run(pass *check.ChangePass) (check.Report, error) {
	tree := worktree.Tree{Root: pass.Root}
	former := map[string][]byte{}
	complete := true
	for _, file := range pass.Files {
		switch {
		case file.Unsure || file.Deleted || languages.For(file.Path) == nil:
		case len(former) == maxFiles:
			complete = false
		default:
			former[file.Path] = file.Before
		}
	}
	reach := analysis.ReachOf(pass.Workspace, former)
	reach.Tests = append(reach.Tests, withOwnTests(tree, former, reach.UsedBy)...)

	lines := staleLocks(tree, pass.Files)
	var users []string
	for _, user := range reach.UsedBy {
		users = append(users, strings.TrimSuffix(fmt.Sprintf("%s (%s)", user.Path, strings.ReplaceAll(user.Names, " ", ", ")), " ()"))
	}
	if len(users) > 0 {
		lines = append(lines, "What changed is also used by: "+words.Some(users, maxShown, "; "))
	}
	report := check.Report{Impact: lines, Confirm: len(lines) > 0}
	if len(reach.Tests) > 0 {
		report.Impact = append(report.Impact, "Tests that cover these files: "+words.Some(reach.Tests, maxShown, ", "))
	} else if len(users) > 0 {
		report.Impact = append(report.Impact, "No test was found that covers these files.")
	}
	if !complete || !reach.Complete {
		report.Impact = append(report.Impact, "The search for users was cut short; there may be more.")
	}
	return report, nil
}

// withOwnTests returns the changed files and users that hold their own tests, as Rust's do.
func withOwnTests(tree worktree.Tree, changed map[string][]byte, users []analysis.User) []string {
	files := slices.Sorted(maps.Keys(changed))
	for _, user := range users {
		files = append(files, user.Path)
	}
	return slices.DeleteFunc(files, func(file string) bool {
		language := languages.For(file)
		if language == nil || language.Tests.Inline == nil || filekind.IsTest(file) {
			return true
		}
		_, content := tree.Read(file)
		return !language.HasInlineTests(string(content))
	})
}
