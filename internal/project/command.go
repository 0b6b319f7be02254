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

// CommandPath is where [LinkCommand] keeps a link to the chainguard program.
func CommandPath(home string) string { return filepath.Join(home, "bin", executableName()) }

// Command returns what the user types into a shell to run chainguard on this project.
func (p *Project) Command() string {
	if !p.Remote {
		return p.program()
	}
	separator := " && "
	if platform.Windows {
		separator = "; " // Windows PowerShell has no &&
	}
	return "cd " + words.ShellWord(filepath.ToSlash(p.Start)) + separator + p.program()
}

// program returns the stable path of chainguard, quoted for a shell. The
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

// CommandBeside returns the chainguard program of the running release.
func CommandBeside() (string, error) {
	self, err := os.Executable()
	return filepath.Join(filepath.Dir(Resolve(self)), executableName()), err
}

// LinkCommand points bin/chainguard under home at the running release.
func LinkCommand(home string) (string, error) {
	target, err := CommandBeside()
	if err != nil {
		return "", err
	}
	stable := CommandPath(home)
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
	temp := stable + "." + rand.Text()
	defer os.Remove(temp)
	// On Windows a symbolic link needs a privilege, and a hard link needs the same drive.
	if (platform.Windows || os.Symlink(target, temp) != nil) && os.Link(target, temp) != nil {
		program, err := os.ReadFile(target)
		if err != nil {
			return "", err
		}
		if present, _ := os.ReadFile(stable); bytes.Equal(present, program) {
			return stable, nil
		}
		if err := textfile.Write(temp, program, 0o700); err != nil {
			return "", err
		}
	}
	return stable, replaceProgram(temp, stable)
}

// replaceProgram renames temp to program. Windows lets a running program be
// moved but not replaced, so it is set aside until a later call can remove it.
func replaceProgram(temp, program string) error {
	const aside = ".replaced"
	folder := filepath.Dir(program)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == aside {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	err := os.Rename(temp, program)
	if err != nil && platform.Windows && os.Rename(program, temp+aside) == nil {
		return platform.Rename(temp, program)
	}
	return err
}
