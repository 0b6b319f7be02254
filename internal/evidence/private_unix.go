//go:build !windows

package evidence

import (
	"os"
	"syscall"
)

// isPrivate reports whether a path is a folder that no other user can have written to.
func isPrivate(folder string) bool {
	info, err := os.Lstat(folder)
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.IsDir() && int(stat.Uid) == os.Getuid() && info.Mode().Perm()&0o077 == 0
}
