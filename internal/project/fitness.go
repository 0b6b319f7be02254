package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// Chosen is like [Find], but refuses a folder that cannot be a project. Use it for a folder that the user or a client names.
func Chosen(dir string) (*Project, error) {
	p, err := Find(dir)
	if err == nil {
		err = p.Unfit()
	}
	return p, err
}

// Unfit returns an error if the root is a home folder, a system folder or the top of a drive.
func (p *Project) Unfit() error {
	if kind := unfitKind(p.Tree.Root, userHome(), p.Tree.GitDir != "", os.Getenv); kind != "" {
		return fmt.Errorf("%s is %s, not a project", p.Tree.Root, kind)
	}
	return nil
}

func unfitKind(root, home string, isRepository bool, getenv func(string) string) string {
	containsRoot := func(folder string) bool { return filepath.IsAbs(folder) && IsWithin(Resolve(folder), root) }
	isRoot := func(folder string) bool { return filepath.IsAbs(folder) && Resolve(folder) == root }
	// These are no projects themselves, but may contain one: /usr/src/app, /etc/nginx.
	shared := append(strings.Fields("/bin /sbin /lib /boot /etc /usr /usr/bin /usr/sbin /usr/lib /usr/local /usr/share "+
		"/var /tmp /opt /home /mnt /media /private /Users /Library /Applications /Volumes"), os.TempDir(), getenv("APPDATA"),
		getenv("LOCALAPPDATA"), getenv("ProgramData"))
	systemOnly := []string{"/System/Library", "/proc", "/sys", getenv("SystemRoot"), getenv("ProgramFiles")}
	switch {
	case root == filepath.Dir(root):
		return "the top of a drive"
	case root == home:
		return "a home folder"
	case isRepository:
		return ""
	case IsWithin(root, home) || slices.ContainsFunc(shared, isRoot) || slices.ContainsFunc(systemOnly, containsRoot):
		return "a system folder"
	}
	return ""
}

// StateIsReadOnly reports whether the project has state that this process cannot write, as in the client's sandbox.
func (p *Project) StateIsReadOnly() bool {
	// On Windows, userCanWrite rules out the very folder in which state belongs.
	return !platform.Windows && textfile.Exists(p.Tree.StateDir) && !userCanWrite(p.Tree.StateDir)
}

// StartedIn reports whether the working directory of a program can be taken as its project.
// A desktop app starts its servers in its install folder, which the user cannot write to.
func StartedIn(dir string) bool {
	p, err := Chosen(dir)
	return err == nil && (p.Tree.GitDir != "" || userCanWrite(p.Tree.Root))
}

// None returns a placeholder for when no project is known. Its root is a folder of our own that contains
// nothing, so only the user's config and rules apply.
func None() (*Project, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(home, "no-project")
	p := &Project{Start: dir, Home: home, identity: dir}
	p.Tree = worktree.Tree{Root: dir, StateDir: p.stateDir(stateName(dir)), Redactor: p.Redactor()}
	p.LoadConfig()
	return p, nil
}
