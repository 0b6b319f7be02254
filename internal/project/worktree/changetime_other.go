//go:build !linux && !darwin && !windows

package worktree

import (
	"io/fs"
	"time"
)

// changeTime falls back on the modification time, which a move does not advance.
func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }
