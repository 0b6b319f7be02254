// Package track finds what a tool call changed, decides whose change it is,
// and records it with the problems that it introduced.
package track

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/check/driver"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// An Observation is one file that changed.
type Observation struct {
	Tree          worktree.Tree
	Path          string
	Before, After worktree.Version

	// Made is set if the call named the file. Certain is set for those, and for
	// a file seen to change while nothing else was running.
	Made, Certain bool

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
	var scanErr error
	if anywhere != nil && s.Project.Scannable() {
		var snapshot *worktree.Snapshot
		if snapshot, scanErr = anywhere.Scan(ctx); scanErr == nil {
			call.Root = anywhere.Root
			call.Watched = watchProtected(s, *anywhere)
			call.Config = project.SealConfig(*anywhere, call.Watched[project.ConfigPath])
			call.Snapshot, scanErr = anywhere.Save(snapshot)
		}
	}
	return errors.Join(s.Calls.Save(call), scanErr)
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
}

// Hints are what the client says about a finished call.
type Hints struct {
	// Named holds absolute paths that the client saw the call change.
	Named []string

	// Script is the command, if it was one.
	Script shell.Script

	// Duration is how long the call itself ran, without the wait for permission.
	Duration time.Duration
}

// Observe compares the files as they are now with what [Begin] recorded.
func Observe(ctx context.Context, s *session.Session, call *session.Call, hints Hints) (CallChanges, error) {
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
	seen.After = after
	seen.Differences = append(seen.Differences, unseenChanges(tree, call.Watched, seen.Differences)...)
	seen.Observations = append(seen.Observations, attribute(s, tree, call, seen.Differences, hints)...)
	return seen, nil
}

// attribute picks the differences that are, or may be, the call's.
func attribute(s *session.Session, tree worktree.Tree, call *session.Call, differences []worktree.Difference, hints Hints) []Observation {
	if len(differences) == 0 {
		return nil
	}
	// The calls are read first: one that ends meanwhile has stored its changes by then.
	overlapped, claimed := concurrentCalls(s, call)
	// Another session's change may still wait in the spool, so the spool is checked before the database.
	overlapped = overlapped || s.DB.Behind()
	theirs, err := task.ByOthers(s, tree.Root, call.Started)
	overlapped = overlapped || errors.Is(err, sqlite.ErrLocked)
	// The margin covers the hooks around the command on a busy machine.
	began := time.Now().Add(-hints.Duration - 5*time.Second)
	fetches := writesOnlyThrough(hints.Script, bringsHistory)
	stashed := writesOnlyThrough(hints.Script, stashes)
	commits := slices.ContainsFunc(hints.Script.Steps, func(step shell.Step) bool { return step.RunsGit("commit") })
	var observations []Observation
	for _, d := range differences {
		absolute := tree.Abs(d.Path)
		_, named := call.Files[absolute]
		left, shared := theirs[d.Path]
		fromGit := d.Brought || (fetches && (d.WasClean || commits))
		if named || fromGit || claimed[absolute] || left == d.After || s.Project.IsScratch(absolute) {
			continue
		}
		// The board's tools and commands write its files. Only an edit that names one counts as the task's change.
		if filekind.IsBoard(d.Path) {
			continue
		}
		// While the client waited for permission, any change was the user's.
		duringTheWait := hints.Duration > 0 && !d.Touched.IsZero() && d.Touched.Before(began)
		made := slices.Contains(hints.Named, absolute)
		alone := !overlapped && !shared && !duringTheWait && call.Job == ""
		observations = append(observations, Observation{Tree: tree, Path: d.Path, Before: d.Before, After: d.After,
			Made: made, Certain: made || alone, Stashed: stashed})
	}
	return observations
}

// concurrentCalls reports whether another session's command or a background job
// overlapped a call, and which files other running calls have named.
func concurrentCalls(s *session.Session, call *session.Call) (overlapped bool, claimed map[string]bool) {
	claimed = map[string]bool{}
	for _, other := range s.Calls.All() {
		if other.ID == call.ID || (!other.Running() && !other.Ended.After(call.Started)) {
			continue
		}
		// An unfinished earlier call of the same agent was refused at the prompt.
		if other.Session == call.Session && other.Agent == call.Agent && other.Job == "" {
			continue
		}
		for path := range other.Files {
			claimed[path] = true
		}
		overlapped = overlapped || (other.Root == call.Root && (other.Session != call.Session || other.Job != ""))
	}
	return overlapped, claimed
}
