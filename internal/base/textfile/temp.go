package textfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// TempSuffix ends the name of a file or folder that is still being written, which a killed process may leave behind.
const TempSuffix = ".tmp"

// RemoveTempFiles removes the temporary files that killed writers of path left. The caller must hold that file's lock.
func RemoveTempFiles(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), "."+filepath.Base(path)+".")
		if ours && strings.TrimLeft(rest, "0123456789") == TempSuffix {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// SweepTempFiles removes the temporary files older than cutoff below dir, which must be one of Chainguard's own folders.
func SweepTempFiles(dir string, cutoff time.Time) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, TempSuffix) || path == dir {
			return nil
		}
		info, err := entry.Info()
		// A program may still be reading a folder that has not changed, so folders are kept for a day.
		if err == nil && info.ModTime().Before(cutoff) && (!entry.IsDir() || time.Since(info.ModTime()) > 24*time.Hour) {
			_ = os.RemoveAll(path)
		}
		return nil
	})
}
