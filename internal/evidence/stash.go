package evidence

import (
	"slices"
	"strings"

	"chainguard/internal/lang/suites"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// A Stash is what `git stash` had taken out of the tree while a command ran its tests.
type Stash string

// The kinds of stash. The zero value is none.
const (
	trackedFiles Stash = "tracked"
	allFiles     Stash = "all"
)

// stashOf returns "" unless every test run of a script comes between a plain `git stash` and the next git command.
func stashOf(script shell.Script, runsTests func(shell.Step) bool) Stash {
	var current, duringTests Stash
	for _, step := range script.Steps {
		if args := step.GitArgs(); args != nil {
			args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-q" || arg == "--quiet" || arg == "push" })
			kinds := map[string]Stash{"stash": trackedFiles, "stash -u": allFiles, "stash --include-untracked": allFiles}
			current = kinds[strings.Join(args, " ")]
		} else if runsTests(step) {
			if duringTests = current; current == "" {
				return ""
			}
		}
	}
	return duringTests
}

// ranOnStashedOrigin reports whether a run tested the last commit by way of a stash, and that commit is the task's starting code.
func (t *timeline) ranOnStashedOrigin(run *Run, suite *suites.Suite) bool {
	if run.Stash == "" {
		return false
	}
	then, err := t.tree.Load(run.snapshot)
	if err != nil {
		return false
	}
	commit, _, _ := then.Identity()
	head, dirty, err := t.tree.Status(t.ctx)
	if err != nil || head != commit {
		return false
	}
	for _, file := range t.bearingOn(suite, dirty, suites.Possible) {
		if run.dependsOn(file) && !slices.ContainsFunc(t.changes, func(c task.Change) bool { return c.Path == file }) {
			return false
		}
	}
	return !slices.ContainsFunc(t.needingTests(), func(change task.Change) bool {
		committed := t.tree.Committed(t.ctx, change.Path)
		if change.Origin == worktree.Absent {
			_, existed := run.Versions[change.Path]
			return committed != nil || (existed && run.Stash != allFiles)
		}
		return worktree.VersionOf(committed) != change.Origin
	})
}
