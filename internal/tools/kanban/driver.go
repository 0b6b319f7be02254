package kanban

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
)

const driverName = "chainguard-board"

// registerDriver makes git in this clone call [Merge] for boards and archives. Git merges
// by lines alone if the program is gone, or finds what only a person can decide.
func (s Store) registerDriver() {
	if s.project.Tree.GitDir == "" || !s.project.Config.Board.MergeDriver {
		return
	}
	program := project.CommandPath(s.project.Home)
	if _, err := os.Stat(program); err != nil {
		if _, err = project.LinkCommand(s.project.Home); err != nil {
			return
		}
	}
	// Git replaces each word with a percent sign, and has sh run the line, on Windows too.
	line := strings.ReplaceAll(words.ShellWord(filepath.ToSlash(program)), "%", "%%") +
		" board merge %O %A %B 2>/dev/null || git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	// In the client's sandbox git's own files are read-only; the next change tries again.
	debuglog.Error("registering the board's merge driver", s.configureGit(ctx, line))
}

func (s Store) configureGit(ctx context.Context, line string) error {
	git := func(args ...string) (string, error) {
		output, err := worktree.Git(ctx, s.project.Tree.Root, args...).Output()
		return strings.TrimSpace(string(output)), err
	}
	const key = "merge." + driverName + ".driver"
	present, _ := git("config", "--local", "--get", key) // it fails if there is none
	if present == line {
		return nil
	}
	// The user may have chosen a way to merge the board.
	chosen, err := git("check-attr", "merge", "--", s.Name())
	if err != nil {
		return err
	}
	if strings.HasSuffix(chosen, ": unspecified") {
		path, err := git("rev-parse", "--git-path", "info/attributes")
		if err != nil {
			return err
		}
		if err := addAttributes(project.Absolute(s.project.Tree.Root, path)); err != nil {
			return err
		}
	} else if !strings.HasSuffix(chosen, ": "+driverName) {
		return nil
	}
	if _, err = git("config", "--local", key, line); err == nil && present == "" && s.warn != nil {
		s.warn("git now merges the board card by card in this clone. That is set in .git/config and .git/info/attributes")
	}
	return err
}

func addAttributes(path string) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text, '\n')
	}
	for _, name := range []string{boardFile, archiveFile} {
		text = append(text, "**/"+folder+"/"+name+" merge="+driverName+"\n"...)
	}
	return rewrite(path, text)
}
