package textfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// DraftSuffix ends the name of whatever is being written and a kill may leave behind.
const DraftSuffix = ".tmp"

// RemoveDrafts removes what killed writers of path left. The caller holds that file's lock.
func RemoveDrafts(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), "."+filepath.Base(path)+".")
		if ours && strings.TrimLeft(rest, "0123456789") == DraftSuffix {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// SweepDrafts removes the drafts untouched since cutoff below a folder that is Chainguard's own.
func SweepDrafts(dir string, cutoff time.Time) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, DraftSuffix) || path == dir {
			return nil
		}
		// A folder's time says nothing of the program that still reads it.
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) && (!entry.IsDir() || time.Since(info.ModTime()) > 24*time.Hour) {
			_ = os.RemoveAll(path)
		}
		return nil
	})
}
