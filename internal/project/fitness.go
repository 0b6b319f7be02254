package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Chosen is Find for a folder that is named as a project.
func Chosen(dir string) (*Project, error) {
	p, err := Find(dir)
	if err == nil {
		err = p.Unfit()
	}
	return p, err
}

// Unfit says why the folder can be nobody's project, or is nil.
func (p *Project) Unfit() error {
	if kind := unfitKind(p.Tree.Root, userHome(), p.Tree.GitDir != "", os.Getenv); kind != "" {
		return fmt.Errorf("%s is %s, not a project", p.Tree.Root, kind)
	}
	return nil
}

func unfitKind(root, home string, isRepository bool, getenv func(string) string) string {
	holds := func(folder string) bool {
		_, inside := Within(Resolve(folder), root)
		return filepath.IsAbs(folder) && inside
	}
	is := func(folder string) bool { return filepath.IsAbs(folder) && Resolve(folder) == root }
	_, holdsHome := Within(root, home)
	// Projects do live below these: /usr/src/app, /etc/nginx.
	shared := append(strings.Fields("/bin /sbin /lib /boot /etc /usr /usr/bin /usr/sbin /usr/lib /usr/local /usr/share /var /tmp /opt /home /mnt /media "+
		"/private /Users /Library /Applications /Volumes"), os.TempDir(), getenv("APPDATA"), getenv("LOCALAPPDATA"), getenv("ProgramData"))
	closed := []string{"/System/Library", "/proc", "/sys", getenv("SystemRoot"), getenv("ProgramFiles")}
	switch {
	case root == filepath.Dir(root):
		return "the top of a drive"
	case root == home:
		return "a home folder"
	case isRepository:
		return ""
	case holdsHome || slices.ContainsFunc(shared, is) || slices.ContainsFunc(closed, holds):
		return "a system folder"
	}
	return ""
}

// StartedIn reports whether a program's own folder can be taken for its project.
// An app starts its servers wherever it is installed, which only it may change.
func StartedIn(dir string) bool {
	p, err := Chosen(dir)
	return err == nil && (p.Tree.GitDir != "" || mayChange(p.Tree.Root))
}

// None stands in where no project is known: a folder of our own that holds
// nothing, so only the user's config and rules apply.
func None() (*Project, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(home, "no-project")
	p := &Project{Start: dir, Home: home, identity: dir}
	p.Tree.Root, p.Tree.StateDir = dir, p.stateDirOf(dir)
	p.LoadConfig()
	return p, nil
}
