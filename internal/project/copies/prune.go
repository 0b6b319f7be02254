package copies

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

func (s Store) pinDir() string { return filepath.Join(filepath.Dir(s.dir), "pins") }

// Pin keeps versions from being pruned until [Store.Unpin] is called with the same name.
func (s Store) Pin(name string, versions []worktree.Version) error {
	var list []byte
	for _, version := range versions {
		list = append(append(list, version...), '\n')
	}
	return textfile.Write(filepath.Join(s.pinDir(), name), list, 0o600)
}

// Unpin ends a pin, and deletes its copies unless they are needed or have another pin.
func (s Store) Unpin(name string, needed map[worktree.Version]time.Time) error {
	path := filepath.Join(s.pinDir(), name)
	list, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := errors.Join(err, os.Remove(path)); err != nil {
		return err
	}
	pinned, err := s.pinned()
	if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(string(list)) {
		if version := worktree.Version(name); !pinned[version] && needed[version].IsZero() {
			_ = os.Remove(s.path(version)) // Prune tries again
		}
	}
	return nil
}

func (s Store) pinned() (map[worktree.Version]bool, error) {
	pinned := map[worktree.Version]bool{}
	pins, err := os.ReadDir(s.pinDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, pin := range pins {
		list, err := os.ReadFile(filepath.Join(s.pinDir(), pin.Name()))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for version := range strings.FieldsSeq(string(list)) {
			pinned[worktree.Version(version)] = true
		}
	}
	return pinned, nil
}

func (s Store) prunedMarker() string { return filepath.Join(filepath.Dir(s.dir), "pruned") }

// PruneIsDue reports whether an hour has passed or a large file was added since the last prune.
func (s Store) PruneIsDue() bool {
	info, err := os.Stat(s.prunedMarker())
	if err != nil {
		return textfile.IsDir(s.dir)
	}
	return time.Since(info.ModTime()).Abs() > time.Hour
}

// Prune deletes the copies that were last written or needed before cutoff. It then deletes more until the rest fits in
// maxBytes: first those that nothing needs, oldest first. Pinned copies stay, and do not count.
func (s Store) Prune(cutoff time.Time, maxBytes int64, needed map[worktree.Version]time.Time) error {
	pinned, err := s.pinned()
	if err != nil {
		return err
	}
	files, _ := os.ReadDir(s.dir) // there may be none yet
	var candidates []fs.FileInfo
	var total int64
	for _, file := range files {
		if info, err := file.Info(); err == nil && !pinned[worktree.Version(file.Name())] {
			candidates = append(candidates, info)
			total += info.Size()
		}
	}
	neededAt := func(info fs.FileInfo) time.Time { return needed[worktree.Version(info.Name())] }
	slices.SortFunc(candidates, func(a, b fs.FileInfo) int {
		if order := neededAt(a).Compare(neededAt(b)); order != 0 {
			return order
		}
		return a.ModTime().Compare(b.ModTime())
	})
	for _, info := range candidates {
		expired := info.ModTime().Before(cutoff) && neededAt(info).Before(cutoff)
		if (expired || total > maxBytes) && os.Remove(filepath.Join(s.dir, info.Name())) == nil {
			total -= info.Size()
		}
	}
	return textfile.Write(s.prunedMarker(), nil, 0o600)
}
