package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"chainguard/internal/base/textfile"
)

// home reports whether state can be kept.
func (e *exam) home() bool {
	const elsewhere = "Make it a folder that you can write, or set CHAINGUARD_HOME to another."
	before := len(e.findings)
	for _, dir := range []string{e.Session.Project.Home, filepath.Dir(e.Session.Project.Tree.StateDir), e.Session.Project.Tree.StateDir} {
		if err := checkUsable(dir); deniedBySandbox(err) {
			e.report(Note, "home", "This command cannot write "+dir+". That is normal in the client's sandbox; hooks run outside it.",
				"If you are not in a sandbox: "+elsewhere)
			return true
		} else if err != nil {
			e.report(Fault, "home", fmt.Sprintf("No state can be kept, so work goes on untracked: %v.", err), elsewhere)
			return false
		}
	}
	const leastRoom = 20 << 20
	if free, known := freeBytes(nearestExisting(e.Session.Project.Home)); known && free < leastRoom {
		e.report(Fault, "home", fmt.Sprintf("The disk of %s has only %d KB free.", e.Session.Project.Home, free>>10), "Make room on it.")
	}
	// A home that others can list gives nothing away while its folders are closed.
	if home := permissions(e.Session.Project.Home); home&0o002 != 0 || home&permissions(filepath.Dir(e.Session.Project.Tree.StateDir))&0o011 != 0 {
		e.report(Warning, "home", fmt.Sprintf("%s is open to other users (mode %o).", e.Session.Project.Home, home),
			"Run: chmod 700 "+shellPath(e.Session.Project.Home))
	}
	switch {
	case len(e.findings) > before:
	case textfile.Exists(e.Session.Project.Home):
		e.ok("home", "%s can be written.", e.Session.Project.Home)
	default:
		e.ok("home", "%s can be created.", e.Session.Project.Home)
	}
	return true
}

// deniedBySandbox reports whether a write is refused in the way that a sandbox does it: by a read-only mount
// on Linux, by policy on macOS, or in any way for a command of the agent's.
func deniedBySandbox(err error) bool {
	inSession := os.Getenv("CLAUDE_CODE_SESSION_ID") != ""
	return errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.EPERM) || (inSession && errors.Is(err, fs.ErrPermission))
}

// checkUsable reports why dir could not be written, or created.
func checkUsable(dir string) error {
	dir = nearestExisting(dir)
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder", dir)
	}
	return checkWritable(dir)
}

func nearestExisting(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil {
			break
		}
	}
	return path
}

// permissions is 0 for what is missing, and on Windows, which has none of this kind.
func permissions(path string) fs.FileMode {
	info, err := os.Stat(path)
	if err != nil || runtime.GOOS == "windows" {
		return 0
	}
	return info.Mode().Perm()
}
