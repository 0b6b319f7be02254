package textfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/platform"
)

// maxLinks bounds a chain of symbolic links, which may be a loop.
const maxLinks = 40

// Write replaces path atomically. Missing folders are created, private to the user.
func Write(path string, content []byte, mode fs.FileMode) (err error) {
	defer func() { debuglog.Error("writing a file", err) }() // callers that write a cache ignore the error
	dir := filepath.Dir(path)
	pattern := "." + filepath.Base(path) + ".*" + TempSuffix
	temp, err := os.CreateTemp(dir, pattern)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o700); err == nil {
			temp, err = os.CreateTemp(dir, pattern)
		}
	}
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Chmod(mode), temp.Close()); err == nil {
		err = platform.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// Target returns the file that a write to path changes, even if a link on the
// way leads to a file that does not exist yet.
func Target(path string) string {
	for range maxLinks {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(folder, filepath.Base(path))
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = next
	}
	return path
}

// Rewrite is Write for a file that a user owns: a link stays a link, the
// permissions stay, and a read-only file is refused. mode is for a new file.
func Rewrite(path string, content []byte, mode fs.FileMode) error {
	path = Target(path)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return fmt.Errorf("%s is read-only, and is left as it was", path)
		}
	}
	// New folders can be entered by whoever may read the file.
	if err := os.MkdirAll(filepath.Dir(path), mode|0o700|(mode&0o044)>>2); err != nil {
		return err
	}
	return Write(path, content, mode)
}
