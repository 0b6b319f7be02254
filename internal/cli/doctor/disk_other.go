//go:build !linux && !darwin

package doctor

import (
	"fmt"
	"os"
)

// checkWritable sees a file's read-only attribute, but no access list.
func checkWritable(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", path)
	}
	return err
}

func freeBytes(string) (free uint64, known bool) { return 0, false }
