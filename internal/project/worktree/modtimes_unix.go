//go:build unix

package worktree

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// modTimesBelow returns a lookup for many relative paths. Unlike os.Stat, it neither walks the root's path again nor allocates its result.
func modTimesBelow(root string) (modTime func(path string) (time.Time, error), done func()) {
	dir, err := unix.Open(root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return statBelow(root), func() {}
	}
	return func(path string) (time.Time, error) {
		var stat unix.Stat_t
		for {
			if err := unix.Fstatat(dir, path, &stat, 0); !errors.Is(err, unix.EINTR) {
				return time.Unix(stat.Mtim.Unix()), err
			}
		}
	}, func() { _ = unix.Close(dir) }
}
