// Package track finds what a tool call changed, decides whose change it is,
// and records it with the problems that it introduced.
package track

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"chainguard/internal/check/driver"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/keep"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// An Observation is one file that changed.
type Observation struct {
	Tree          worktree.Tree
	Path          string
	Before, After worktree.Version

	// Made is set if the call named the file. Any other change was only seen, and the user may have saved it.
	// Certain is set for what was made, and for what was seen if the call is its likely cause.
	Made, Certain bool

	// Suspect is set if the user is the likelier cause, and this call the only other one.
	Suspect bool

	// Merged is set if a merge changed the file. From is the session's other worktree that the change came from, if any.
	Merged bool
	From   string

	// At is when the file changed, if that was not just now.
	At time.Time

	// Stashed is set for what git stash removed or restored, which may be the user's work.
	Stashed bool
}

// Begin records the state before a call: of the files that the call names, and of
// the whole tree anywhere, if that is not nil because the call may write anywhere in it.
func Begin(ctx context.Context, s *session.Session, rules *guard.Rules, call *session.Call,
	writes []shell.Write, anywhere *worktree.Tree) error {
	call.Files = map[string]worktree.Version{}
	for _, write := range writes {
		resolved := write.Resolve()
		tree, path, ok := s.Project.Locate(resolved)
		if !ok || (write.Tree && isFolder(resolved)) || s.Project.IsScratch(resolved) {
			continue
		}
		version, content := tree.Read(path)
		// The task's own latest version needs no copy, because the task already has the baseline.
		if known := rules.Task(tree).Change(s, path); known == nil || known.Latest != version || known.Undone() || !known.Certain {
			tree.Keep(path, version, content)
			driver.KeepStandIn(tree, path, version, content)
		}
		call.Files[resolved] = version
	}
	keepErr := keep.Named(s, call, writes)
	var scanErr error
	if anywhere != nil && s.Project.Scannable() {
		var snapshot *worktree.Snapshot
		if snapshot, scanErr = anywhere.Scan(ctx); scanErr == nil {
			call.Root = anywhere.Root
			call.Watched = watchProtected(s, *anywhere)
			call.Config = project.SealConfig(*anywhere, call.Watched[project.ConfigPath])
			call.Snapshot, scanErr = anywhere.Save(snapshot)
			keepErr = cmp.Or(keepErr, keep.Tree(s, call, *anywhere, snapshot))
		}
	}
	return errors.Join(s.Calls.Save(call), scanErr, keepErr)
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// CallChanges holds all that changed during a call.
type CallChanges struct {
	Observations []Observation

	// After is the tree after the call and Differences what changed in it,
	// whoever did it. After is nil if the call was not scanned.
	After       *worktree.Snapshot
	Differences []worktree.Difference

	before *worktree.Snapshot
}

// Hints are what the client says about a finished call.
type Hints struct {
	// Command and Script are the command, if it was one.
	Command string
	Script  shell.Script

	// Late is set if the call did not end just now.
	Late bool

	// JobEnded is set if the call's background job is known to be over.
	JobEnded bool

	// Duration is how long the call itself ran, without the wait for permission.
	Duration time.Duration
}

// Observe compares the files as they are now with what [Begin] recorded.
func Observe(ctx context.Context, s *session.Session, call *session.Call, hints Hints) (CallChanges, error) {
	seen, err := compare(ctx, s, call, hints)
	journalize(s, call, hints, &seen)
	return seen, err
}

func compare(ctx context.Context, s *session.Session, call *session.Call, hints Hints) (CallChanges, error) {
	var seen CallChanges
	for _, resolved := range slices.Sorted(maps.Keys(call.Files)) {
		tree, path, ok := s.Project.Locate(resolved)
		if !ok {
			continue
		}
		if after, _ := tree.Read(path); after != call.Files[resolved] && (!call.Shell || !guard.IsOutput(ctx, tree, path)) {
			seen.Observations = append(seen.Observations, Observation{
				Tree: tree, Path: path, Before: call.Files[resolved], After: after, Made: true, Certain: true})
		}
	}
	if call.Snapshot == "" {
		return seen, nil
	}
	tree := s.Project.TreeAt(call.Root)
	if _, err := os.Stat(tree.Root); err != nil {
		return seen, nil // the call removed its own worktree
	}
	before, err := tree.Load(call.Snapshot)
	if err != nil {
		return seen, err
	}
	after, err := tree.Rescan(ctx, before)
	if err != nil {
		return seen, err
	}
	if seen.Differences, err = tree.Compare(ctx, before, after); err != nil {
		return seen, err
	}
	seen.before = before
	seen.After = after
	seen.Differences = append(seen.Differences, unseenChanges(tree, call.Watched, seen.Differences)...)
	attributed, brought := attribute(s, tree, call, seen.Differences, hints)
	merged, err := adopt(ctx, s, tree, call, before, brought)
	seen.Observations = slices.Concat(seen.Observations, attributed, merged)
	return seen, err
}
