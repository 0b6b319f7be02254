//go:build !windows

package worktree

import (
	"io/fs"
	"os"
)

// lstat returns what changeTime needs.
func lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }
