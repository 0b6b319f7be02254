package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"chainguard/internal/project"
	"chainguard/internal/project/branch"
	"chainguard/internal/project/worktree"
)

// targets are the files and folders that a survey is narrowed to. None means the whole project.
type targets struct{ files, folders []string }

func resolveTargets(p *project.Project, names []string) (t targets, err error) {
	for _, name := range names {
		absolute := project.Resolve(project.Absolute(p.Start, name))
		path, inside := project.Within(p.Tree.Root, absolute)
		switch info, err := os.Stat(absolute); {
		case err != nil:
			return t, fmt.Errorf("cannot check %s: %w", name, errors.Unwrap(err))
		case !inside:
			return t, fmt.Errorf("%s is outside the project %s; run the command in its folder", name, p.Tree.Root)
		case info.IsDir():
			t.folders = append(t.folders, path+"/")
		default:
			t.files = append(t.files, path)
		}
	}
	return t, nil
}

func (t targets) has(path string) bool {
	return len(t.files)+len(t.folders) == 0 || slices.Contains(t.files, path) ||
		slices.ContainsFunc(t.folders, func(folder string) bool { return folder == "./" || strings.HasPrefix(path, folder) })
}

// list returns the files to check, sorted. With a change they are the changed ones.
func (t targets) list(ctx context.Context, tree worktree.Tree, change *branch.Change) (paths []string, err error) {
	switch {
	case change != nil:
		paths = slices.Clone(change.Paths)
	case len(t.files) == 0 || len(t.folders) > 0:
		paths, err = worktree.Files(ctx, tree.Root)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !t.has(path) })
	if change == nil {
		paths = append(paths, t.files...) // a named file is checked even if it is ignored
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}
