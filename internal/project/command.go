package project

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"

	"chainguard/internal/textfile"
	"chainguard/internal/words"
)

func executableName() string {
	if runtime.GOOS == "windows" {
		return "chainguard.exe"
	}
	return "chainguard"
}

// CommandPath is where LinkCommand keeps the command line.
func CommandPath(home string) string { return filepath.Join(home, "bin", executableName()) }

// Command is what a person types into a shell to run the command line on this project.
func (p *Project) Command() string {
	if !p.Remote {
		return p.program()
	}
	then := " && "
	if runtime.GOOS == "windows" {
		then = "; " // Windows PowerShell has no &&
	}
	return "cd " + words.ShellWord(filepath.ToSlash(p.Start)) + then + p.program()
}

// program is the command line's stable path, as it is typed into a shell. The
// plugin's own folder moves with every update and is not on a person's PATH.
func (p *Project) program() string {
	stable := CommandPath(p.Home)
	if _, err := os.Stat(stable); err != nil && p.KeepsNothing {
		if stable, err = os.Executable(); err != nil {
			return "chainguard"
		}
	} else if err != nil {
		if _, err := LinkCommand(p.Home); err != nil {
			return "chainguard"
		}
	}
	return words.ShellWord(filepath.ToSlash(stable))
}

// LinkCommand points bin/chainguard under home at the running release.
func LinkCommand(home string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	stable := CommandPath(home)
	target := filepath.Join(filepath.Dir(Resolve(self)), executableName())
	wanted, err := os.Stat(target)
	if err != nil {
		return "", err
	}
	if present, err := os.Stat(stable); err == nil && os.SameFile(present, wanted) {
		return stable, nil
	}
	if err := os.MkdirAll(filepath.Dir(stable), 0o700); err != nil {
		return "", err
	}
	draft := stable + "." + rand.Text()
	if os.Symlink(target, draft) == nil || os.Link(target, draft) == nil {
		return stable, os.Rename(draft, stable)
	}
	// Windows may allow neither kind of link.
	program, err := os.ReadFile(target)
	if err != nil {
		return "", err
	}
	return stable, textfile.Write(stable, program, 0o700)
}
