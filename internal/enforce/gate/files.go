package gate

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check/driver"
	"chainguard/internal/check/syntax"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// changes lists the changed files, checks each again, and compares it with the scope.
func (r *Review) changes(ctx context.Context) error {
	// Slow checks must leave time to compare the tree, or a fresh test result looks stale.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*2/3)
		defer cancel()
	}
	// The rules are those of the task's own session, whoever asks for the review.
	rules, err := guard.For(r.session, r.Task)
	if err != nil {
		return err
	}
	checker := driver.New(ctx, r.session, r.tree, r.Task)
	defer checker.Close()
	r.Receipt.Unchecked = r.Task.Values(task.Elsewhere)
	// What a removed worktree held is judged where it is merged.
	removed := !textfile.Exists(r.tree.Root)
	var ops []session.Op
	for _, change := range r.problemsFirst(ctx, checker) {
		now, content := r.tree.Read(change.Path)
		if removed || change.Undone() || (now == change.Origin && now != worktree.Unknown) {
			r.noteAbsence(change)
			continue
		}
		r.Receipt.ChangedFiles = append(r.Receipt.ChangedFiles, change.Path)
		r.checkScope(rules, change)
		if !change.Certain {
			r.Receipt.UnsureFiles = append(r.Receipt.UnsureFiles, change.Path)
		}
		if filekind.NeedsTests(change.Path) && !r.Task.Exempts(r.session, change) {
			r.changedCode = true
		}
		if now != worktree.Absent && checker.Misses(change.Path, content) {
			r.Receipt.Unread = append(r.Receipt.Unread, change.Path)
		}
		if r.cached {
			change.Certain = change.Certain && change.Checked == now
			r.addFindings(checker, r.unconfirmed(change.Findings), change)
			r.noteStaleSchema(change)
			continue
		}
		checked, err := track.Recheck(checker, r.tree, change)
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			r.hint(change.Path + ": " + err.Error())
		} else if err != nil {
			r.Receipt.Unchecked = append(r.Receipt.Unchecked, change.Path)
			r.session.Warn("there was no time to check every changed file; `chainguard status` checks them all")
		}
		if !reflect.DeepEqual(checked, change) && r.Task.State == task.Open {
			ops = append(ops, r.Task.Ref().Recheck(checked))
			// An edit of another file may have fixed a finding.
			_, _ = fixes.Recorder{Session: r.session, Tree: r.tree}.Checked(ctx, change.Findings, checked.Findings)
		}
		r.addFindings(checker, r.unconfirmed(checked.Findings), change)
		r.noteStaleSchema(checked)
	}
	for _, paths := range [][]string{r.Receipt.ChangedFiles, r.Receipt.UnsureFiles, r.Receipt.OutOfScope, r.Receipt.Unread} {
		slices.Sort(paths)
	}
	r.Receipt.Gaps = driver.Gaps(r.Receipt.ChangedFiles)
	// Stored only to spare the next review work, so a read-only home is no failure.
	_ = r.session.Write(ops...)
	return nil
}

func (r *Review) noteStaleSchema(change task.Change) {
	if change.Depth.StaleSchema {
		r.Receipt.Unchecked = append(r.Receipt.Unchecked, "the SQL in "+change.Path+" (the schema snapshot is stale)")
	}
}

// problemsFirst checks the syntax of all files, which is cheap and certain. It then orders the changes so that, if time
// runs out, those with known problems have been checked, and the next review goes on with those that were not.
func (r *Review) problemsFirst(ctx context.Context, checker *driver.Driver) []task.Change {
	if r.cached {
		return r.Task.Changes
	}
	const alwaysInTime = 100
	isUnchecked := func(change task.Change) bool { return change.Checked != change.Latest || change.Depth != task.Depth{} }
	changes := slices.Concat(partition(r.Task.Changes, isUnchecked))
	changes = slices.Concat(partition(changes, func(change task.Change) bool { return len(change.Findings) > 0 }))
	if len(changes) > alwaysInTime {
		changes = slices.Concat(partition(changes, func(change task.Change) bool {
			if !isUnchecked(change) || ctx.Err() != nil {
				return false
			}
			_, content := r.tree.Read(change.Path)
			return syntax.LooksBroken(ctx, change.Path, content)
		}))
	}
	var paths, unparsed []string
	for _, change := range changes {
		if change.Undone() {
			continue
		}
		paths = append(paths, change.Path)
		if change.Checked != change.Latest || change.Depth.Screened {
			unparsed = append(unparsed, change.Path)
		}
	}
	checker.CheckSyntaxAhead(unparsed)
	checker.ParseAhead(paths)
	if len(changes) <= alwaysInTime {
		return changes
	}
	// The rest of the time is for comparing what was found with the baseline.
	waitUntil := time.Now().Add(time.Hour)
	if deadline, ok := ctx.Deadline(); ok {
		waitUntil = time.Now().Add(time.Until(deadline) * 3 / 4)
	}
	return slices.Concat(partition(changes, func(change task.Change) bool {
		return len(change.Findings) > 0 || (time.Now().Before(waitUntil) && checker.DoesNotParse(change.Path))
	}))
}

func partition(changes []task.Change, test func(task.Change) bool) (passing, others []task.Change) {
	for _, change := range changes {
		if test(change) {
			passing = append(passing, change)
		} else {
			others = append(others, change)
		}
	}
	return passing, others
}

// noteAbsence adds a hint about a change that a checkout or the user has removed from the tree.
func (r *Review) noteAbsence(change task.Change) {
	if change.Undone() || !change.Certain {
		return
	}
	note := change.Path + " was changed by the task, but that change is not in the tree now"
	if index := slices.IndexFunc(change.Findings, func(f diagnostic.Finding) bool { return f.Certain }); index >= 0 {
		note += "; when last seen it had: " + change.Findings[index].String()
	}
	r.hint(note)
}

// addFindings weighs findings. Those in a change that may be someone else's block nothing.
func (r *Review) addFindings(checker *driver.Driver, findings []diagnostic.Finding, change task.Change) {
	remedy := "Fix it."
	if !change.Made && !change.Merged {
		remedy = track.FixIfYours
	}
	for _, finding := range findings {
		id := task.FindingID(finding)
		switch {
		case slices.ContainsFunc(r.Items, func(item Item) bool { return item.ID == id }):
		case checker.Weigh(finding) != driver.Blocks:
			r.hint(finding.String())
			if change.Certain && checker.Weigh(finding) == driver.Hint && track.Waits(r.Task, finding) {
				r.unreported = append(r.unreported, finding)
			}
		case change.Certain:
			r.open(Item{Text: finding.String(), Remedy: remedy, Urgency: EveryTurn,
				ID: id, Path: finding.Path, Class: driver.Class(finding)})
		default:
			r.hint(finding.String())
			r.doubt(finding.Path)
		}
	}
}

func (r *Review) doubt(path string) {
	if !slices.Contains(r.doubtful, path) {
		r.doubtful = append(r.doubtful, path)
	}
}

func protectedID(path string) string { return task.ItemID("protected\x00" + path) }

func (r *Review) checkScope(rules *guard.Rules, change task.Change) {
	outside := change.Outside && rules.Outside(r.tree, change.Path)
	if outside {
		r.Receipt.OutOfScope = append(r.Receipt.OutOfScope, change.Path)
	}
	configAccepted := change.Path == project.ConfigPath && r.tree.Root == r.session.Project.Tree.Root && !r.session.Project.ConfigHeld()
	undo := track.HowToUndo([]string{change.Path}, change.Made)
	switch {
	case !change.Certain:
		if outside || change.Protected {
			r.doubt(change.Path)
		}
	case change.Protected && !configAccepted:
		r.open(Item{Text: change.Path + " is protected and was changed without approval.", Urgency: EveryTurn,
			Remedy: undo + " To keep it, waive it, which asks the user.",
			ID:     protectedID(change.Path), Path: change.Path, Class: "protected"})
	case outside && (r.session.Project.Config.Scope.Outside != "warn" || rules.Undeclared(r.tree)):
		r.open(Item{Text: change.Path + " was changed outside the scope.", Urgency: EveryTurn,
			Remedy: undo + " " + guard.HowToWiden(rules.Scope(r.tree), []string{change.Path}),
			ID:     task.OutsideID(change.Path), Path: change.Path, Class: "scope"})
	}
}
