//go:build linux || darwin

package doctor

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// checkWritable asks the system, so that nothing is written to find out.
func checkWritable(path string) error {
	if err := unix.Access(path, unix.R_OK|unix.W_OK); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func freeBytes(path string) (free uint64, known bool) {
	var disk unix.Statfs_t
	// Some network file systems report no blocks at all.
	if err := unix.Statfs(path, &disk); err != nil || disk.Blocks == 0 {
		return 0, false
	}
	return disk.Bavail * uint64(disk.Bsize), true
}
