package worktree

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Difference is one file that differs between two snapshots.
type Difference struct {
	Path          string
	Before, After Version

	// Brought is set if a checkout, pull, merge or reset made the change. The
	// versions may then be Unknown.
	Brought bool

	// WasClean is set if the file was as HEAD had it, and WasDirty if it was not. Outside git, neither is.
	WasClean, WasDirty bool

	// Conflicted is set if git could not merge the file.
	Conflicted bool

	// Touched is when the file last changed, or zero if it is gone.
	Touched time.Time
}

// Compare lists the files whose content differs, sorted by path. Committing a
// file changes nothing, and hides nothing. after must be the current state.
func (t Tree) Compare(ctx context.Context, before, after *Snapshot) ([]Difference, error) {
	moved, committed, err := t.headMoves(ctx, before, after)
	if err != nil {
		return nil, err
	}
	candidates := maps.Clone(moved)
	for _, files := range []map[string]entry{before.files, after.files} {
		for path := range files {
			candidates[path] = true
		}
	}
	found := map[string]*Difference{}
	var baselines []blob
	for path := range candidates {
		parent, own := committed[path]
		difference, baseline := t.compareOne(path, before, after, moved[path] && !own)
		if difference == nil {
			continue
		}
		found[path] = difference
		if own && baseline != nil {
			baseline.commit = parent
		}
		if baseline != nil {
			baselines = append(baselines, *baseline)
		}
	}
	if err := t.resolveBaselines(ctx, baselines, found); err != nil {
		return nil, err
	}
	differences := t.compareSubmodules(ctx, before, after)
	for _, d := range found {
		if (d.Before != d.After || d.Before == Unknown) && !isPlaceholder(*d) {
			differences = append(differences, *d)
		}
	}
	slices.SortFunc(differences, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return differences, ctx.Err()
}

// isPlaceholder reports whether an empty dotfile came or went. The client's sandbox
// puts one in place of each settings file that commands must not create.
func isPlaceholder(d Difference) bool {
	hidden := strings.HasPrefix(d.Path, ".") || strings.Contains(d.Path, "/.")
	empty := VersionOf(nil)
	return hidden && ((d.Before == Absent && d.After == empty) || (d.Before == empty && d.After == Absent))
}

// headMoves returns the paths that differ between the two HEADs, and which of
// them plain commits changed.
func (t Tree) headMoves(ctx context.Context, before, after *Snapshot) (map[string]bool, map[string]string, error) {
	moved := map[string]bool{}
	if before.head == after.head {
		return moved, nil, nil
	}
	paths, err := between(ctx, t.Root, before.head, after.head)
	if err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		moved[path] = true
	}
	if after.head == "" {
		return moved, nil, nil
	}
	committed, err := committedSince(ctx, t.Root, before.head)
	return moved, committed, err
}

// compareOne returns nil for an unchanged file. With a blob, Before is Absent
// until git says otherwise.
func (t Tree) compareOne(path string, before, after *Snapshot, arrived bool) (*Difference, *blob) {
	old, dirtyBefore := before.files[path]
	now, dirtyAfter := after.files[path]
	if dirtyBefore && dirtyAfter && old.version == now.version {
		return nil, nil
	}
	d := &Difference{
		Path: path, Before: old.version, After: now.version,
		WasClean:   before.inGit && !dirtyBefore,
		WasDirty:   before.inGit && dirtyBefore,
		Conflicted: slices.Contains(after.conflicts, path),
		Brought:    before.merging != after.merging,
	}
	if info, err := lstat(t.Abs(path)); err == nil {
		// A soft reset or an edit of .gitignore makes files dirty without touching them.
		if d.Touched = changeTime(info); before.inGit && untouchedSince(d.Touched, before.taken) && !t.folderTouched(path, before) {
			return nil, nil
		}
	}
	if arrived && (dirtyBefore || !dirtyAfter) {
		d.Brought = true
		if !dirtyBefore {
			return d, nil
		}
	}
	if !dirtyAfter {
		d.After, _ = t.Read(path)
	}
	if dirtyBefore {
		return d, nil
	}
	d.Before = Absent
	if arrived {
		return d, &blob{after.head, path}
	}
	return d, &blob{before.head, path}
}

// folderTouched reports whether the file may have come with a moved folder,
// which leaves the times of the files in it alone. The root is not checked:
// every new file touches it, and it cannot have moved.
func (t Tree) folderTouched(path string, before *Snapshot) bool {
	for i := range len(path) {
		if path[i] != '/' {
			continue
		}
		// A move updates a folder's change time but, unlike a new file in it, not its modification time.
		if info, err := lstat(t.Abs(path[:i])); err == nil && !untouchedSince(changeTime(info), before.taken) &&
			!changeTime(info).Equal(info.ModTime()) {
			return true
		}
	}
	return false
}

func (t Tree) resolveBaselines(ctx context.Context, baselines []blob, found map[string]*Difference) error {
	copies := 0
	return readBlobs(ctx, t.Root, baselines, func(b blob, content []byte) {
		d := found[b.path]
		if content == nil {
			d.Before = Unknown
			return
		}
		if d.Before = VersionOf(content); d.Before != d.After {
			content = t.asCheckedOut(b.path, content)
			d.Before = VersionOf(content)
		}
		if copies++; d.Before != d.After && copies <= maxCopiesOnce {
			t.Keep(b.path, d.Before, content)
		}
	})
}

// asCheckedOut gives a blob the line ends of the file on disk, as core.autocrlf did.
func (t Tree) asCheckedOut(path string, content []byte) []byte {
	crlf := []byte("\r\n")
	if _, present := t.Read(path); !bytes.Contains(present, crlf) || bytes.Contains(content, crlf) {
		return content
	}
	return bytes.ReplaceAll(content, []byte("\n"), crlf)
}

// Restored reports whether a file is back at a version, except for the line ends that
// git converts. With core.autocrlf, a checkout need not give back the same bytes.
func (t Tree) Restored(ctx context.Context, path string, origin Version) bool {
	if t.GitDir == "" || origin == Absent {
		return false
	}
	_, content := t.Read(path)
	other := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	if len(other) == len(content) {
		other = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	return len(other) != len(content) && VersionOf(other) == origin && !t.Uncommitted(ctx, []string{path})
}

// CheckedOutAgain reports whether a large file is back at a version that cannot be compared by content:
// the pointer that Git LFS commits in its place, or its size and time.
func (t Tree) CheckedOutAgain(ctx context.Context, path string, origin Version) bool {
	info, err := lstat(t.Abs(path))
	if t.GitDir == "" || err != nil {
		return false
	}
	if strings.HasPrefix(string(origin), fmt.Sprintf("stat-%x-", info.Size())) {
		return !t.Uncommitted(ctx, []string{path}) && !t.Ignored(ctx, path)
	}
	pointer, _ := t.Copy(origin)
	return bytes.HasPrefix(pointer, []byte("version https://git-lfs")) && VersionOf(t.Committed(ctx, path)) == origin &&
		!t.Uncommitted(ctx, []string{path})
}

// Recover is like [Tree.Copy] for a version that was not kept, but is the one at HEAD.
func (t Tree) Recover(ctx context.Context, path string, version Version) ([]byte, bool) {
	if content := t.asCheckedOut(path, t.Committed(ctx, path)); VersionOf(content) == version {
		t.Keep(path, version, content)
	}
	return t.Copy(version)
}

// VersionIn returns a file's version in a snapshot, or at HEAD if there is none.
func (t Tree) VersionIn(ctx context.Context, snapshot *Snapshot, path string) Version {
	if folder, inside := t.submoduleOf(path); folder != "" {
		if snapshot == nil {
			return t.submodule(folder).VersionIn(ctx, nil, inside)
		} else if inner := snapshot.submodules[folder]; inner != nil {
			return t.submodule(folder).VersionIn(ctx, inner, inside)
		}
	}
	if snapshot == nil {
		snapshot = &Snapshot{inGit: t.GitDir != "", head: "HEAD"}
		if !snapshot.inGit {
			return Unknown
		}
	}
	if known, ok := snapshot.files[path]; ok {
		return known.version
	}
	if t.Ignored(ctx, path) {
		return Unknown
	}
	d := &Difference{Before: Absent}
	if err := t.resolveBaselines(ctx, []blob{{snapshot.head, path}}, map[string]*Difference{path: d}); err != nil {
		return Unknown
	}
	return d.Before
}
