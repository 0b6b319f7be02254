package evidence

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/task/verification"
)

const (
	verifyCommand = "chainguard verify"

	// maxDirtyVersions bounds how many uncommitted files a verified run notes besides the task's own.
	maxDirtyVersions = 200
)

// A Verification is the part of a [Run] that only `chainguard verify` has.
type Verification struct {
	Result verification.Result `json:"result"`
	Suites []verifiedSuite     `json:"suites"`

	// Base holds the versions on the base of the files that differ from it.
	Base map[string]worktree.Version `json:"base"`
}

// A verifiedSuite ties one of the result's suites to the run's parts and to its failures.
type verifiedSuite struct {
	Line string `json:"line"`

	// Keys are those of the parts' selections.
	Keys []string `json:"keys"`

	New []verification.Test `json:"new,omitempty"`
	Old []verification.Test `json:"old,omitempty"`

	// Passed is verify's verdict, which allows for old failures.
	Passed bool `json:"passed"`
}

// A Witness watches the tree during a verification, so that the result counts for exactly the code that was tested.
type Witness struct {
	session *session.Session
	task    *task.Task
	before  *worktree.Snapshot

	// Checks says which commands of the rules passed, just before the watch began.
	Checks map[string]bool
}

// Watch is called before a verification starts. t is the loaded open task, or nil.
func Watch(ctx context.Context, s *session.Session, t *task.Task) *Witness {
	w := &Witness{session: s, task: t}
	if w.isNeeded() && s.Project.Scannable() {
		w.before, _ = s.Project.Tree.Scan(ctx) // without it, only the task's own files are compared later
	}
	return w
}

// isNeeded is false where no task or session would read the result, as in CI.
func (w *Witness) isNeeded() bool { return w.task != nil || w.session.ID != "" }

// SawFailure reports whether tests have failed since the last verification. Its stored result must not clear that failure.
func (w *Witness) SawFailure() bool {
	if !w.isNeeded() {
		return false
	}
	stored, _ := task.Runs(w.session, w.task) // runs that cannot be read are not cleared either
	for _, row := range stored {
		var run Run
		if json.Unmarshal(row.Detail, &run) != nil || run.Verification != nil {
			break
		} else if run.Tests != nil && run.Tests.Outcome == runner.Failed {
			return true
		}
	}
	return false
}

// Record makes the result evidence for the task or the session.
func (w *Witness) Record(ctx context.Context, result verification.Result) error {
	if !w.isNeeded() {
		return nil
	}
	s, tree := w.session, w.session.Project.Tree
	run := verifiedRun(Layout(s, tree), tree.Root, result)
	run.Checks = w.Checks
	if w.before == nil {
		run.Unscanned = "the tree could not be scanned"
	} else if err := w.noteTree(ctx, run); err != nil {
		return err
	}
	run.noteInstalled(tree)
	run.Versions = w.versions(run.tested)
	run.At = time.Now()
	owner := s.ID
	if w.task != nil {
		owner = w.task.Session
	}
	return deliver(s, owner, run)
}

func (w *Witness) noteTree(ctx context.Context, run *Run) (err error) {
	tree := w.session.Project.Tree
	if run.tested, err = tree.Rescan(ctx, w.before); err != nil {
		return err
	}
	differences, err := tree.Compare(ctx, w.before, run.tested)
	for _, d := range differences {
		if filekind.IsReport(d.Path) || (d.Before == worktree.Absent && !filekind.IsSource(d.Path)) {
			run.ByProducts = append(run.ByProducts, d.Path)
		} else if filekind.IsCode(d.Path) && len(run.Disturbed) < maxStoredPaths {
			run.Disturbed = append(run.Disturbed, d.Path)
		}
	}
	return err
}

// versions includes the other uncommitted files: an edit in the same command line reaches the task only after the verification.
func (w *Witness) versions(tested *worktree.Snapshot) map[string]worktree.Version {
	versions := map[string]worktree.Version{}
	if tested != nil {
		if entries := tested.Entries(); len(entries) <= maxDirtyVersions {
			for file, entry := range entries {
				versions[file] = entry.Version
			}
		}
	}
	if w.task != nil {
		for _, change := range w.task.Changes {
			if _, scanned := versions[change.Path]; !scanned {
				versions[change.Path], _ = w.session.Project.Tree.Read(change.Path)
			}
		}
	}
	maps.DeleteFunc(versions, func(file string, _ worktree.Version) bool { return !filekind.IsCode(file) })
	return versions
}

// verifiedRun expresses a result as an ordinary run, so that it goes stale, clears failures and adds up like any other.
func verifiedRun(layout *suites.Layout, root string, result verification.Result) *Run {
	run := &Run{Command: verifyCommand, Verification: &Verification{Result: result, Base: result.BaseVersions},
		Tests: &runner.Result{Outcome: runner.Passed}}
	switch {
	case result.Outcome != verification.Passed && result.Outcome != verification.Failed:
		run.Tests.Outcome = runner.Unproven
	case result.Outcome == verification.Failed:
		run.Tests.Outcome = runner.Failed
	case result.Partial:
		run.Tests.Outcome = runner.Partial
	}
	for i, suite := range result.Suites {
		verified := verifiedSuite{Line: suite.Command, Passed: suite.Outcome == verification.Passed,
			New: testsOf(layout, result.Suites, i, result.NewFailures), Old: testsOf(layout, result.Suites, i, result.OldFailures)}
		part := verified.part(suite, testsOf(layout, result.Suites, i, result.OtherFailures))
		for _, part.Selection = range runner.Selections(verified.Line, root) {
			if result.Partial {
				part.Filters = append(part.Filters, "the related tests")
			}
			verified.Keys = append(verified.Keys, part.Key())
			run.Tests.Parts = append(run.Tests.Parts, part)
		}
		run.Verification.Suites = append(run.Verification.Suites, verified)
		run.Tests.Passed += part.Passed
		run.Tests.Failed += part.Failed
		run.Tests.Failures = append(run.Tests.Failures, part.Failures...)
	}
	if len(run.Tests.Parts) == 0 {
		run.Tests = &runner.Result{Outcome: runner.Empty}
	}
	return run
}

// part has no selection yet. It is marked as shared, because its tests are not named as the runner's own output names them.
func (v verifiedSuite) part(suite verification.Suite, otherFailures []verification.Test) runner.Part {
	part := runner.Part{Shared: true, Tests: map[string]runner.Outcome{},
		Result: runner.Result{Runner: verifyCommand, Passed: suite.Passed, Skipped: suite.Skipped, Reason: suite.Reason}}
	for _, test := range slices.Concat(v.New, otherFailures, v.Old) {
		part.Tests[test.Name] = runner.Failed
		part.Failures = append(part.Failures, runner.Failure{Name: test.Name, File: test.Path, Message: words.Line(test.Message, 200)})
	}
	if part.Failed = len(part.Failures); suite.Outcome == verification.Failed {
		part.Failed = max(part.Failed, suite.Failed)
	}
	switch {
	case part.Failed > 0 || suite.Outcome == verification.Failed:
		part.Outcome = runner.Failed
	case v.Passed:
		part.Outcome = runner.Passed
	default:
		part.Outcome = runner.CouldNotRun
	}
	return part
}

// testsOf returns the failed tests that belong to one of the suites. In doubt, a test belongs to each suite that may have it.
func testsOf(layout *suites.Layout, all []verification.Suite, index int, failed []verification.Test) (own []verification.Test) {
	for _, test := range failed {
		owns := func(suite verification.Suite) bool {
			return suite.Failed > 0 && slices.ContainsFunc(layout.Of(test.Path), func(s *suites.Suite) bool { return s.Dir == suite.Path })
		}
		contains := func(suite verification.Suite) bool {
			isRed := suite.Failed > 0 || suite.Outcome != verification.Passed
			return isRed && project.IsWithin("/"+cmp.Or(suite.Path, "."), "/"+test.Path)
		}
		switch {
		case slices.ContainsFunc(all, owns) && !owns(all[index]):
		case slices.ContainsFunc(all, contains) && !contains(all[index]) && !owns(all[index]):
		default:
			own = append(own, test)
		}
	}
	return own
}
