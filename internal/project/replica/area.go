// Package replica copies a working tree into a temporary folder, where tests can run on other versions of its files.
// It only reads the user's tree and repository, so a kill at any moment leaves them as they were.
package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
)

const (
	areaPrefix = "chainguard-verify-"
	lockName   = "lock"

	// lockedName is written once the lock is held, so that a sweep cannot take an area that is just being opened.
	lockedName = "locked"
	maxAreas   = 100
)

// An Area is a private temporary folder for the copies of one tree and for scratch files.
type Area struct {
	dir, origin string
	lock        *flock.Flock
	copies      int
}

// Open makes an area for the tree at origin. It first removes the areas that killed processes left.
func Open(origin string) (*Area, error) {
	parent := project.Resolve(os.TempDir())
	if project.IsWithin(origin, parent) {
		return nil, fmt.Errorf("the temporary folder %s is inside the project; set TMPDIR to a folder outside it", parent)
	}
	sweep(parent)
	// The same path each time lets a compiler's cache serve the next verification too.
	name := areaPrefix + string(worktree.VersionOf([]byte(origin)))[:8]
	for slot := range maxAreas {
		a := &Area{dir: filepath.Join(parent, fmt.Sprint(name, "-", slot)), origin: origin}
		err := os.Mkdir(a.dir, 0o700)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("cannot make a temporary folder; set TMPDIR to one that is writable: %w", err)
		}
		a.lock = flock.New(filepath.Join(a.dir, lockName))
		// Where the file system has no locks the area still works, and is swept by its age.
		if locked, _ := a.lock.TryLock(); locked {
			_ = os.WriteFile(filepath.Join(a.dir, lockedName), nil, 0o600)
		}
		return a, nil
	}
	return nil, fmt.Errorf("%d folders named %s-* are in use in %s", maxAreas, name, parent)
}

// Folder returns a new, empty folder.
func (a *Area) Folder() (string, error) { return os.MkdirTemp(a.dir, "s") }

// Close removes the area with all that is in it.
func (a *Area) Close() {
	_ = a.lock.Close()
	remove(a.dir)
}

func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if dir := filepath.Join(parent, entry.Name()); entry.IsDir() && strings.HasPrefix(entry.Name(), areaPrefix) && isAbandoned(dir) {
			remove(dir)
		}
	}
}

func isAbandoned(dir string) bool {
	if !textfile.Exists(dir, lockedName) {
		info, err := os.Lstat(dir)
		return err == nil && time.Since(info.ModTime()) > 24*time.Hour
	}
	lock := flock.New(filepath.Join(dir, lockName))
	defer lock.Close()
	free, _ := lock.TryLock()
	return free
}

// remove deletes an area, also if tests left read-only folders in it. It follows no links.
func remove(dir string) {
	// Under another name its slot is free at once, and a removal that is killed halfway is taken up again.
	doomed := fmt.Sprint(dir, "-", os.Getpid(), "x")
	if os.Rename(dir, doomed) == nil {
		dir = doomed
	}
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
