package track

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

const maxFilesWatched = 100

// watchProtected notes the config and the protected files that a pattern names
// without a search. A scan would miss those that git ignores, such as .env.
func watchProtected(s *session.Session, tree worktree.Tree) map[string]worktree.Version {
	versions := map[string]worktree.Version{}
	for _, pattern := range append([]string{project.ConfigPath}, s.Project.Config.Protect...) {
		pattern = strings.Trim(strings.TrimPrefix(strings.TrimSuffix(pattern, "/**"), "**/"), "/")
		if strings.Contains(pattern, "**") {
			continue
		}
		paths := []string{pattern}
		if strings.ContainsAny(pattern, "*?[{") || isFolder(tree.Abs(pattern)) {
			paths, _ = doublestar.Glob(os.DirFS(tree.Root), "{"+pattern+","+pattern+"/*}", doublestar.WithFilesOnly())
		}
		for _, path := range paths[:min(len(paths), maxFilesWatched-len(versions))] {
			version, content := tree.Read(path)
			tree.Keep(path, version, content)
			versions[path] = version
		}
	}
	return versions
}

// unseenChanges returns the watched files that changed although the scan did not say so.
func unseenChanges(tree worktree.Tree, watched map[string]worktree.Version, seen []worktree.Difference) []worktree.Difference {
	var unseen []worktree.Difference
	for _, path := range slices.Sorted(maps.Keys(watched)) {
		known := slices.ContainsFunc(seen, func(d worktree.Difference) bool { return d.Path == path })
		if after, _ := tree.Read(path); !known && after != watched[path] {
			unseen = append(unseen, worktree.Difference{Path: path, Before: watched[path], After: after})
		}
	}
	return unseen
}
