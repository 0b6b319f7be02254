package platform

import (
	"os"
	"path/filepath"
	"syscall"
)

// Identify returns the FileID of path and the drive that holds it, or zero values.
func Identify(path string) (id FileID, device string) {
	info, err := os.Stat(path)
	if err != nil {
		return FileID{}, ""
	}
	if attributes, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		id.Born = attributes.CreationTime.Nanoseconds()
	}
	return id, filepath.VolumeName(path)
}
