package platform

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// Identify returns the FileID of path and the device that holds it, or zero values. A device's name may change when it is mounted again.
func Identify(path string) (id FileID, device string) {
	var extended unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &extended) == nil {
		id.Inode = extended.Ino
		if extended.Mask&unix.STATX_BTIME != 0 {
			id.Born = extended.Btime.Sec*1e9 + int64(extended.Btime.Nsec)
		}
		return id, strconv.FormatUint(unix.Mkdev(extended.Dev_major, extended.Dev_minor), 10)
	}
	var basic unix.Stat_t // some containers forbid statx
	if unix.Stat(path, &basic) != nil {
		return FileID{}, ""
	}
	return FileID{Inode: basic.Ino}, strconv.FormatUint(basic.Dev, 10)
}
