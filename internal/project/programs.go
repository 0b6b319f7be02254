package project

import (
	"errors"
	"iter"
	"os"
	"os/exec"
	"path/filepath"

	"chainguard/internal/base/platform"
)

// SearchPath returns the folders of PATH.
func SearchPath() []string { return filepath.SplitList(os.Getenv("PATH")) }

// FindPrograms yields the path of each executable that has one of the names, folder by folder. It skips
// relative folders, which would depend on the working directory, and the macOS stubs that only open an installer.
func FindPrograms(folders []string, names ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, folder := range folders {
			if !filepath.IsAbs(folder) {
				continue
			}
			for _, name := range names {
				path, err := exec.LookPath(filepath.Join(folder, name))
				if err == nil && !platform.IsStub(path) && !yield(path) {
					return
				}
			}
		}
	}
}

// Controls reports whether the project at root can change what is at path, following links in both.
// If a link cannot be followed, it assumes so.
func Controls(root, path string) bool {
	realRoot, rootErr := filepath.EvalSymlinks(root)
	realPath, pathErr := filepath.EvalSymlinks(path)
	return errors.Join(rootErr, pathErr) != nil || IsWithin(realRoot, realPath)
}
