package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/worktree"
)

// A Copy is a tree that can be changed freely. All its files have new time stamps.
type Copy struct {
	Root   string
	origin string

	// made is when the copy was complete, and stamps has the time of each file that was put since. Both are in seconds.
	made   int64
	stamps map[string]int64

	// clean has the paths that [Copy.Clean] keeps.
	clean map[string]bool
}

// A File is the state of a path. The zero value is a file that does not exist.
type File struct {
	Exists bool

	// Content is the target if Mode says that it is a link.
	Content []byte
	Mode    fs.FileMode
}

const maxReadSize = 64 << 20

// Read returns the state of a path without following a link. A folder counts as no file, and a very large file is an error.
func Read(path string) (File, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return File{}, err
	case err != nil, info.Mode().Type()&^fs.ModeSymlink != 0:
		return File{}, nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return File{Exists: true, Content: []byte(target), Mode: fs.ModeSymlink}, err
	}
	content, err := textfile.ReadRaw(path, maxReadSize)
	return File{Exists: true, Content: content, Mode: info.Mode().Perm()}, err
}

// Copy copies the entries of a listing. The copy's folder has the same name as the tree's.
func (a *Area) Copy(ctx context.Context, entries []Entry) (*Copy, error) {
	a.copies++
	c := &Copy{Root: filepath.Join(a.dir, strconv.Itoa(a.copies), filepath.Base(a.origin)), origin: a.origin}
	if err := os.MkdirAll(c.Root, 0o700); err != nil {
		return nil, err
	}
	if textfile.Exists(a.origin, ".git") && c.addRepository(ctx) != nil {
		// Only tests that ask git miss it, and a repository that still had a remote could be pushed from.
		if err := os.RemoveAll(filepath.Join(c.Root, ".git")); err != nil {
			return nil, err
		}
	}
	for _, entry := range entries {
		err := cmp.Or(ctx.Err(), c.add(entry))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, fmt.Errorf("copying %s: %w", entry.Path, err)
		}
	}
	c.made = time.Now().Unix()
	c.stamps = map[string]int64{}
	return c, nil
}

// addRepository gives the copy the history and tags of the user's repository, whose objects it reads in place.
// It has its own index and refs, no hooks and no remote, so nothing that a test does there reaches the user's.
func (c *Copy) addRepository(ctx context.Context) error {
	for _, args := range [][]string{
		{"clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin", "--", c.origin, "."},
		{"config", "--remove-section", "remote.origin"},
		{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "read-tree", "HEAD"},
	} {
		if err := worktree.Git(ctx, c.Root, args...).Run(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copy) add(entry Entry) error {
	from := filepath.Join(c.origin, entry.Path)
	to := filepath.Join(c.Root, entry.Path)
	if entry.Info.IsDir() {
		return os.Mkdir(to, 0o755)
	} else if entry.Info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(c.linkTarget(entry.Path, target), to)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, entry.Info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// linkTarget keeps a link into the project inside the copy, and a link out of it on its target.
func (c *Copy) linkTarget(link, target string) string {
	absolute := target
	if !filepath.IsAbs(target) {
		absolute = filepath.Join(c.origin, path.Dir(link), target)
	}
	inside, isInside := project.Within(c.origin, absolute)
	if !isInside {
		inside, isInside = project.Within(c.origin, project.Resolve(absolute))
	}
	switch {
	case !isInside:
		return absolute
	case filepath.IsLocal(filepath.Join(path.Dir(link), target)) && !filepath.IsAbs(target):
		return target
	}
	return filepath.Join(c.Root, inside)
}

// MarkClean records which paths the copy has now.
func (c *Copy) MarkClean() {
	c.clean = map[string]bool{}
	c.walk(func(path string) bool {
		c.clean[path] = true
		return true
	})
}

// Clean removes what was added since MarkClean, so that a run does not find what the last one built from other files.
func (c *Copy) Clean() {
	c.walk(func(path string) bool {
		if !c.clean[path] {
			_ = os.RemoveAll(path)
		}
		return c.clean[path]
	})
}

// walk visits the copy's paths, and enters a folder if visit returns true. It stays out of the repository and installed packages.
func (c *Copy) walk(visit func(path string) bool) {
	_ = filepath.WalkDir(c.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (!visit(path) || entry.Name() == ".git" || languages.IsDependencyDir(entry.Name())) && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// Put gives a path in the copy another state. It never writes through a link, be it symbolic or hard.
func (c *Copy) Put(file string, state File) error {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Lstat(file); err == nil {
		if err := root.RemoveAll(file); err != nil {
			return err
		}
	}
	if !state.Exists {
		removeEmptyFolders(root, path.Dir(file))
		return nil
	}
	if err := root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	if state.Mode&fs.ModeSymlink != 0 {
		return root.Symlink(c.linkTarget(file, string(state.Content)), file)
	}
	if err := root.WriteFile(file, state.Content, cmp.Or(state.Mode.Perm(), 0o644)); err != nil {
		return err
	}
	// Python knows a compiled file by its source's size and whole seconds, which two versions must therefore not share.
	stamp := time.Now()
	if last := cmp.Or(c.stamps[file], c.made); stamp.Unix() <= last {
		stamp = time.Unix(last+1, 0)
	}
	c.stamps[file] = stamp.Unix()
	return root.Chtimes(file, stamp, stamp)
}

// removeEmptyFolders removes the folders that only a removed file was in. Python would import one as a package.
func removeEmptyFolders(root *os.Root, dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return
		}
		_ = root.RemoveAll(path.Join(dir, "__pycache__"))
		if root.Remove(dir) != nil {
			return
		}
	}
}
