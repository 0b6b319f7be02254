package runner

import (
	"slices"
	"strings"

	"chainguard/internal/shell"
)

// A Match says what a script's exit status means for a command that it ran.
type Match struct {
	// ProvenBySuccess is set if exit status 0 means that the command succeeded,
	// and OwnsFailure if any other status means that it failed.
	ProvenBySuccess bool
	OwnsFailure     bool
}

// Matches reports whether the script runs the command, which may be a chain, as
// it would run in root: the same words, folders and assignments, in the same
// order. Redirections, spacing, quoting and other steps make no difference.
func Matches(script shell.Script, root, command string) (Match, bool) {
	wanted := significant(shell.Parse(command, root))
	if len(wanted) == 0 {
		return Match{}, false
	}
	steps := significant(script)
	// The last occurrence is the one that saw the final state of the files.
	for start := len(steps) - len(wanted); start >= 0; start-- {
		found := steps[start : start+len(wanted)]
		if slices.EqualFunc(found, wanted, sameStep) {
			return matchOf(found, wanted, len(steps) == len(wanted) && onlyPrepares(script)), true
		}
	}
	return Match{}, false
}

// matchOf compares what the exit status says of each step with what it would
// say in the command itself. Steps that it says nothing of even there, as in
// "! grep TODO" or "a || b", are proven only by a script that is just the command.
func matchOf(found, wanted []shell.Step, alone bool) Match {
	match := Match{ProvenBySuccess: true}
	decisive, same := false, true
	for i, step := range found {
		want := wanted[i]
		decisive = decisive || want.ProvenBySuccess
		same = same && step.ProvenBySuccess == want.ProvenBySuccess && step.OwnsFailure == want.OwnsFailure && step.Piped == want.Piped
		if want.ProvenBySuccess && !step.ProvenBySuccess || step.Background && !want.Background {
			match.ProvenBySuccess = false
		}
	}
	verbatim := alone && same
	match.ProvenBySuccess = match.ProvenBySuccess && (decisive || verbatim)
	match.OwnsFailure = verbatim || decisive && slices.ContainsFunc(found, func(step shell.Step) bool { return step.OwnsFailure })
	return match
}

// onlyPrepares reports whether the script ends with its work, not with a step
// such as "echo ok" or "true" that could replace the exit status.
func onlyPrepares(script shell.Script) bool {
	last := script.Steps[len(script.Steps)-1]
	return len(significant(shell.Script{Steps: []shell.Step{last}})) == 1
}

func sameStep(got, want shell.Step) bool {
	return sameWords(got.Args, want.Args) && sameFolder(got.Dir, want.Dir) &&
		slices.Equal(tellingEnv(got.Env), tellingEnv(want.Env))
}

// tellingEnv drops the assignments that change only how output looks.
func tellingEnv(env []string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		return listed("CI NO_COLOR FORCE_COLOR TERM COLUMNS PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE", name)
	})
	slices.Sort(kept)
	return kept
}

func sameWords(a, b []string) bool {
	return slices.EqualFunc(a, b, func(x, y string) bool {
		return strings.TrimPrefix(x, "./") == strings.TrimPrefix(y, "./")
	})
}
