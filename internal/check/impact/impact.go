// Package impact says what a task's changes reach beyond their own files.
package impact

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/check/driver"
	"chainguard/internal/lang/analysis"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

const (
	searchTime = 10 * time.Second
	maxFiles   = 200
	maxShown   = 12
)

// An Impact is some lines for the agent and the receipt.
type Impact struct {
	Lines []string

	// WantsALook is set if the changes reach other code or left a lock file behind.
	WantsALook bool
}

// Of works out the impact of a loaded task.
func Of(ctx context.Context, s *session.Session, t *task.Task) Impact {
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	tree := s.Project.TreeAt(t.Worktree)
	former, complete := map[string][]byte{}, true
	for _, change := range t.Changes {
		switch {
		case !change.Certain || change.Undone() || parsers.For(change.Path) == nil || change.Latest == worktree.Absent:
		case len(former) == maxFiles:
			complete = false
		default:
			former[change.Path], _ = tree.Copy(change.Origin)
		}
	}
	inspector := driver.New(ctx, s, tree, t)
	defer inspector.Close()
	reach := analysis.ReachOf(inspector.Workspace(), former)

	reach.Tests = append(reach.Tests, withOwnTests(tree, former, reach.UsedBy)...)

	lines := staleLocks(tree, t)
	var users []string
	for _, user := range reach.UsedBy {
		users = append(users, strings.TrimSuffix(fmt.Sprintf("%s (%s)", user.Path, strings.ReplaceAll(user.Names, " ", ", ")), " ()"))
	}
	if len(users) > 0 {
		lines = append(lines, "What changed is also used by: "+words.Some(users, maxShown, "; "))
	}
	impact := Impact{Lines: lines, WantsALook: len(lines) > 0}
	if len(reach.Tests) > 0 {
		impact.Lines = append(impact.Lines, "Tests that cover these files: "+words.Some(reach.Tests, maxShown, ", "))
	} else if len(users) > 0 {
		impact.Lines = append(impact.Lines, "No test was found that covers these files.")
	}
	if !complete || !reach.Complete {
		impact.Lines = append(impact.Lines, "The search for users was cut short; there may be more.")
	}
	return impact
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
