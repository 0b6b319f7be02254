package evidence

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// maxComparedRuns bounds how many old runs are compared with the tree for one question.
const maxComparedRuns = 12

// A timeline follows single tests through the task's runs and the worktree's other runs, such as those before the first edit.
type timeline struct {
	*Assessor

	// all holds the decided attempts, newest first.
	all []attempt

	states map[*Run]map[string]worktree.Version
}

func (a *Assessor) timeline() *timeline {
	t := &timeline{Assessor: a, all: slices.Clone(a.attempts), states: map[*Run]map[string]worktree.Version{}}
	for i, at := range t.all {
		if at.isExcused() {
			t.all[i].Outcome = runner.Failed
		}
	}
	others, _ := task.OtherRuns(a.session, a.tree.Root, a.task) // without them less is known, and nothing is wrong
	for _, row := range others {
		run := &Run{At: row.At, snapshot: row.Snapshot}
		if json.Unmarshal(row.Detail, run) == nil {
			for _, part := range slices.Backward(run.parts(a.tree.Root)) {
				t.all = append(t.all, attempt{part, run})
			}
		}
	}
	t.all = slices.DeleteFunc(t.all, func(at attempt) bool { return !at.decided() })
	slices.SortStableFunc(t.all, func(x, y attempt) int { return y.run.At.Compare(x.run.At) })
	return t
}

// stateAt returns the versions that a run tested, for the code that is different now. It returns nil if they are not known.
func (t *timeline) stateAt(run *Run) map[string]worktree.Version {
	if state, known := t.states[run]; known || len(t.states) == maxComparedRuns {
		return state
	}
	t.states[run] = nil
	differences, err := t.compare(run)
	if err != nil || run.Unscanned != "" || len(run.Disturbed) > 0 {
		return nil
	}
	state := map[string]worktree.Version{}
	for _, d := range differences {
		if filekind.IsCode(d.Path) && !filekind.IsServiceSetting(d.Path) && !t.isByProduct(d.Path) {
			if state[d.Path] = d.Before; d.Before == worktree.Unknown {
				return nil
			}
		}
	}
	t.states[run] = state
	return state
}

func (t *timeline) isByProduct(file string) bool {
	return slices.ContainsFunc(t.all, func(at attempt) bool { return slices.Contains(at.run.ByProducts, file) })
}

// outcome returns what one attempt says about a test that failed in another, or "" if it did not run that test.
func (t *timeline) outcome(at, failed attempt, name string) runner.Outcome {
	sameRunner := at.Runner == failed.Runner && !at.Shared && !failed.Shared
	switch {
	case sameRunner && at.Tests[name] == runner.Failed && at.Dir == failed.Dir && sameFile(at.failure(name), failed.failure(name)):
		return runner.Failed
	case sameRunner && t.ranTest(at, failed, name):
		return runner.Passed
	case !t.layout.Includes(at.Selection, failed.Selection) || at.Tests[name] == runner.Failed:
		return ""
	case at.Outcome == runner.Passed || (sameRunner && at.namesOnlyTests() && !at.stopsEarly()):
		return runner.Passed
	}
	return ""
}

// sameFile keeps tests of one name in two packages apart.
func sameFile(a, b runner.Failure) bool {
	return a.File == b.File || !filekind.IsTest(a.File) || !filekind.IsTest(b.File)
}

func (at attempt) failure(name string) runner.Failure {
	if i := slices.IndexFunc(at.Failures, func(f runner.Failure) bool { return f.Name == name }); i >= 0 {
		return at.Failures[i]
	}
	return runner.Failure{Name: name}
}

// failedTests returns the names of the tests that ran and failed, sorted.
func (at attempt) failedTests() []string {
	var names []string
	for name, outcome := range at.Tests {
		if outcome == runner.Failed && !at.isLoadError(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// isLoadError reports whether a failure names a file or package that did not load. Any number of new errors can hide behind it.
func (at attempt) isLoadError(name string) bool {
	if at.Runner == "go test" {
		prefixes := []string{"Test", "Example", "Fuzz"}
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	isFile := filekind.IsSource(path.Base(strings.TrimSuffix(name, " ]"))) && !words.ContainsAny(name, "::", " > ", " › ")
	return at.Failed == 0 || isFile ||
		words.ContainsAny(name, "failed to run", "Exception during run", "PHP error", "_FailedTest", "setUpClass", "setUpModule")
}

// namesOnlyTests reports whether everything that went wrong is a test with a name.
func (at attempt) namesOnlyTests() bool {
	return at.NamesAllFailures() && !at.Shared &&
		!slices.ContainsFunc(at.Failures, func(f runner.Failure) bool { return at.isLoadError(f.Name) })
}

// stopsEarly reports whether a failure may have kept other tests from running.
func (at attempt) stopsEarly() bool {
	panicked := slices.ContainsFunc(at.Failures, func(f runner.Failure) bool { return strings.Contains(f.Message, "panic") })
	if panicked && at.Runner == "go test" {
		return true
	}
	command := at.run.Command
	if strings.HasPrefix(at.Runner, "cargo") {
		return !strings.Contains(command, "--no-fail-fast")
	}
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		isShort := len(word) <= 5 && strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
		return (isShort && strings.Contains(word, "x") && at.Runner == "pytest") ||
			(strings.HasPrefix(word, "-") && words.ContainsAny(word, "maxfail", "exitfirst", "failfast", "fail-fast", "bail", "stop-on"))
	})
}
