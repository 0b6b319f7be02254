package track

import (
	"context"
	"slices"

	"chainguard/internal/check/conflict"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// adopt picks, from the files that git brought in, those that the task must answer for:
//
//   - a file with a conflict;
//   - the session's own work from another worktree, such as a sub-agent's;
//   - the files of a merge that made a combination of code which nobody has tested;
//   - a file that such a merge had changed, so that aborting the merge clears it.
//
// The rest, such as what a checkout or a pull brought, is not the task's.
func adopt(ctx context.Context, s *session.Session, tree worktree.Tree, call *session.Call, before *worktree.Snapshot,
	brought []worktree.Difference) ([]Observation, error) {
	if len(brought) == 0 || !call.RunsGit {
		return nil, nil
	}
	tasks, _ := task.AllOpen(s) // storing the result reports a failure
	current := task.In(tasks, tree.Root)
	var elsewhere map[string]string
	if call.Merges {
		elsewhere, _ = task.ChangedElsewhere(s, tree.Root)
	}
	combined := call.Merges && !tree.FastForwarded(ctx)
	brought = slices.DeleteFunc(brought, func(d worktree.Difference) bool {
		if d.Conflicted || combined || elsewhere[d.Path] != "" {
			return false
		}
		known := current.Change(s, d.Path)
		if known == nil || !known.Merged {
			return true
		}
		now, _ := tree.Read(d.Path)
		return now != known.Origin && now != known.Latest
	})
	err := tree.FillVersions(ctx, before, brought)
	var observations []Observation
	for _, d := range brought {
		observations = append(observations, Observation{Tree: tree, Path: d.Path, Before: d.Before, After: d.After,
			Certain: true, Merged: true, From: elsewhere[d.Path]})
	}
	return observations, err
}

// followMerge marks a change as a merge's, and chooses its baseline.
func (r *recorder) followMerge(ctx context.Context, change *task.Change, o Observation) {
	switch {
	case o.Merged:
		change.Merged = true
		// Problems in the other side's work are not the task's, but a conflict is.
		if _, content := r.tree.Read(o.Path); o.From == "" && !conflict.Marked(content) && len(change.Findings) == 0 {
			r.tree.Keep(o.Path, o.After, content)
			change.Base = o.After
		}
	case !change.Merged && r.tree.Conflicted(ctx, o.Path):
		// The agent is resolving a conflict that the user's own merge left.
		change.Merged = true
		change.Base = r.tree.VersionIn(ctx, nil, o.Path)
	}
}

// takeOver removes a merged file from the task of the worktree that it came from, which then needs no run of its own.
func (r *recorder) takeOver(ctx context.Context, observations []Observation) (ops []session.Op) {
	merged := map[string][]string{}
	for _, o := range observations {
		if o.From != "" {
			merged[o.From] = append(merged[o.From], o.Path)
		}
	}
	for root, paths := range merged {
		source := r.session.Project.TreeAt(root)
		if r.rules.Task(source).Explicit() || source.Uncommitted(ctx, paths) || !r.tree.Includes(ctx, source, paths) {
			continue
		}
		for _, path := range paths {
			ops = append(ops, task.Ref{Session: r.session.ID, Worktree: root}.Forget(path))
		}
	}
	return ops
}
