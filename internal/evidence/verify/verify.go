// Package verify runs a change's tests itself, and compares them with runs on the old source and the old tests.
//
// The present code runs in the user's tree, like any test command. Every other combination runs in a temporary copy.
// A difference between runs counts only if the present code behaves in the copy as it does in the user's tree, and
// the lack of a difference only if the run is shown to have used the copy.
package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/branch"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/replica"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
	"chainguard/internal/task/verification"
)

// Options says what to verify. The zero value is the open task's change or, without one, what is not committed.
type Options struct {
	// Branch, if set, is the change.
	Branch *branch.Change

	// Related runs only the tests that may run the changed files.
	Related bool

	// Fresh runs the tests even if a stored result still applies.
	Fresh bool

	// InCI lets the commands of the base's rules run without approval, because there is nobody to ask.
	InCI bool

	// Timeout limits each run. Zero means the project's limit.
	Timeout time.Duration

	// Approve, if set, is given the commands before any is run. Its error ends the verification.
	Approve func([]suites.Command) error

	// Progress, if set, is called when a run starts, and then every second.
	Progress func(step string, elapsed time.Duration)
}

// A verifier holds one verification.
type verifier struct {
	Options
	ctx     context.Context
	session *session.Session
	tree    worktree.Tree
	change  *change
	layout  *suites.Layout
	result  *verification.Result

	harnesses []harness.Harness
	area      *replica.Area
	listing   *replica.Listing

	// miseTrusts is nil until mise has been asked about the project.
	miseTrusts *bool

	// unproven is set if something other than a suite's result keeps the change from passing.
	unproven bool

	// withoutChangeUnknown is set if some added or edited tests could not be tried on the old source.
	withoutChangeUnknown bool
}

// Run verifies a change. It returns an error if it could not start or was cancelled.
func Run(ctx context.Context, s *session.Session, options Options) (*verification.Result, error) {
	return run(ctx, s, options, harnesses())
}

func run(ctx context.Context, s *session.Session, options Options, harnesses []harness.Harness) (*verification.Result, error) {
	if err := s.Project.Unfit(); err != nil {
		return nil, err
	}
	v := &verifier{Options: options, ctx: ctx, session: s, tree: s.Project.Tree, harnesses: harnesses}
	v.tree.ReadOnly = true
	v.Timeout = cmp.Or(v.Timeout, evidence.Timeout(s))
	before, err := v.tree.Scan(ctx)
	if err != nil {
		return nil, err
	}
	if v.change, err = v.readChange(before); err != nil {
		return nil, err
	}
	v.result = newResult(v.change, before, v.Related)
	runs := v.chooseSuites()
	if stored := v.stored(runs); stored != nil {
		return stored, nil
	}
	if v.area, err = replica.Open(v.tree.Root); err != nil {
		return nil, err
	}
	defer v.area.Close()

	runs = append(runs, v.compareCommands(runs)...)
	if err := v.askApproval(runs); err != nil {
		return nil, err
	}
	for _, r := range runs {
		r.verify()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	v.findUnrun(runs)
	v.findShortCuts()
	v.noteUntested()
	steady, err := v.checkSteady(before)
	if err != nil {
		return nil, err
	}
	v.conclude()
	if steady {
		v.store(runs)
	}
	return v.result, nil
}

func newResult(c *change, snapshot *worktree.Snapshot, related bool) *verification.Result {
	none := func() []verification.Test { return []verification.Test{} }
	result := &verification.Result{
		At: time.Now(), Base: c.base, Partial: related, ChangedFiles: c.paths(func(*file) bool { return true }),
		Suites: []verification.Suite{}, Unrun: []verification.Span{}, NotMeasured: []diagnostic.Gap{},
		NewFailures: none(), OldFailures: none(), OtherFailures: none(), Flaky: none(),
		Fixed: none(), ChangedExpectations: none(), LostTests: none(),
		TestFiles: []string{}, Unbuilt: []string{}, WithoutAssertions: none(), Stubs: []verification.Stub{},
	}
	result.Head, _, result.Content = snapshot.Identity()
	result.BaseVersions = c.baseVersions()
	if result.ChangedFiles == nil {
		result.ChangedFiles = []string{}
	}
	return result
}

// checkSteady reports whether the code is still what it was when the tests started. Files that tests leave behind do not count.
func (v *verifier) checkSteady(before *worktree.Snapshot) (bool, error) {
	after, err := v.tree.Rescan(v.ctx, before)
	if err != nil {
		return false, err
	}
	differences, err := v.tree.Compare(v.ctx, before, after)
	if err != nil {
		return false, err
	}
	var edited []string
	for _, d := range differences {
		leftBehind := filekind.IsReport(d.Path) || (d.Before == worktree.Absent && !filekind.IsSource(d.Path))
		if filekind.IsCode(d.Path) && !leftBehind {
			edited = append(edited, d.Path)
		}
	}
	if len(edited) > 0 {
		v.unproven = true
		v.gap("the code as it is now", some(edited)+" changed while the tests ran", "Run it again when nothing is editing the files.")
		return false, nil
	}
	v.result.Head, _, v.result.Content = after.Identity()
	return true, nil
}

func (v *verifier) conclude() {
	has := func(outcome verification.Outcome) bool {
		return slices.ContainsFunc(v.result.Suites, func(s verification.Suite) bool { return s.Outcome == outcome })
	}
	switch {
	case has(verification.Failed):
		v.result.Outcome = verification.Failed
	case v.unproven, has(verification.Unproven), !has(verification.Passed):
		v.result.Outcome = verification.Unproven
	default:
		v.result.Outcome = verification.Passed
	}
	if v.withoutChangeUnknown && v.result.WithoutChange == verification.AllPass {
		v.result.WithoutChange = ""
	}
}

func (v *verifier) gap(what, why, remedy string) {
	gap := diagnostic.Gap{What: what, Why: v.quote(why), Remedy: remedy}
	if !slices.Contains(v.result.NotMeasured, gap) {
		v.result.NotMeasured = append(v.result.NotMeasured, gap)
	}
}

// quote makes text from a run fit to store and show. Secrets go first, because a cut one would not be recognised.
func (v *verifier) quote(text string) string {
	return words.Line(v.session.Project.Redact(strings.TrimSpace(text)), 400)
}

func some(items []string) string { return words.Some(items, 3, ", ") }
