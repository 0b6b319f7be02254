package worktree

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
)

// The search for clones is part of every scan, so it stays near the top and skips crowded folders.
const (
	maxCloneDepth   = 2
	maxCloneParents = 64
)

// clones lists the repositories that were cloned into the tree. The tree's own git does not see into them.
func (t Tree) clones() (found []string) {
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		for _, name := range t.subfolders(queue[0]) {
			if folder := path.Join(queue[0], name); t.isClone(folder) {
				found = append(found, folder)
			} else if strings.Count(folder, "/")+1 < maxCloneDepth && len(queue) < maxCloneParents {
				queue = append(queue, folder)
			}
		}
	}
	return found
}

func (t Tree) subfolders(folder string) (names []string) {
	dir, err := os.Open(t.Abs(folder))
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(4 * maxCloneParents) // what cannot be listed is not searched
	for _, entry := range entries {
		if entry.IsDir() && mayHoldClone(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return names
}

// mayHoldClone leaves out the folders into which tools clone dependencies.
func mayHoldClone(name string) bool {
	return name[0] != '.' && !languages.IsDependencyDir(name) && !languages.IsCache(name) &&
		!slices.Contains([]string{"deps", "_deps", "build", "target", "tmp"}, name)
}

func (t Tree) isClone(folder string) bool { return textfile.IsDir(t.Abs(folder + "/.git")) }

// cloneOf returns the clone that holds a file, or "".
func (t Tree) cloneOf(file string) string {
	names := strings.Split(file, "/")
	for depth := 1; depth <= maxCloneDepth && depth < len(names) && mayHoldClone(names[depth-1]); depth++ {
		if folder := path.Join(names[:depth]...); t.isClone(folder) {
			return folder
		}
	}
	return ""
}

// handToClones lets git scan the clones in a tree that is not itself in git, and returns the paths outside them.
// Only their own history can tell a checkout from an edit.
func (t Tree) handToClones(ctx context.Context, snapshot *Snapshot, paths []string) []string {
	if snapshot.inGit {
		return paths
	}
	snapshot.submodules = t.scanSubmodules(ctx)()
	for folder := range snapshot.submodules {
		paths = slices.DeleteFunc(paths, func(file string) bool { return strings.HasPrefix(file, folder+"/") })
	}
	return paths
}
