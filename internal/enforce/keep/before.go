// Package keep copies files before a tool call can change them, and afterwards writes to the journal what changed.
// Package undo reverts that.
package keep

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// One call copies at most this much of the files that it does not name.
const (
	maxFiles = 5000
	maxBytes = 64 << 20
)

// More than minDataFiles uncommitted files of one type below one top-level folder are a data set, unless they are source code.
const minDataFiles = 500

func pending(call *session.Call) *journal.Pending {
	if call.Undo == nil {
		call.Undo = &journal.Pending{}
	}
	return call.Undo
}

// Discarded records what a call is about to discard, whose copies are already stored. The
// record is written now, so that the copies can be found even if no hook ever runs again.
func Discarded(s *session.Session, call *session.Call, steps []journal.Step) error {
	if len(steps) == 0 {
		return nil
	}
	for _, step := range steps {
		if step.Stash == "" {
			step.Author = journal.Made
			step.Expected = ""
			pending(call).Steps = append(pending(call).Steps, step)
		}
	}
	return journal.Of(s.Project).Append(journal.Record{Kind: journal.Announced, ID: newID(), At: call.Started, Call: call.ID,
		Session: s.ID, Home: s.Project.Tree.Root, Steps: steps})
}

func newID() string { return rand.Text()[:12] }

// Named copies the files that a call is known to write.
func Named(s *session.Session, call *session.Call, writes []shell.Write) error {
	var paths []string
	for _, write := range writes {
		resolved := write.Resolve()
		if write.Tree {
			pending(call).Folders = append(pending(call).Folders, resolved)
		}
		paths = append(paths, resolved)
		// Some programs write through a link, and others replace it.
		if info, err := os.Lstat(write.Path); err == nil && info.Mode()&os.ModeSymlink != 0 {
			paths = append(paths, shell.Write{Path: write.Path, Remove: true}.Resolve())
		}
	}
	return keepFiles(s, call, paths, journal.Made)
}

// ModeChanges returns the files that a script gives to chmod. git sees only a change of the executable bit.
func ModeChanges(script shell.Script) []shell.Write {
	var writes []shell.Write
	for _, step := range script.Steps {
		if step.Program() != "chmod" || step.Dir == "" {
			continue
		}
		for _, arg := range step.Args[1:] {
			if file := project.Absolute(step.Dir, arg); textfile.Exists(file) {
				writes = append(writes, shell.Write{Path: file})
			}
		}
	}
	return writes
}

func keepFiles(s *session.Session, call *session.Call, paths []string, author journal.Author) (err error) {
	store := copies.In(s.Project.Tree.StateDir)
	done := map[string]bool{}
	for _, step := range pending(call).Steps {
		done[step.Path] = true
	}
	for _, file := range paths {
		if _, _, inside := s.Project.Locate(file); !inside || done[file] || s.Project.IsScratch(file) {
			continue
		}
		done[file] = true
		step := journal.Step{Path: file, Author: author}
		var keepErr error
		if step.Before, keepErr = store.Keep(file, copies.RoutineLimit); keepErr != nil {
			err = keepErr
		}
		step.NewFolders = journal.MissingFolders(file)
		call.Undo.Steps = append(call.Undo.Steps, step)
	}
	return explain(err)
}

// Tree copies the uncommitted files of a worktree in which a call may write anywhere, and the protected files, which git may ignore.
func Tree(s *session.Session, call *session.Call, tree worktree.Tree, snapshot *worktree.Snapshot) error {
	var watched []string
	for file, version := range call.Watched {
		if version != worktree.Absent {
			watched = append(watched, tree.Abs(file))
		}
	}
	watchedErr := keepFiles(s, call, watched, "")
	store := copies.In(s.Project.Tree.StateDir)
	entries := snapshot.Entries()
	chosen := worthKeeping(entries)
	has := store.Has
	const slowerThanListing = 200
	if len(chosen) > slowerThanListing {
		stored := store.Versions()
		has = func(version worktree.Version) bool { return stored[version] }
	}
	for _, file := range chosen {
		if has(entries[file].Version) {
			continue
		}
		if _, err := store.Keep(tree.Abs(file), copies.RoutineLimit); err != nil {
			return errors.Join(watchedErr, explain(err))
		}
	}
	return watchedErr
}

// worthKeeping leaves out data sets and large files, so that the store does not grow with the tree.
// Within the limits it prefers source code, and then small files.
func worthKeeping(entries map[string]worktree.Entry) []string {
	type group struct{ folder, extension string }
	groupOf := func(file string) group {
		folder, _, nested := strings.Cut(file, "/")
		if !nested {
			folder = ""
		}
		return group{folder, path.Ext(file)}
	}
	counts := map[group]int{}
	for file := range entries {
		counts[groupOf(file)]++
	}
	files := slices.DeleteFunc(slices.Collect(maps.Keys(entries)), func(file string) bool {
		entry := entries[file]
		isData := counts[groupOf(file)] > minDataFiles && !filekind.IsSource(file)
		return isData || entry.Version == worktree.Absent || entry.Size > copies.RoutineLimit
	})
	return withinLimits(files, entries)
}

func withinLimits(files []string, entries map[string]worktree.Entry) []string {
	var total int64
	for _, file := range files {
		total += entries[file].Size
	}
	if total <= maxBytes && len(files) <= maxFiles {
		return files
	}
	rank := make(map[string]int64, len(files))
	for _, file := range files {
		rank[file] = entries[file].Size
		if !filekind.IsSource(file) {
			rank[file] += copies.RoutineLimit
		}
	}
	slices.Sort(files) // the same files each time, even among equals
	slices.SortStableFunc(files, func(a, b string) int { return int(rank[a] - rank[b]) })
	for total > maxBytes || len(files) > maxFiles {
		total -= entries[files[len(files)-1]].Size
		files = files[:len(files)-1]
	}
	return files
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the copies that undo needs: %w", err)
}
