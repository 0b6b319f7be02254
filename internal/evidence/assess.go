package evidence

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// maxStaleRuns limits how many stale runs are examined, in case the code went back to what an older run tested.
const maxStaleRuns = 4

// These are listed among the changed paths if the trees could not be compared, or if git replaced files during a run.
const (
	incomparable = "?"
	wholeTree    = "the tree"
)

// An Assessor says what a task's runs prove about the code as it is now. It
// scans the tree at most once, and only if there is a run.
type Assessor struct {
	ctx      context.Context
	session  *session.Session
	task     *task.Task
	tree     worktree.Tree
	layout   *suites.Layout
	changes  []task.Change
	runs     []*Run
	attempts []attempt

	// toolRuns are the runs of builds and linters, newest first.
	toolRuns []*Run

	// The fields below are filled as they are needed.
	now       *worktree.Snapshot
	since     map[*Run][]string
	compared  map[*Run][]worktree.Difference
	versions  map[string]worktree.Version
	installed map[string]string
}

// Assess reads the runs of a loaded task or, without one, of the session.
func Assess(ctx context.Context, s *session.Session, t *task.Task) (*Assessor, error) {
	return AssessIn(ctx, s, s.Project.Tree, t)
}

// AssessIn is like [Assess], but without a task it reads the session's runs in the given worktree.
func AssessIn(ctx context.Context, s *session.Session, tree worktree.Tree, t *task.Task) (*Assessor, error) {
	read := func() ([]task.Run, error) { return task.SessionRuns(s, tree.Root) }
	a := &Assessor{ctx: ctx, session: s, task: t, tree: tree, compared: map[*Run][]worktree.Difference{},
		since: map[*Run][]string{}, versions: map[string]worktree.Version{}, installed: map[string]string{}}
	owner := s.ID
	if t != nil {
		a.tree = s.Project.TreeAt(t.Worktree)
		a.changes = t.Changes
		owner = t.Session
		read = func() ([]task.Run, error) { return task.Runs(s, t) }
	}
	a.layout = Layout(s, a.tree)
	if t == nil || t.State == task.Open {
		for _, run := range collect(s, a.tree, owner) {
			a.add(run)
		}
	}
	stored, err := read()
	for _, row := range stored {
		run := &Run{At: row.At, snapshot: row.Snapshot}
		if err := json.Unmarshal(row.Detail, run); err != nil {
			return a, err
		}
		if run.Job != nil {
			debuglog.Error("storing the result of a background run", a.settle(run, row.ID))
		}
		a.add(run)
	}
	a.doubtCachedPasses()
	a.excuseOldFailures()
	return a, err
}

// add takes a run that is older than those before it.
func (a *Assessor) add(run *Run) {
	if len(run.Tools) > 0 {
		a.toolRuns = append(a.toolRuns, run)
		return
	}
	a.runs = append(a.runs, run)
	for _, part := range slices.Backward(run.parts(a.tree.Root)) {
		at := attempt{part, run}
		if a.attempts = append(a.attempts, at); at.decided() {
			a.layout.Observe(part.Selection)
		}
	}
}

// parts returns each start of a runner. Release 0.2.0 stored one result for a command line, so its command is read again.
func (run *Run) parts(root string) []runner.Part {
	if run.Tests == nil {
		return nil
	}
	parts := run.Tests.Each()
	var selections []runner.Selection
	if len(run.Tests.Parts) == 0 && run.Tests.Outcome != runner.Partial {
		selections = runner.Selections(run.Command, root)
	}
	if len(selections) == 0 {
		return parts
	}
	whole := parts[0]
	parts = nil
	for _, selection := range selections {
		if selection.Opaque {
			selection.Languages = whole.Languages
		}
		parts = append(parts, runner.Part{Result: whole.Result, Selection: selection, Shared: len(selections) > 1})
	}
	return parts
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

func (a *Assessor) compare(run *Run) (differences []worktree.Difference, err error) {
	if run.Unscanned != "" {
		for file, then := range run.Versions {
			if a.version(file) != then {
				differences = append(differences, worktree.Difference{Path: file})
			}
		}
		return differences, nil
	}
	if differences, known := a.compared[run]; known {
		return differences, nil
	}
	then := run.tested
	if then == nil {
		if then, err = a.tree.Load(run.snapshot); err != nil {
			return nil, err
		}
	}
	if !a.now.Comparable(then) {
		if a.now, err = a.tree.Rescan(a.ctx, then); err != nil {
			return nil, err
		}
	}
	if differences, err = a.tree.Compare(a.ctx, then, a.now); err == nil {
		a.compared[run] = differences
	}
	return differences, err
}

func (a *Assessor) changedByTask(run *Run) []string {
	var paths []string
	for _, change := range a.changes {
		then, known := run.Versions[change.Path]
		if !known {
			then = change.Origin
		}
		if filekind.IsCode(change.Path) && !run.cannotRead(change.Path) && !change.At.Before(run.At) && change.Latest != then {
			now := a.version(change.Path)
			cleanedUp := now == worktree.Absent && slices.Contains(run.ByProducts, change.Path)
			if now != then && !cleanedUp {
				paths = append(paths, change.Path)
			}
		}
	}
	return paths
}

// version returns a file's current version.
func (a *Assessor) version(file string) worktree.Version {
	if _, known := a.versions[file]; !known {
		a.versions[file], _ = a.tree.Read(file)
	}
	return a.versions[file]
}

// needingTests lists the task's changes that are in the tree now and that call for a test run.
func (a *Assessor) needingTests() []task.Change {
	return slices.DeleteFunc(slices.Clone(a.changes), func(change task.Change) bool {
		return change.Undone() || !filekind.NeedsTests(change.Path) || a.task.Exempts(a.session, change) ||
			(a.version(change.Path) == change.Origin && change.Origin != worktree.Unknown)
	})
}

// bearingOn keeps the changes that bear on a suite at least so surely.
func (a *Assessor) bearingOn(suite *suites.Suite, changed []string, least suites.Bearing) []string {
	return slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !a.bears(file, suite, least) })
}

func (a *Assessor) bears(file string, suite *suites.Suite, least suites.Bearing) bool {
	return file == incomparable || file == wholeTree || a.layout.Bearing(file, suite) >= least
}

// isFresh reports whether a run tested a suite's code as it is now. It asks git only if the task's own changes do not settle that.
func (a *Assessor) isFresh(run *Run, suite *suites.Suite) bool {
	bears := func(file string) bool { return a.bears(file, suite, suites.Possible) }
	return !slices.ContainsFunc(a.changedByTask(run), bears) && !a.reinstalled(run, suite) &&
		!slices.ContainsFunc(a.changedSince(run), bears)
}

// ChangedSinceClosing lists the code that is neither as the latest run tested it nor as the task left it.
// known is false once that run or its snapshot has been pruned.
func (a *Assessor) ChangedSinceClosing() (changed []string, known bool) {
	if len(a.runs) == 0 {
		return nil, false
	}
	changed = slices.DeleteFunc(slices.Clone(a.changedSince(a.runs[0])), func(file string) bool {
		return slices.ContainsFunc(a.changes, func(c task.Change) bool { return c.Path == file && c.Latest == a.version(file) })
	})
	return changed, !slices.Contains(changed, incomparable)
}

// Code identifies the code that a state speaks of. It is nil if no run decided the state.
func (a *Assessor) Code(state TestState) *task.Code {
	if state.Run == nil {
		return nil
	}
	code := &task.Code{RunAt: state.Run.At}
	if a.changedSince(state.Run); a.now != nil {
		code.Commit, code.Uncommitted, code.Content = a.now.Identity()
	}
	return code
}

// Status says how far a bound command is proven.
func (a *Assessor) Status(command string) task.CriterionStatus {
	return a.StatusFor(command, func(string) bool { return false })
}

// StatusFor is like [Assessor.Status] for a command that is known to read some files, even if they are not code.
func (a *Assessor) StatusFor(command string, reads func(file string) bool) task.CriterionStatus {
	readsChanged := func(run *Run) bool {
		differences, _ := a.compare(run) // changedSince has dealt with an error
		return slices.ContainsFunc(differences, func(d worktree.Difference) bool {
			return reads(d.Path) && !slices.Contains(run.ByProducts, d.Path)
		})
	}
	stale := 0
	for _, run := range a.runs {
		switch passed, ran := run.Checks[command]; {
		case !ran || stale == maxStaleRuns:
		case len(a.changedSince(run)) > 0 || readsChanged(run):
			stale++
		case passed:
			return task.Proven
		default:
			return task.Disproven
		}
	}
	if stale > 0 {
		return task.Outdated
	}
	return task.Unmet
}
