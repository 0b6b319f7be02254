package discard

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // git's name for an object, not a safeguard
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
)

// repositoryOf returns the root of the innermost repository around a resolved folder, or "".
func (f *finder) repositoryOf(dir string) string {
	tree := f.session.Project.Tree
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if textfile.Exists(filepath.Join(dir, ".git")) {
			return dir
		}
		if dir == tree.Root {
			break // a repository above the project holds the user's dotfiles
		}
	}
	return ""
}

func (f *finder) git(dir string, args ...string) (string, error) {
	command := worktree.Git(f.ctx, dir, args...)
	command.Env = append(command.Env, "LC_ALL=C")
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(output), nil
}

func fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// A change is a line of git status.
type change struct {
	path string

	staged, unstaged, untracked, unmerged bool

	// head and index are the file's objects there, or empty.
	head, index, indexMode string
}

// status lists the uncommitted files that match pathspecs, which are relative to dir.
func (f *finder) status(repository, dir string, pathspecs []string) []change {
	args := []string{"status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all", "--"}
	output, err := f.git(dir, append(args, pathspecs...)...)
	if f.ctx.Err() != nil || dir == repository {
		f.note(err) // elsewhere, a pathspec that git refuses will fail the command too
	}
	var changes []change
	for _, record := range fields(output) {
		count := map[byte]int{'1': 9, 'u': 11, '?': 2}[record[0]]
		parts := strings.SplitN(record, " ", count)
		if count == 0 || len(parts) != count {
			continue
		}
		c := change{path: filepath.Join(repository, parts[count-1]), untracked: record[0] == '?', unmerged: record[0] == 'u'}
		if record[0] == '1' {
			c.staged = parts[1][0] != '.'
			c.unstaged = parts[1][1] != '.'
			c.head = objectID(parts[6])
			c.index = objectID(parts[7])
			c.indexMode = parts[4]
		}
		changes = append(changes, c)
	}
	return changes
}

// objectID returns "" for the id that means no object, and for the empty file that git add -N enters.
func objectID(id string) string {
	if strings.Trim(id, "0") == "" || id == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391" {
		return ""
	}
	return id
}

// objectContent returns an object as git would check it out at the threat's path.
func (f *finder) objectContent(t threat, object string) []byte {
	if object == "" {
		return nil
	}
	path, _ := project.Within(t.repository, t.path)
	output, err := f.git(t.repository, "cat-file", "--filters", "--path="+path, object)
	f.note(err)
	return []byte(output)
}

func fileMode(gitMode string) fs.FileMode {
	switch gitMode {
	case "120000":
		return fs.ModeSymlink
	case "100755":
		return 0o755
	}
	return 0o644
}

func (f *finder) index(repository string) []byte {
	if _, read := f.indexes[repository]; !read {
		gitDir := f.session.Project.TreeAt(repository).GitDir
		f.indexes[repository], _ = os.ReadFile(filepath.Join(gitDir, "index")) // there is none before the first git add
	}
	return f.indexes[repository]
}

// inIndex reports whether git's index refers to content, without starting git. Every version of the index holds the
// ids of objects as plain bytes. False means only that git must be asked, as for converted line ends or a split index.
func (f *finder) inIndex(repository string, content []byte) bool {
	id := sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...)) //nolint:gosec // see the import
	return repository != "" && bytes.Contains(f.index(repository), id[:])
}

// mayTrack reports whether git may track a file below a folder. From version 4 on, the index abbreviates paths.
func (f *finder) mayTrack(repository, folder string) bool {
	if repository == "" {
		return false
	}
	path, _ := project.Within(repository, folder)
	index := f.index(repository)
	return bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x04")) || bytes.Contains(index, []byte(path+"/"))
}
