package runner

import (
	"slices"
	"strings"

	"chainguard/internal/project/shell"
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
	bound := shell.Parse(command, root)
	if isVerbatim(script, bound) {
		return Match{ProvenBySuccess: true, OwnsFailure: true}, true
	}
	wanted := significant(bound)
	steps := significant(script)
	// The last occurrence is the one that saw the final state of the files.
	for start := len(steps) - len(wanted); start >= 0 && len(wanted) > 0; start-- {
		if found := steps[start : start+len(wanted)]; slices.EqualFunc(found, wanted, sameStep) {
			return matchOf(found, wanted), true
		}
	}
	return Match{}, false
}

// EndsWith reports whether the last steps of a line are those of a command that is typed in root, and where they start.
func EndsWith(steps []shell.Step, root, command string) (start int, found bool) {
	wanted := slices.DeleteFunc(shell.Parse(command, root).Steps, isChdir)
	start = len(steps)
	for _, want := range slices.Backward(wanted) {
		for start--; start >= 0 && start < len(steps)-1 && isChdir(steps[start]); {
			start--
		}
		if start < 0 || !sameStep(steps[start], want) {
			return 0, false
		}
	}
	return start, len(wanted) > 0
}

// Echoed returns the result of a command if the script printed its exit status, as in `make lint; echo $?`.
func Echoed(script shell.Script, root, command, output string) (passed, known bool) {
	if slices.ContainsFunc(shell.Parse(command, root).Steps, func(step shell.Step) bool { return !step.ProvenBySuccess }) {
		return false, false
	}
	for end := len(script.Steps); end > 0; end-- {
		start, found := EndsWith(script.Steps[:end], root, command)
		if !found {
			continue
		}
		for _, mark := range findMarks(script, strings.Split(output, "\n")) {
			switch echo := script.Steps[mark.step].Echo; {
			case !echo.HasStatus:
			case mark.status == 0 && echo.Proves(start) && echo.Proves(end-1):
				return true, true
			case mark.status != 0 && echo.Blames(end-1):
				return false, true
			}
		}
		break
	}
	return false, false
}

func isChdir(step shell.Step) bool { return len(step.Args) > 0 && step.Args[0] == "cd" }

// isVerbatim reports whether the script is the command and, apart from cd, nothing
// else. Only then does the exit status give the result of "! grep TODO" or "a || b".
func isVerbatim(script, bound shell.Script) bool {
	work := func(s shell.Script) []shell.Step {
		return slices.DeleteFunc(slices.Clone(s.Steps), isChdir)
	}
	wanted := work(bound)
	return len(wanted) > 0 && slices.EqualFunc(work(script), wanted, func(got, want shell.Step) bool {
		return len(want.Args) > 0 && sameStep(got, want) && got.Piped == want.Piped && got.Background == want.Background &&
			got.ProvenBySuccess == want.ProvenBySuccess && got.OwnsFailure == want.OwnsFailure
	})
}

// matchOf compares the steps that decide the command's own exit status with their matches in the script.
func matchOf(found, wanted []shell.Step) Match {
	decisive := false
	proven := true
	blamed := false
	for i, step := range found {
		if wanted[i].ProvenBySuccess {
			decisive = true
			proven = proven && step.ProvenBySuccess
			blamed = blamed || step.OwnsFailure
		}
	}
	return Match{ProvenBySuccess: decisive && proven, OwnsFailure: blamed}
}

func sameStep(got, want shell.Step) bool {
	return sameWords(got.Args, want.Args) && sameFolder(got.Dir, want.Dir) &&
		slices.Equal(significantEnv(got.Env), significantEnv(want.Env))
}

// significantEnv drops the assignments that change only how output looks.
func significantEnv(env []string) []string {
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
