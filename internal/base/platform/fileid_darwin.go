package platform

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// Identify returns the FileID of path and the device that holds it, or zero values. A device's name may change when it is mounted again.
func Identify(path string) (id FileID, device string) {
	var status unix.Stat_t
	if unix.Stat(path, &status) != nil {
		return FileID{}, ""
	}
	return FileID{Inode: status.Ino, Born: status.Btim.Nano()}, strconv.Itoa(int(status.Dev))
}
