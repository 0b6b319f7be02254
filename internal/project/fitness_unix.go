//go:build unix

package project

import (
	"os"

	"golang.org/x/sys/unix"
)

// userCanWrite looks at the mode too, because root has access to everything.
func userCanWrite(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode().Perm()&0o222 != 0 && unix.Access(dir, unix.W_OK) == nil
}
