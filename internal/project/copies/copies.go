// Package copies stores whole files by their content, for undo and for checkpoints. The copies are the only
// unredacted text that Chainguard stores, so they are for the owner alone and are shown only as a redacted diff.
package copies

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// A file is copied up to RoutineLimit bytes in case a call changes it, and up to Limit if it is about to be discarded.
const (
	RoutineLimit = 8 << 20
	Limit        = 64 << 20
)

// ErrNoCopy is the error for a version that was never kept or has been pruned.
var ErrNoCopy = errors.New("there is no copy")

// A File is the state of a path. The content of a symbolic link is its target.
type File struct {
	Version worktree.Version `json:"version,omitempty"`
	Mode    fs.FileMode      `json:"mode,omitempty"`
}

// Absent is the state of a path that is missing or is a folder.
func Absent() File { return File{Version: worktree.Absent} }

// Exists reports whether there is a file or link.
func (f File) Exists() bool { return f.Version != worktree.Absent }

// IsLink reports whether it is a symbolic link.
func (f File) IsLink() bool { return f.Mode&fs.ModeSymlink != 0 }

// Unread reports whether the file is known only by its size and time.
func (f File) Unread() bool { return strings.HasPrefix(string(f.Version), "stat-") }

// ModeOf returns the part of a mode that is restored.
func ModeOf(mode fs.FileMode) fs.FileMode {
	if mode&fs.ModeSymlink != 0 {
		return fs.ModeSymlink
	}
	return mode & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
}

// Look reads a path without following a link. A file that is larger than limit or cannot be read is [File.Unread].
func Look(path string, limit int64) (File, []byte) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (err == nil && info.IsDir()):
		return Absent(), nil
	case err != nil:
		return File{Version: "stat-unknown"}, nil
	}
	file := File{Mode: ModeOf(info.Mode())}
	var content []byte
	if file.IsLink() {
		var target string
		target, err = os.Readlink(path)
		content = []byte(target)
	} else {
		content, err = textfile.ReadRaw(path, limit)
	}
	if err != nil {
		file.Version = worktree.Version(fmt.Sprintf("stat-%x-%x", info.Size(), info.ModTime().UnixNano()))
		return file, nil
	}
	file.Version = worktree.VersionOf(content)
	return file, content
}

// Unchanged reports whether the file at path is still f.
func (f File) Unchanged(path string) bool {
	limit := int64(Limit)
	if f.Unread() {
		limit = -1
	}
	now, _ := Look(path, limit)
	return now == f
}

// A Store holds a project's copies.
type Store struct{ dir string }

// In returns the store in a project's state folder.
func In(stateDir string) Store { return Store{filepath.Join(stateDir, "undo", "whole")} }

func (s Store) path(version worktree.Version) string { return filepath.Join(s.dir, string(version)) }

// Has reports whether a version is stored.
func (s Store) Has(version worktree.Version) bool {
	return version != worktree.Unknown && textfile.Exists(s.path(version))
}

// Versions lists what is stored. For many files that is faster than [Store.Has].
func (s Store) Versions() map[worktree.Version]bool {
	versions := map[worktree.Version]bool{}
	folder, err := os.Open(s.dir)
	if err != nil {
		return versions
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0) // what is missed is only copied again
	for _, name := range names {
		versions[worktree.Version(name)] = true
	}
	return versions
}

// Add stores content, whose version the caller has computed.
func (s Store) Add(version worktree.Version, content []byte) error {
	// A power cut can leave a copy that is empty or short.
	if info, err := os.Stat(s.path(version)); err == nil && info.Size() == int64(len(content)) {
		return nil
	}
	const large = 256 << 10
	if len(content) > large {
		_ = os.Remove(s.prunedMarker()) // the size limit is applied at the next chance
	}
	return textfile.Write(s.path(version), content, 0o600)
}

// Keep is [Look], and stores what it has read. The File is valid even with an error.
func (s Store) Keep(path string, limit int64) (File, error) {
	file, content := Look(path, limit)
	if !file.Exists() || file.Unread() {
		return file, nil
	}
	return file, s.Add(file.Version, content)
}

// Read returns a version's content, which it verifies.
func (s Store) Read(version worktree.Version) ([]byte, error) {
	if version == worktree.Absent {
		return nil, nil
	}
	content, err := os.ReadFile(s.path(version))
	if err != nil || worktree.VersionOf(content) != version {
		return nil, ErrNoCopy
	}
	return content, nil
}
