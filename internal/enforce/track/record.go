package track

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check/driver"
	"chainguard/internal/enforce/changerules"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/project"
	"chainguard/internal/project/mode"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// checkTime is how long checks may delay a tool call. The gate does the rest.
const checkTime = 3 * time.Second

// maxHistoryEntries keeps a reformatted tree from flooding the history.
const maxHistoryEntries = 50

// Record stores observations under the session's task, opening one if need be,
// and checks the files. call may be nil.
func Record(ctx context.Context, s *session.Session, call *session.Call, observations []Observation) (Report, error) {
	report := Report{authors: map[string]author{}}
	if len(observations) == 0 {
		return report, nil
	}
	// The change is recorded even if the rules cannot be read.
	rules, _ := guard.Load(s)
	var errs []error
	for len(observations) > 0 {
		tree := observations[0].Tree
		elsewhere := func(o Observation) bool { return o.Tree != tree }
		r := recorder{session: s, rules: rules, call: call, tree: tree, report: &report,
			mode: task.ModeOf(s, cmp.Or(rules.Task(tree), rules.Task(s.Project.Tree)))}
		errs = append(errs, r.record(ctx, slices.DeleteFunc(slices.Clone(observations), elsewhere)))
		observations = slices.DeleteFunc(slices.Clone(observations), func(o Observation) bool { return !elsewhere(o) })
	}
	return report, errors.Join(errs...)
}

type recorder struct {
	session *session.Session
	rules   *guard.Rules
	call    *session.Call
	tree    worktree.Tree
	report  *Report
	mode    mode.Mode
}

func (r *recorder) ref() task.Ref { return task.Ref{Session: r.session.ID, Worktree: r.tree.Root} }

func (r *recorder) record(ctx context.Context, observations []Observation) error {
	holdErr := r.holdConfig(observations)
	var changes []task.Change
	var ops []session.Op
	for _, observation := range observations {
		r.report.authors[observation.Path] = authorOf(observation)
		change, ok := r.follow(ctx, observation, observations)
		if !ok {
			continue
		}
		ops = append(ops, r.judge(ctx, &change, observation)...)
		ops = append(ops, r.ref().Record(change))
		changes = append(changes, change)
		if len(changes) <= maxHistoryEntries {
			ops = append(ops, history.Add(r.session, history.Changed, change.Path, verb(observation)))
		}
	}
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	defer r.checkSuspects(ctx, observations)
	if len(changes) == 0 {
		return holdErr
	}
	// The changes are stored first, so that not even a crash in a check loses them.
	writeErr := r.session.Write(slices.Concat([]session.Op{r.ref().Touch()}, r.ref().NoteRequest(r.session), ops,
		r.takeOver(ctx, observations))...)
	broken, rulesErr := changerules.AfterChanges(ctx, r.session, r.call, r.tree, versionsBefore(observations))
	r.report.BrokenRules = append(r.report.BrokenRules, broken...)
	checkErr := r.check(ctx, changes)
	return errors.Join(holdErr, writeErr, rulesErr, checkErr)
}

// versionsBefore leaves out what a merge brought, unless that is the session's own work in another worktree.
func versionsBefore(observations []Observation) map[string]worktree.Version {
	versions := map[string]worktree.Version{}
	for _, o := range observations {
		if !o.Merged || o.From != "" {
			versions[o.Path] = o.Before
		}
	}
	return versions
}

func verb(observation Observation) string {
	switch worktree.Absent {
	case observation.After:
		return "deleted"
	case observation.Before:
		return "created"
	}
	return "edited"
}

func (r *recorder) approved(path string) bool {
	return approval.AskedIn(r.call, guard.Permission(path))
}

// holdConfig keeps a config that the agent changed without approval from loosening the
// rules by which that change is judged.
func (r *recorder) holdConfig(observations []Observation) error {
	for _, o := range observations {
		byAgent := r.call != nil || (r.session.Hookless && o.Certain)
		if o.Path != project.ConfigPath || o.Tree.Root != r.session.Project.Tree.Root || r.approved(o.Path) || !byAgent || o.Stashed {
			continue
		}
		sealed := ""
		if r.call != nil {
			sealed = r.call.Config
		}
		err := r.session.Project.HoldConfig(o.Before, o.After, sealed)
		if err != nil || (r.rules.Protected(o.Path) && !r.session.Project.Config.ObserveOnly) {
			return err
		}
		return r.session.Project.ReleaseConfig()
	}
	return nil
}

// follow updates the task's record of a file with one more observation. It returns false if there is nothing to record.
func (r *recorder) follow(ctx context.Context, o Observation, all []Observation) (task.Change, bool) {
	current := r.rules.Task(r.tree)
	known := current.Change(r.session, o.Path)
	if o.Stashed && (known == nil || !known.Certain) {
		o.Certain = false
	}
	if known != nil && !known.Undone() && r.restored(ctx, o.Path, known.Origin) {
		o.After = known.Origin
	}
	change := task.Change{Path: o.Path, Origin: o.Before, Base: o.Before, Latest: o.After, Certain: o.Certain, Made: o.Made,
		At: cmp.Or(o.At, time.Now())}
	switch {
	case known != nil && known.Latest == o.After && (known.Certain || !o.Certain):
		return change, false // a sub-agent's hook was first
	case known != nil && !known.Undone() && known.Certain && !o.Certain:
		return change, false // from here on it counts as somebody else's edit
	case known != nil && !known.Undone():
		change.Origin = known.Origin
		change.Made = o.Made && known.Made
		change.Merged = known.Merged
		if !known.Certain {
			break
		}
		change.Findings = known.Findings
		change.Outside = known.Outside
		change.Protected = known.Protected
		if o.Before == known.Latest || o.Before == worktree.Unknown {
			change.Base = known.Base
		}
	case o.Before == worktree.Absent:
		change.Base = r.movedFrom(o, all)
	}
	r.followMerge(ctx, &change, o)
	change.Exempt = !r.mode.Code && (known == nil || known.Undone() || known.Exempt)
	return change, true
}

// restored reports whether git has put a file back as it was, although its version differs.
func (r *recorder) restored(ctx context.Context, path string, origin worktree.Version) bool {
	byCommand := r.call != nil && r.call.Shell
	return r.tree.Restored(ctx, path, origin) || (byCommand && r.tree.CheckedOutAgain(ctx, path, origin))
}

// movedFrom gives a moved file the baseline of its old place, so that its old problems do not count as new.
func (r *recorder) movedFrom(o Observation, all []Observation) worktree.Version {
	index := slices.IndexFunc(all, func(other Observation) bool { return other.Before == o.After })
	if index < 0 {
		return worktree.Absent
	}
	if source := r.rules.Task(r.tree).Change(r.session, all[index].Path); source != nil && source.Latest == o.After {
		return source.Base
	}
	return o.After
}

// judge gives a change the verdict that it would have had beforehand.
func (r *recorder) judge(ctx context.Context, change *task.Change, o Observation) []session.Op {
	if change.Undone() {
		change.Outside, change.Protected = false, false
		change.Findings = nil
		return nil
	}
	// The other side of a merge was not written under this task's rules, unless it is the session's own work.
	if o.Merged && (o.From == "" || r.allowedIn(o.From, o.Path)) {
		return nil
	}
	resolves := !o.Merged && change.Merged && (len(change.Findings) > 0 || r.tree.Conflicted(ctx, change.Path))
	outside := !resolves && r.rules.Outside(r.tree, change.Path)
	if r.approved(change.Path) {
		change.Outside, change.Protected = false, false
		if !outside {
			return nil
		}
		return []session.Op{r.ref().Set(task.Allowed, change.Path, change.Path)}
	}
	protected := r.rules.Protected(change.Path)
	switch {
	case !change.Certain && (!o.Suspect || o.Stashed):
	case protected && !change.Protected:
		r.report.Protected = append(r.report.Protected, change.Path)
	case outside && !change.Outside:
		r.report.Outside = append(r.report.Outside, change.Path)
		r.report.Scope = r.rules.Scope(r.tree)
	}
	change.Outside = change.Outside || outside
	change.Protected = protected
	return nil
}

// allowedIn reports whether the session's change to a file in another worktree broke no rule, or was waived.
func (r *recorder) allowedIn(root, path string) bool {
	source := r.rules.Task(r.session.Project.TreeAt(root))
	change := source.Change(r.session, path)
	brokeRule := change != nil && (change.Outside || change.Protected)
	return !brokeRule || source.StoredEntry(r.session, task.Waiver, task.OutsideID(path)) != ""
}

// checkSuspects reports, but does not hold against the task, the problems in files that the user has probably saved.
func (r *recorder) checkSuspects(ctx context.Context, observations []Observation) {
	suspect := func(o Observation) bool { return o.Suspect && !o.Stashed }
	if !slices.ContainsFunc(observations, suspect) {
		return
	}
	checker := driver.New(ctx, r.session, r.tree, r.rules.Task(r.tree)).In(r.mode).InMidTurn(true)
	defer checker.Close()
	for _, o := range observations {
		if !suspect(o) {
			continue
		}
		// The gate reports a check that fails.
		checked, _ := Recheck(checker, r.tree, task.Change{Path: o.Path, Base: o.Before, Latest: o.After})
		for _, finding := range checked.Findings {
			if checker.Weigh(finding) == driver.Blocks && !r.waits(finding) {
				r.report.Findings = append(r.report.Findings, finding)
				r.report.authors[finding.Path] = probablyUser
			}
		}
	}
}

func (r *recorder) check(ctx context.Context, changes []task.Change) error {
	checker := driver.New(ctx, r.session, r.tree, r.rules.Task(r.tree)).In(r.mode).InMidTurn(true)
	defer checker.Close()
	if len(changes) == 1 && changes[0].Certain {
		checker.ParseAhead([]string{changes[0].Path})
	}
	var ops []session.Op
	for _, change := range changes {
		mayHaveProblems := checker.Concerns(change.Path) || len(change.Findings) > 0 || change.Merged
		if !change.Certain || change.Undone() || (!mayHaveProblems && (!change.Made || !checker.HasMarkers(change.Path))) {
			continue
		}
		checked, err := Recheck(checker, r.tree, change)
		// A parser may see the deadline pass a moment before the context does.
		if ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
			break
		}
		if err != nil {
			r.session.Warn(err.Error())
		}
		ops = append(ops, r.ref().Recheck(checked))
		ops = append(ops, r.reportNew(ctx, checker, change.Findings, checked.Findings)...)
	}
	return r.session.Write(ops...)
}

// Recheck derives a change's findings from the file as it is now.
func Recheck(checker *driver.Driver, tree worktree.Tree, change task.Change) (task.Change, error) {
	version, content := tree.Read(change.Path)
	step := driver.Step{Path: change.Path, After: content, Deleted: version == worktree.Absent,
		Own: change.Findings, Settled: change.Checked == version, Screened: change.Depth.Screened, Merged: change.Merged}
	step.Before, step.BeforeKnown = tree.Copy(change.Base)
	findings, err := checker.Introduced(step)
	if errors.Is(err, driver.ErrLater) {
		return change, err
	}
	// A scan keeps only so many baselines. For the few other files that have a problem, git may still have one.
	if !step.BeforeKnown && len(findings) > 0 && change.Checked != version && change.Base != worktree.Unknown {
		if step.Before, step.BeforeKnown = tree.Recover(checker.Context(), change.Path, change.Base); step.BeforeKnown {
			findings, err = checker.Introduced(step)
		}
	}
	if version != change.Latest {
		findings = afterOthersEdit(change, findings)
	}
	wasPartial := change.Depth.Partial
	change.Findings = findings
	change.Checked = version
	change.Depth = checker.Depth()
	change.Depth.Partial = change.Depth.Partial || (wasPartial && version != change.Latest)
	if err != nil {
		change.Checked = worktree.Unknown
	}
	return change, err
}

// afterOthersEdit picks the task's own findings in a file that somebody else has edited since. They may have fixed the
// task's problems, but new ones are theirs. If the task's version was not fully checked, a new one may be either's.
func afterOthersEdit(change task.Change, findings []diagnostic.Finding) []diagnostic.Finding {
	if !change.Depth.Partial {
		return slices.DeleteFunc(findings, func(f diagnostic.Finding) bool { return !driver.Has(change.Findings, f) })
	}
	certain := slices.DeleteFunc(slices.Clone(change.Findings), func(f diagnostic.Finding) bool { return !f.Certain })
	for i, finding := range findings {
		findings[i].Certain = finding.Certain && driver.Has(certain, finding)
	}
	return findings
}
