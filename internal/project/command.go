package project

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
)

func executableName() string {
	if platform.Windows {
		return "chainguard.exe"
	}
	return "chainguard"
}

// CommandPath is where LinkCommand keeps the command line.
func CommandPath(home string) string { return filepath.Join(home, "bin", executableName()) }

// Command is what a user types into a shell to run the command line on this project.
func (p *Project) Command() string {
	if !p.Remote {
		return p.program()
	}
	then := " && "
	if platform.Windows {
		then = "; " // Windows PowerShell has no &&
	}
	return "cd " + words.ShellWord(filepath.ToSlash(p.Start)) + then + p.program()
}

// program is the command line's stable path, as it is typed into a shell. The
// plugin's own folder moves with every update and is not on a user's PATH.
func (p *Project) program() string {
	stable := CommandPath(p.Home)
	if _, err := os.Stat(stable); err != nil && p.Tree.ReadOnly {
		if stable, err = os.Executable(); err != nil {
			return "chainguard"
		}
	} else if err != nil {
		if _, err := LinkCommand(p.Home); err != nil {
			return "chainguard"
		}
	}
	if command, ok := platform.WindowsCommand(stable); ok && platform.Windows {
		return command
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
	defer os.Remove(draft)
	// On Windows a symbolic link takes a privilege, and a hard one the same drive.
	if (platform.Windows || os.Symlink(target, draft) != nil) && os.Link(target, draft) != nil {
		program, err := os.ReadFile(target)
		if err != nil {
			return "", err
		}
		if present, _ := os.ReadFile(stable); bytes.Equal(present, program) {
			return stable, nil
		}
		if err := textfile.Write(draft, program, 0o700); err != nil {
			return "", err
		}
	}
	return stable, replaceProgram(draft, stable)
}

// replaceProgram renames draft to program. Windows lets a running program be
// moved but not replaced, so it is set aside until a later call can remove it.
func replaceProgram(draft, program string) error {
	const aside = ".replaced"
	folder := filepath.Dir(program)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == aside {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	err := os.Rename(draft, program)
	if err != nil && platform.Windows && os.Rename(program, draft+aside) == nil {
		return platform.Rename(draft, program)
	}
	return err
}
