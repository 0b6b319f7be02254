// Package manifest reads what a project declares, locks and has installed, for
// npm, PyPI, Composer, Go, Cargo and NuGet. It runs nothing.
//
// All paths are absolute and in the system's own form. A lookup that finds no
// manifest returns nil and no error. An error means that a file which affects
// the answer could not be read: the user has been warned, and the caller's
// answer is "cannot tell".
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
)

// maxSize leaves room for the lock file of a very large monorepo.
const maxSize = 64 << 20

// A Set holds package names.
type Set map[string]bool

// A Reader reads each file at most once, and only when it is asked about.
// It is not safe for concurrent use.
type Reader struct {
	root     string
	notify   func(string)
	loaded   map[memoKey]memoEntry
	listings map[string][]fs.DirEntry
}

type memoKey struct{ kind, path string }

type memoEntry struct {
	value any
	err   error
}

// NewReader returns a reader that searches upwards as far as root. It passes
// notify, which may be nil, one sentence for each unreadable file.
func NewReader(root string, notify func(string)) *Reader {
	return &Reader{
		root:     filepath.Clean(root),
		notify:   notify,
		loaded:   map[memoKey]memoEntry{},
		listings: map[string][]fs.DirEntry{},
	}
}

// For returns the reader that the checks of one workspace share.
func For(w *workspace.Workspace) *Reader {
	type key struct{}
	return workspace.Shared(w, key{}, func() *Reader { return NewReader(w.Root, w.Notify) })
}

// Ancestors lists dir and the folders above it, up to the root. For a folder
// outside the root the list goes on to the top of the file system.
func (r *Reader) Ancestors(dir string) []string { return ancestors(dir, r.root) }

func ancestors(dir, last string) []string {
	dirs := []string{filepath.Clean(dir)}
	for dir = dirs[0]; dir != last && filepath.Dir(dir) != dir; dirs = append(dirs, dir) {
		dir = filepath.Dir(dir)
	}
	return dirs
}

// Entries lists a folder, sorted by name. One that cannot be read is empty.
func (r *Reader) Entries(dir string) []fs.DirEntry {
	entries, ok := r.listings[dir]
	if !ok {
		entries, _ = os.ReadDir(dir)
		r.listings[dir] = entries
	}
	return entries
}

// Rel returns path relative to the root, for messages, or unchanged if it is outside.
func (r *Reader) Rel(path string) string {
	if rel, inside := project.Within(r.root, path); inside {
		return rel
	}
	return path
}

var errCycle = errors.New("it includes itself")

// memo builds a value once. A build that asks for its own value gets errCycle.
func memo[T any](r *Reader, kind, path string, build func() (T, error)) (T, error) {
	key := memoKey{kind, path}
	entry, ok := r.loaded[key]
	if !ok {
		r.loaded[key] = memoEntry{err: errCycle}
		entry.value, entry.err = build()
		r.loaded[key] = entry
	}
	value, _ := entry.value.(T)
	return value, entry.err
}

// load parses one file. A missing file, or a folder of that name, gives the zero value.
func load[T any](r *Reader, path string, parse func(path string, text []byte) (T, error)) (T, error) {
	var zero T
	return memo(r, reflect.TypeFor[T]().String(), path, func() (T, error) {
		text, err := textfile.Read(path, maxSize)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (err != nil && textfile.IsDir(path)) {
			return zero, nil
		}
		value := zero
		if err == nil {
			value, err = parse(path, text)
		}
		if err != nil {
			return zero, r.unreadable(path, err)
		}
		return value, nil
	})
}

// nearest loads the closest file of that name at or above dir.
func nearest[T any](r *Reader, dir, name string, parse func(string, []byte) (*T, error)) (*T, error) {
	for _, dir := range r.Ancestors(dir) {
		if value, err := load(r, filepath.Join(dir, name), parse); value != nil || err != nil {
			return value, err
		}
	}
	return nil, nil
}

// A lockFormat is a lock file's name and its parser.
type lockFormat struct {
	name  string
	parse func(string, []byte) (Set, error)
}

// locked merges the lock files at and above dir. It is nil if there is none.
func (r *Reader) locked(kind, dir string, formats []lockFormat) (Set, error) {
	return memo(r, kind, dir, func() (Set, error) {
		var all Set
		for _, dir := range r.Ancestors(dir) {
			for _, format := range formats {
				names, err := load(r, filepath.Join(dir, format.name), format.parse)
				if err != nil {
					return nil, err
				}
				if all == nil && names != nil {
					all = Set{}
				}
				all.add(names)
			}
		}
		return all, nil
	})
}

func (s Set) add(other Set) {
	for name := range other {
		s[name] = true
	}
}

func (r *Reader) unreadable(path string, cause error) error {
	reason := strings.NewReplacer(path+": ", "", path+":", "line ", "\n", " ").Replace(cause.Error())
	var pathErr *fs.PathError
	if errors.As(cause, &pathErr) {
		reason = pathErr.Err.Error()
	}
	err := fmt.Errorf("%s cannot be read (%s)", r.Rel(path), reason)
	if r.notify != nil {
		r.notify(err.Error() + ", so imports that depend on it are not checked.")
	}
	return err
}

// resolve joins a path from a manifest, with either kind of slash, to dir.
func resolve(dir, path string) string {
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// toolHome is a tool's folder: the variable's value, else a place under the user's home.
func toolHome(variable string, belowHome ...string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(append([]string{home}, belowHome...)...)
}
