package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// SpareDir holds the few markers that must work when the state folder cannot be written.
func SpareDir() string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("chainguard-told-%d", os.Getuid()))
}

func (p *Project) pausePath() string { return filepath.Join(p.Tree.StateDir, "paused") }

func (p *Project) sparePausePath() string {
	return filepath.Join(SpareDir(), "paused-"+string(worktree.VersionOf([]byte(p.Tree.StateDir))))
}

// Paused reports whether the user has paused the project.
func (p *Project) Paused() bool {
	return textfile.Exists(p.pausePath()) || (textfile.Exists(p.sparePausePath()) && isPrivate(SpareDir()))
}

// isPrivate keeps other users of the temporary folder from switching Chainguard off.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && (platform.Windows || info.Mode().Perm()&0o077 == 0)
}

// Pause switches all checks in the project off, or on again.
func (p *Project) Pause(paused bool) error {
	if !paused {
		var errs []error
		for _, path := range []string{p.pausePath(), p.sparePausePath()} {
			if textfile.Exists(path) {
				errs = append(errs, os.Remove(path))
			}
		}
		return errors.Join(errs...)
	}
	err := textfile.Write(p.pausePath(), nil, 0o600)
	if err != nil && textfile.Write(p.sparePausePath(), nil, 0o600) == nil && p.Paused() {
		return nil
	}
	return err
}
