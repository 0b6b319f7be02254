package evidence

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/verification"
)

// verified returns what `chainguard verify` said about the attempt's suite, or nil for any other run.
func (at attempt) verified() *verifiedSuite {
	if v := at.run.Verification; v != nil {
		for i := range v.Suites {
			if slices.Contains(v.Suites[i].Keys, at.Key()) {
				return &v.Suites[i]
			}
		}
	}
	return nil
}

// command is the command line that ran the attempt's tests.
func (at attempt) command() string {
	if suite := at.verified(); suite != nil {
		return suite.Line
	}
	return at.run.Command
}

// isExcused reports whether tests failed in an attempt that counts as passed.
func (at attempt) isExcused() bool { return at.Outcome == runner.Passed && at.Failed > 0 }

// excuseOldFailures lets a verified suite count as passed if all that fails in it also failed on the task's starting code.
func (a *Assessor) excuseOldFailures() {
	examined := map[*Run]bool{}
	for i, at := range a.attempts {
		suite := at.verified()
		if suite == nil || !suite.Passed || len(suite.New) > 0 || at.Outcome != runner.Failed {
			continue
		} else if examined[at.run] = true; len(examined) > maxStaleRuns {
			return
		}
		if a.compareBase(at.run, a.layout.Behind(at.Selection)...).showsOld {
			a.attempts[i].Outcome = runner.Passed
		}
	}
}

// A comparison says what the base of a verification can show about the task.
type comparison struct {
	// showsOld is set if the base is the code before the task, so that what fails there is not the task's doing.
	showsOld bool

	// showsNew is set if only the task's changes lie between the base and the present code.
	showsNew bool
}

// compareBase looks at the files that bear on the given suites or, without any, at all code.
func (a *Assessor) compareBase(run *Run, within ...*suites.Suite) comparison {
	differences, err := a.compare(run)
	if err != nil || a.task == nil || len(run.Disturbed) > 0 ||
		slices.ContainsFunc(within, func(suite *suites.Suite) bool { return a.reinstalled(run, suite) }) {
		return comparison{}
	}
	matters := func(file string) bool {
		bears := func(suite *suites.Suite) bool { return a.bears(file, suite, suites.Possible) }
		return run.dependsOn(file) && !run.cannotRead(file) && (len(within) == 0 || slices.ContainsFunc(within, bears))
	}
	base := map[string]worktree.Version{} // of the files that may differ from the present code
	for _, d := range differences {
		base[d.Path] = d.Before
	}
	maps.Copy(base, run.Verification.Base)
	found := comparison{showsOld: true, showsNew: true}
	for _, change := range a.changes {
		version, differs := base[change.Path]
		if delete(base, change.Path); !differs {
			version = a.version(change.Path)
		}
		if matters(change.Path) && (version != change.Origin || version == worktree.Unknown) {
			found.showsOld = false
			found.showsNew = found.showsNew && !differs
		}
	}
	for file, version := range base {
		if matters(file) && version != a.version(file) &&
			!slices.ContainsFunc(a.runs, func(other *Run) bool { return slices.Contains(other.ByProducts, file) }) {
			// A task's own base also leaves out what others changed while it was open. A commit may be from any time.
			_, leftOut := run.Verification.Base[file]
			found.showsOld = found.showsOld && leftOut && run.Verification.Result.Base == ""
			found.showsNew = false
		}
	}
	return found
}

// showsOld reports whether a verified attempt saw a test, which another attempt names, fail on the task's starting code.
func (a *Assessor) showsOld(at attempt, failure runner.Failure, suite *suites.Suite) bool {
	verified := at.verified()
	isSame := func(test verification.Test) bool { return namesTest(failure, test) }
	return verified != nil && a.layout.Touches(at.Selection, suite) && slices.ContainsFunc(verified.Old, isSame) &&
		!slices.ContainsFunc(verified.New, isSame) && a.compareBase(at.run, suite).showsOld
}

// namesTest reports whether a failure in a runner's output is that of a verified test. Runners differ in
// their separators, and in how much of the file's path they put before the name.
func namesTest(failure runner.Failure, test verification.Test) bool {
	split := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":./>›()", r) })
	}
	printed, own := split(failure.Name), split(test.Name)
	extra := len(printed) - len(own)
	if extra < 0 || len(own) == 0 || !slices.Equal(printed[extra:], own) ||
		!runner.IsSubset(printed[:extra], append(split(test.Path), own...)) {
		return false
	}
	return !filekind.IsTest(failure.File) || !filekind.IsTest(test.Path) || strings.HasSuffix("/"+test.Path, "/"+failure.File)
}

// Regressions returns the tests of a red suite that a verification of the present code showed the task to have broken.
func (a *Assessor) Regressions(state SuiteState) []verification.Test {
	for _, at := range a.attempts {
		suite := at.verified()
		if state.Evidence != task.Failed || suite == nil || !a.layout.Touches(at.Selection, state.Suite) {
			continue
		} else if len(suite.New) > 0 && a.isFresh(at.run, state.Suite) && a.compareBase(at.run, state.Suite).showsNew {
			return suite.New
		}
		break
	}
	return nil
}

// Verified returns the latest verification for the receipt, or nil.
func (a *Assessor) Verified() *task.Verified {
	index := slices.IndexFunc(a.runs, func(run *Run) bool { return run.Verification != nil })
	if index < 0 {
		return nil
	}
	run := a.runs[index]
	verified := &task.Verified{Result: run.Verification.Result, Versions: map[string]worktree.Version{}}
	switch changed := a.changedSince(run); {
	case slices.Contains(changed, incomparable):
		verified.Stale = "the code may have changed"
	case len(changed) > 0:
		verified.Stale = words.Line(words.Some(changed, 3, ", "), 300) + " changed"
	case slices.ContainsFunc(a.attempts, func(at attempt) bool {
		return at.run == run && slices.ContainsFunc(a.layout.Behind(at.Selection), func(s *suites.Suite) bool { return a.reinstalled(run, s) })
	}):
		verified.Stale = "the installed packages changed"
	default:
		verified.OtherBase = !a.compareBase(run).showsOld
	}
	for _, change := range a.changes {
		if version, tested := run.Versions[change.Path]; tested {
			verified.Versions[change.Path] = version
		}
	}
	return verified
}

// VerifyAdvice suggests `chainguard verify` for a suite, or returns "" if it cannot run the suite or has just done so.
func (a *Assessor) VerifyAdvice(state SuiteState) string {
	how := "`" + verifyCommand + "`"
	if a.session.Hookless {
		how = "chainguard_run_tests with verify"
	}
	switch {
	case state.Suite.Command.Text == "" || state.remedy != "" || a.isRepositorysOwn(state.Suite):
		return ""
	case state.Evidence == task.Failed && state.Run.Verification != nil && state.Run.Verification.Result.Base != "" &&
		!a.compareBase(state.Run, state.Suite).showsOld:
		return " To compare with the code that this task started from, run " + how + " without --base."
	case state.Run != nil && state.Run.Verification != nil && state.Evidence != task.Stale:
		return ""
	case state.Evidence == task.Failed:
		return " " + how + " shows which of them failed before this task."
	case a.session.Hookless:
		return ""
	}
	return " Or run " + how + ", which also tells new failures from old ones."
}
