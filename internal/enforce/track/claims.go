package track

import (
	"context"
	"fmt"

	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// Start takes a snapshot of the tree for a task that no hook watches, and returns its id.
func Start(ctx context.Context, s *session.Session) (string, error) {
	if !s.Project.Scannable() {
		return "", nil
	}
	snapshot, err := s.Project.Tree.Scan(ctx)
	if err != nil {
		return "", err
	}
	return s.Project.Tree.Save(snapshot)
}

// Claim records files that the agent says it changed. Their baseline is the
// tree at the task's start, or else HEAD. created says that they are new.
func Claim(ctx context.Context, s *session.Session, files []string, created bool) (Report, error) {
	current, err := task.Current(s)
	if err != nil {
		return Report{}, err
	}
	var start *worktree.Snapshot
	if current != nil && current.Snapshot != "" {
		start, _ = s.Project.Tree.Load(current.Snapshot) // without it the baseline is HEAD
	}
	var observations []Observation
	for _, file := range files {
		resolved := project.Resolve(project.Absolute(s.Project.Start, file))
		tree, path, ok := s.Project.Locate(resolved)
		if !ok || tree.Root != s.Project.Tree.Root {
			return Report{}, fmt.Errorf("%s is not in the project %s; pass working_dir for another project", file, s.Project.Tree.Root)
		}
		o := Observation{Tree: tree, Path: path, Made: true, Certain: true}
		o.After, _ = tree.Read(path)
		if known := current.Change(s, path); known != nil && known.Certain {
			o.Before = known.Latest
		} else if o.Before = tree.VersionIn(ctx, start, path); created && o.Before == worktree.Unknown {
			o.Before = worktree.Absent
		}
		neverExisted := o.After == worktree.Absent && o.Before == worktree.Absent && current.Change(s, path) == nil
		if isFolder(resolved) || neverExisted {
			return Report{}, fmt.Errorf("there is no file %s, and there was none when the task began", path)
		}
		// If the agent says so, a file is listed even though it changed before the baseline was taken.
		if o.Before == o.After {
			o.Before = worktree.Unknown
		}
		observations = append(observations, o)
	}
	return Record(ctx, s, nil, observations)
}

// Sweep records the changes that the agent has not claimed since an unwatched task began.
// They count as uncertain, except in a file that the agent has claimed before.
func Sweep(ctx context.Context, s *session.Session, t *task.Task) error {
	if t.Snapshot == "" {
		return nil
	}
	unwatched := &session.Call{Session: s.ID, Started: t.Opened, Root: t.Worktree, Snapshot: t.Snapshot, Job: "unwatched"}
	seen, err := Observe(ctx, s, unwatched, Hints{})
	if err != nil {
		return err
	}
	for i := range seen.Observations {
		o := &seen.Observations[i]
		if known := t.Change(s, o.Path); known != nil && known.Certain && !known.Undone() {
			o.Before = known.Latest
			o.Certain = true
		}
	}
	if _, err := Record(ctx, s, nil, seen.Observations); err != nil {
		return err
	}
	return t.Load(s)
}
