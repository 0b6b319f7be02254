package track

import (
	"slices"
	"strings"

	"chainguard/internal/project/shell"
)

// writesOnlyThrough reports whether at least one step that may write unnamed files
// satisfies chosen, and all other such steps are git commit, reset or branch.
func writesOnlyThrough(script shell.Script, chosen func(shell.Step) bool) (found bool) {
	for _, step := range script.Steps {
		switch {
		case step.Effect != shell.Unknown:
		case chosen(step):
			found = true
		case !step.RunsGit("commit", "reset", "branch"):
			return false
		}
	}
	return found
}

// bringsHistory reports whether a step merges or checks out others' work. After a
// squash, nothing else shows whose work it is. Checking out paths is an edit.
func bringsHistory(step shell.Step) bool {
	args := step.GitArgs()
	if step.RunsGit("checkout") {
		operands := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
		return !slices.Contains(args, "--") && (len(operands) < 2 || slices.Contains(args, "-b") || slices.Contains(args, "-B"))
	}
	return step.RunsGit("pull", "merge", "rebase", "cherry-pick", "switch") && !slices.Contains(args, "--exec") && !slices.Contains(args, "-x")
}

// merges reports whether a step joins other commits with the current branch.
func merges(step shell.Step) bool {
	return step.RunsGit("merge", "cherry-pick") && !slices.Contains(step.GitArgs(), "--abort")
}

func stashes(step shell.Step) bool { return step.RunsGit("stash") }
