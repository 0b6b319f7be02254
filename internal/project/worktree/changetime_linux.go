package worktree

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is the inode's time, which mv, cp -p and touch cannot set back.
func changeTime(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctim.Unix())
	}
	return info.ModTime()
}
