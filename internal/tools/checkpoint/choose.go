package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"chainguard/internal/base/glob"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

var errTooMany = fmt.Errorf("a checkpoint holds at most %d files; name fewer", maxFiles)

// stored returns a path in the form that checkpoints store. A link is replaced by its target.
func stored(s *session.Session, path string) string {
	resolved := project.Resolve(path)
	if relative, inside := project.Within(s.Project.Tree.Root, resolved); inside {
		return relative
	}
	return filepath.ToSlash(resolved)
}

// places returns the named files, folders and globs in their stored form; with none, the task's. It opens no folder.
func places(s *session.Session, named []string) ([]string, error) {
	dir := s.Project.Start
	if len(named) == 0 {
		t, err := task.Current(s)
		if err != nil {
			return nil, err
		}
		if t != nil {
			dir, named = s.Project.Tree.Root, slices.Concat(t.Modules, t.ChangedFiles())
		}
	}
	if len(named) == 0 {
		return nil, errors.New("name the files to save; no task has modules or changed files to take instead")
	}
	var found []string
	for _, name := range named {
		if strings.TrimSpace(name) == "" {
			return nil, errors.New("a file's name is empty")
		}
		if glob.TooComplex(name) {
			return nil, fmt.Errorf("%q %w", name, glob.ErrTooManyAlternatives)
		}
		found = append(found, stored(s, project.Absolute(dir, name)))
	}
	return found, nil
}

// choose returns the files at some places.
func choose(s *session.Session, named []string) ([]string, error) {
	chosen := map[string]bool{}
	for _, place := range named {
		if err := gather(s, absolute(s, place), chosen); err != nil {
			return nil, err
		}
	}
	var paths []string
	for path := range chosen {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	if !slices.ContainsFunc(paths, func(path string) bool { _, err := os.Stat(absolute(s, path)); return !errors.Is(err, fs.ErrNotExist) }) {
		return nil, fmt.Errorf("nothing was saved: there is no file at %s", strings.Join(named, ", "))
	}
	return paths, nil
}

// gather adds one file, which need not exist, or the regular files of a folder or glob.
func gather(s *session.Session, path string, chosen map[string]bool) error {
	folder, pattern := path, "**"
	info, err := os.Stat(path)
	if at := strings.IndexAny(strings.TrimPrefix(path, s.Project.Tree.Root), "*?{["); err != nil && at >= 0 {
		at += len(path) - len(strings.TrimPrefix(path, s.Project.Tree.Root))
		folder = filepath.Dir(path[:at+1])
		pattern = strings.TrimPrefix(filepath.ToSlash(path[len(folder):]), "/")
	} else if err != nil || !info.IsDir() {
		if chosen[stored(s, path)] = true; len(chosen) > maxFiles {
			return errTooMany
		}
		return nil
	}
	folder = project.Resolve(folder)
	seen := 0
	return filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		relative, _ := project.Within(folder, file)
		switch seen++; {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case entry.IsDir() && file != folder && (entry.Name() == ".git" || worktree.IsArtefact(entry.Name())):
			return filepath.SkipDir
		case entry.Type().IsRegular() && doublestar.MatchUnvalidated(pattern, relative):
			chosen[stored(s, file)] = true
		}
		if len(chosen) > maxFiles || seen > 100*maxFiles {
			return errTooMany
		}
		return nil
	})
}

// only returns the checkpoint's files at or under the named paths; with none, all.
func (c *Checkpoint) only(s *session.Session, named []string) ([]File, error) {
	if len(named) == 0 {
		return c.Files, nil
	}
	var files []File
	for _, name := range named {
		path := stored(s, project.Absolute(s.Project.Start, name))
		meant := func(file File) bool {
			return file.Path == path || strings.HasPrefix(file.Path, path+"/") || (!glob.TooComplex(path) && doublestar.MatchUnvalidated(path, file.Path)) ||
				(path == "." && !filepath.IsAbs(file.Path))
		}
		if !slices.ContainsFunc(c.Files, meant) {
			return nil, fmt.Errorf("checkpoint %s does not hold %s", c.Name, name)
		}
		for _, file := range c.Files {
			if meant(file) && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files, nil
}
