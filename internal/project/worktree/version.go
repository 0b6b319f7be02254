// Package worktree takes snapshots of a working tree and finds the files that
// differ between two of them. It uses git if the tree is a repository.
package worktree

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/workspace"
)

// Files past this size are compared by their size and time, not their content.
const maxHashedSize = 8 << 20

// A Tree is one working tree.
type Tree struct {
	Root string

	// GitDir is empty outside git.
	GitDir string

	// StateDir holds the copies and snapshots.
	StateDir string

	// ReadOnly makes a scan leave no copies and no cache, and keeps the index and the stable link as they are.
	ReadOnly bool

	// Redactor hides the project's secrets in the copies.
	Redactor *redact.Redactor
}

// A Version identifies the content of a file, usually by its hash.
type Version string

const (
	// Unknown is the version of a file that was not read before it changed.
	Unknown Version = ""
	// Absent is the version of a file that does not exist.
	Absent Version = "absent"
)

// VersionOf returns the version of content.
func VersionOf(content []byte) Version {
	sum := sha256.Sum256(content)
	return Version(hex.EncodeToString(sum[:16]))
}

// Abs turns a path in the tree into a path on the disk.
func (t Tree) Abs(path string) string { return filepath.Join(t.Root, filepath.FromSlash(path)) }

// Read returns a file's current version, and its content if it is text that can be checked.
func (t Tree) Read(path string) (Version, []byte) {
	info, err := os.Lstat(t.Abs(path))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Absent, nil
	}
	if err != nil {
		return Unknown, nil
	}
	return t.read(path, info)
}

func (t Tree) read(path string, info fs.FileInfo) (Version, []byte) {
	if info.IsDir() {
		return Absent, nil
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, _ := os.Readlink(t.Abs(path))
		return VersionOf([]byte(target)), nil
	}
	if info.Mode()&fs.ModeCharDevice != 0 {
		return VersionOf(nil), nil // a sandbox has mounted /dev/null over the file
	}
	content, err := textfile.ReadRaw(t.Abs(path), maxHashedSize)
	if err != nil {
		return versionByStat(info), nil
	}
	if !Checkable(content) {
		return VersionOf(content), nil
	}
	return VersionOf(content), content
}

// ChangeTime returns when a file last changed, or zero if it is gone.
func (t Tree) ChangeTime(path string) time.Time {
	info, err := lstat(t.Abs(path))
	if err != nil {
		return time.Time{}
	}
	return changeTime(info)
}

func versionByStat(info fs.FileInfo) Version {
	return Version(fmt.Sprintf("stat-%x-%x", info.Size(), info.ModTime().UnixNano()))
}

// Checkable reports whether content is text of a size that checks accept.
func Checkable(content []byte) bool {
	return content != nil && len(content) <= workspace.MaxFileSize && !textfile.IsBinary(content)
}

func (t Tree) copyPath(version Version) string {
	return filepath.Join(t.StateDir, "copies", string(version))
}

// Keep stores a redacted copy of a version as a baseline. Of a secret file only
// the version is known. A copy that fails makes later answers "cannot tell".
func (t Tree) Keep(path string, version Version, content []byte) {
	if t.ReadOnly || !Checkable(content) || redact.SecretFile(path) {
		return
	}
	// A copy that is wanted again must not be pruned for its age.
	if os.Chtimes(t.copyPath(version), time.Time{}, time.Now()) == nil {
		return
	}
	// Secrets in UTF-16 would not be recognised. The copy keeps the encoding, which can be a problem that was there before.
	var saved textfile.Encoding
	if bytes.IndexByte(content, 0) >= 0 {
		_, saved, _ = textfile.Unwrap(content) // what is not valid UTF-16 is kept as UTF-8
		content = textfile.Decode(content)
	}
	if text := string(content); !redact.SecretContent(path, text) {
		_ = textfile.Write(t.copyPath(version), saved.Wrap([]byte(t.Redactor.Text(text))), 0o600)
	}
}

// Copy returns what Keep stored; for Absent, nil and true.
func (t Tree) Copy(version Version) ([]byte, bool) {
	if version == Absent || version == Unknown {
		return nil, version == Absent
	}
	content, err := os.ReadFile(t.copyPath(version))
	return content, err == nil
}
