package evidence

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// maxStaleRuns limits how many stale runs are examined, in case the code went back to what an older run tested.
const maxStaleRuns = 4

// incomparable is listed among the changed paths if the trees could not be compared.
const incomparable = "?"

// An Assessor says what a task's runs prove about the code as it is now. It
// scans the tree at most once, and only if there is a run.
type Assessor struct {
	ctx     context.Context
	tree    worktree.Tree
	changes []task.Change
	runs    []*Run
	now     *worktree.Snapshot
	since   map[*Run][]string

	// suiteRoot is empty if the user has said which command is the whole suite.
	suiteRoot func() string
}

// Assess reads the runs of a loaded task or, without one, of the session.
func Assess(ctx context.Context, s *session.Session, t *task.Task) (*Assessor, error) {
	a := &Assessor{ctx: ctx, tree: s.Project.Tree, since: map[*Run][]string{}}
	if t != nil {
		a.tree = s.Project.TreeAt(t.Worktree)
		a.changes = t.Changes
	}
	a.suiteRoot = func() string {
		if configured(s, a.tree) != "" {
			return ""
		}
		return Dir(s, a.tree)
	}
	stored, err := task.Runs(s, t)
	for _, row := range stored {
		run := &Run{At: row.At, snapshot: row.Snapshot}
		if err := json.Unmarshal(row.Detail, run); err != nil {
			return a, err
		}
		a.runs = append(a.runs, run)
	}
	return a, err
}

// changedSince lists the code that differs from what a run tested. If that
// cannot be found out, the run proves nothing.
func (a *Assessor) changedSince(run *Run) []string {
	if changed, known := a.since[run]; known {
		return changed
	}
	changed := slices.Clone(run.Disturbed)
	differences, err := a.compare(run)
	if err != nil {
		changed = append(changed, incomparable)
	}
	for _, d := range differences {
		if run.dependsOn(d.Path) {
			changed = append(changed, d.Path)
		}
	}
	changed = slices.DeleteFunc(append(changed, a.changedByTask(run)...), run.cannotRead)
	slices.Sort(changed)
	a.since[run] = slices.Compact(changed)
	return a.since[run]
}

// cannotRead reports whether a file is a hosted service's settings, which tests do not read. A bound command may lint them.
func (run *Run) cannotRead(file string) bool {
	return len(run.Checks) == 0 && filekind.IsServiceSetting(file)
}

// dependsOn reports whether a change to a file makes the run stale. A change to prose does so only
// for a bound command that names it, its folder or its extension.
func (run *Run) dependsOn(file string) bool {
	if filekind.IsCode(file) {
		return !slices.Contains(run.ByProducts, file)
	}
	top, _, _ := strings.Cut(file, "/")
	for command := range run.Checks {
		if run.Tests == nil && words.ContainsAny(command, top, path.Base(file), "*"+path.Ext(file)) {
			return true
		}
	}
	return false
}

func (a *Assessor) compare(run *Run) ([]worktree.Difference, error) {
	then, err := a.tree.Load(run.snapshot)
	if err != nil {
		return nil, err
	}
	if !a.now.Comparable(then) {
		if a.now, err = a.tree.Rescan(a.ctx, then); err != nil {
			return nil, err
		}
	}
	return a.tree.Compare(a.ctx, then, a.now)
}

func (a *Assessor) changedByTask(run *Run) []string {
	var paths []string
	for _, change := range a.changes {
		then, known := run.Versions[change.Path]
		if !known {
			then = change.Origin
		}
		if filekind.IsCode(change.Path) && !run.cannotRead(change.Path) && !change.At.Before(run.At) && change.Latest != then {
			now, _ := a.tree.Read(change.Path)
			cleanedUp := now == worktree.Absent && slices.Contains(run.ByProducts, change.Path)
			if now != then && !cleanedUp {
				paths = append(paths, change.Path)
			}
		}
	}
	return paths
}

// fresh returns the chosen runs that tested the current code, newest first, and the latest
// chosen run of all. It stops at the first fresh run that is enough.
func (a *Assessor) fresh(chosen func(*Run) bool, enough func(*Run) bool) (fresh []*Run, latest *Run) {
	stale := 0
	for _, run := range a.runs {
		if !chosen(run) {
			continue
		}
		if latest == nil {
			latest = run
		}
		if len(a.changedSince(run)) == 0 {
			if fresh = append(fresh, run); enough(run) {
				break
			}
		} else if stale++; stale == maxStaleRuns {
			break
		}
	}
	return fresh, latest
}

// Runs returns the task's runs, newest first.
func (a *Assessor) Runs() []*Run { return a.runs }

// ChangedSince lists the code that differs from what a run tested, in any suite.
func (a *Assessor) ChangedSince(run *Run) []string { return a.changedSince(run) }

// Tests says what the runs prove about each suite, and about the task as a whole.
func (a *Assessor) Tests() TestState {
	state := a.weigh()
	due := state.Evidence == task.NoEvidence || (state.Evidence == task.Stale && !state.ByOthers)
	state.Suites = []SuiteState{{Evidence: state.Evidence, Note: state.Note, Run: state.Run, Due: due}}
	return state
}

// weigh weighs the test runs. On the same code, a failure counts until the
// whole suite, or the same command that failed, has passed.
func (a *Assessor) weigh() TestState {
	is := func(run *Run, outcomes ...runner.Outcome) bool {
		return run.Tests != nil && slices.Contains(outcomes, run.Tests.Outcome)
	}
	fresh, latest := a.fresh(
		func(run *Run) bool { return is(run, runner.Passed, runner.Partial, runner.Failed) },
		func(run *Run) bool { return is(run, runner.Passed) })
	passedSince := map[string]bool{}
	for _, run := range fresh {
		switch {
		case is(run, runner.Passed):
			return a.passed(run)
		case is(run, runner.Failed) && !passedSince[run.Command]:
			return TestState{Evidence: task.Failed, Note: run.describe(), Run: run}
		}
		passedSince[run.Command] = true
	}
	if len(fresh) > 0 {
		return TestState{Evidence: task.Partial, Note: fresh[0].describe(), Run: fresh[0]}
	}
	if latest != nil {
		when := "since"
		if len(latest.Disturbed) > 0 {
			when = "during"
		}
		changed := a.changedSince(latest)
		command := words.Clip(latest.Command, 100)
		note := fmt.Sprintf("%s changed %s `%s`", words.Some(changed, 3, ", "), when, command)
		if slices.Contains(changed, incomparable) {
			note = fmt.Sprintf("the files could not be compared with those that `%s` tested", command)
		}
		return TestState{Evidence: task.Stale, Run: latest, Note: note, ByOthers: len(latest.Disturbed)+len(a.changedByTask(latest)) == 0}
	}
	if index := slices.IndexFunc(a.runs, func(run *Run) bool { return run.Tests != nil }); index >= 0 {
		return TestState{Evidence: task.NoEvidence, Note: a.runs[index].describe(), Run: a.runs[index]}
	}
	return TestState{Evidence: task.NoEvidence}
}

// passed makes sure that one language's suite does not count as proof for code in another language.
func (a *Assessor) passed(run *Run) TestState {
	var changed []string
	for _, change := range a.changes {
		if change.Certain && !change.Undone() {
			changed = append(changed, change.Path)
		}
	}
	root := a.suiteRoot()
	if root == "" || runner.Untested(root, []runner.Result{*run.Tests}, changed) == "" {
		return TestState{Evidence: task.Passed, Note: run.describe(), Run: run}
	}
	fresh, _ := a.fresh(
		func(run *Run) bool { return run.Tests != nil && run.Tests.Outcome == runner.Passed },
		func(*Run) bool { return false })
	var results []runner.Result
	for _, other := range fresh {
		results = append(results, *other.Tests)
	}
	if untested := runner.Untested(root, results, changed); untested != "" {
		return TestState{Evidence: task.Partial, Note: run.describe(), Run: run, Untested: untested}
	}
	return TestState{Evidence: task.Passed, Note: run.describe(), Run: run}
}

func (run *Run) describe() string {
	return fmt.Sprintf("`%s`: %s", words.Clip(run.Command, 100), run.Summary())
}

// Status says how far a bound command is proven.
func (a *Assessor) Status(command string) task.CriterionStatus {
	fresh, latest := a.fresh(
		func(run *Run) bool { _, ran := run.Checks[command]; return ran },
		func(*Run) bool { return true })
	switch {
	case len(fresh) > 0 && fresh[0].Checks[command]:
		return task.Proven
	case len(fresh) > 0:
		return task.Disproven
	case latest != nil:
		return task.Outdated
	}
	return task.Unmet
}
