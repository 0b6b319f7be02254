package evidence

import "os"

// isPrivate reports whether a path is a folder. On Windows, each user has a temporary folder of their own.
func isPrivate(folder string) bool {
	info, err := os.Lstat(folder)
	return err == nil && info.IsDir()
}
