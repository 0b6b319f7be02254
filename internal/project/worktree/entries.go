package worktree

import (
	"context"
	"io/fs"
	"os/exec"
	"strings"
	"time"
)

// An Entry is a file that a snapshot lists: in git one that differs from HEAD, and otherwise any.
type Entry struct {
	Version Version
	Size    int64
	Touched time.Time

	// Mode is zero in a snapshot of an earlier release.
	Mode fs.FileMode
}

// Entries returns the files that the snapshot lists, by path, with those of its submodules.
func (s *Snapshot) Entries() map[string]Entry {
	entries := make(map[string]Entry, len(s.files))
	for path, file := range s.files {
		entries[path] = Entry{Version: file.version, Size: file.size, Touched: file.touched, Mode: file.mode}
	}
	for folder, submodule := range s.submodules {
		for path, entry := range submodule.Entries() {
			entries[folder+"/"+path] = entry
		}
	}
	return entries
}

// CommitOf returns the commit that was checked out for a path, and the path within that commit.
// The commit is empty outside git and before the first commit.
func (s *Snapshot) CommitOf(path string) (commit, inside string) {
	for folder, submodule := range s.submodules {
		if inside, ok := strings.CutPrefix(path, folder+"/"); ok {
			return submodule.CommitOf(inside)
		}
	}
	return s.head, path
}

// Git returns a git command that runs in dir and takes no optional lock.
func Git(ctx context.Context, dir string, args ...string) *exec.Cmd {
	return gitCommand(ctx, dir, args...)
}
