package runner

import (
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

// within is [project.Within] that also compares the two paths with their links resolved.
func within(root, path string) (string, bool) {
	if rel, inside := project.Within(root, path); inside {
		return rel, true
	}
	realRoot, rootErr := filepath.EvalSymlinks(root)
	realPath, pathErr := filepath.EvalSymlinks(path)
	if rootErr != nil || pathErr != nil {
		return path, false
	}
	return project.Within(realRoot, realPath)
}

// inOtherCheckout reports whether rel lies in a second worktree below root. A submodule or a clone is part of the project.
func inOtherCheckout(root, rel string) bool {
	for ; rel != "."; rel = filepath.Dir(rel) {
		link := filepath.Join(rel, ".git")
		isFile := textfile.Exists(root, link) && !textfile.IsDir(filepath.Join(root, link))
		if isFile && !strings.Contains(readText(root, link), "/modules/") {
			return true
		}
	}
	return false
}

// from resolves a path argument of a step that runs in dir, which may be unknown.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, path)
}

// nearest returns the closest folder from dir upwards that holds the file, or else dir.
func nearest(dir, file string) string {
	for at := dir; at != "" && at != filepath.Dir(at); at = filepath.Dir(at) {
		if textfile.Exists(at, file) {
			return at
		}
	}
	return dir
}
