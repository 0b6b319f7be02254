package worktree

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/platform"
)

func gitCommand(ctx context.Context, root string, args ...string) *exec.Cmd {
	// Without optional locks a scan never gets in the way of the agent's own git.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir = root
	cmd.WaitDelay = time.Second
	if platform.IsStub(cmd.Path) {
		cmd.Err = exec.ErrNotFound
	}
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1")
	return cmd
}

func git(ctx context.Context, root string, args ...string) (string, error) {
	output, err := gitCommand(ctx, root, args...).Output()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("git %s: %w", args[0], ctx.Err())
	case errors.As(err, &exit):
		reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, reason)
	}
	return string(output), err
}

func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

func isRepository(root string) bool {
	_, err := os.Lstat(filepath.Join(root, ".git"))
	return err == nil
}

// A state is what `git status` says.
type state struct {
	// head is empty before the first commit.
	head string

	// paths differ from head. conflicts are those of them that git could not merge.
	paths, conflicts []string
}

func status(ctx context.Context, root string) (state, error) {
	output, err := git(ctx, root, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	return parseStatus(output), err
}

func parseStatus(output string) (s state) {
	for _, record := range records(output) {
		switch record[0] {
		case '#':
			if commit, ok := strings.CutPrefix(record, "# branch.oid "); ok && commit != "(initial)" {
				s.head = commit
			}
		case '1':
			s.paths = append(s.paths, lastField(record, 9))
		case 'u':
			s.paths = append(s.paths, lastField(record, 11))
			s.conflicts = append(s.conflicts, lastField(record, 11))
		case '?':
			// A trailing slash marks a nested repository.
			if path := lastField(record, 2); !strings.HasSuffix(path, "/") && !IsArtefact(path) {
				s.paths = append(s.paths, path)
			}
		}
	}
	return s
}

func lastField(record string, fields int) string {
	parts := strings.SplitN(record, " ", fields)
	return parts[len(parts)-1]
}

// merging reports whether a merge, rebase or the like has stopped half-way.
func merging(gitDir string) bool {
	return gitDir != "" && slices.ContainsFunc(
		[]string{"MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"},
		func(name string) bool {
			_, err := os.Lstat(filepath.Join(gitDir, name))
			return err == nil
		})
}

// between lists the paths that differ between two commits; from may be empty.
func between(ctx context.Context, root, from, to string) ([]string, error) {
	args := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules", from, to}
	if from == "" || to == "" {
		args = []string{"ls-tree", "-r", "-z", "--name-only", from + to}
	}
	output, err := git(ctx, root, args...)
	return records(output), err
}

// committedSince maps each path that a plain commit changed, after HEAD was at
// from, to the commit before it. Any other move of HEAD, such as a pull, brought in someone else's work.
func committedSince(ctx context.Context, root, from string) (map[string]string, error) {
	output, err := git(ctx, root, "log", "--walk-reflogs", "--no-show-signature", "-n", "100", "--format=%H %gs", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	parents := map[string]string{}
	moves := strings.Split(strings.TrimSpace(output), "\n")
	for i, move := range moves {
		commit, action, _ := strings.Cut(move, " ")
		if commit == from {
			break
		}
		kind, _, _ := strings.Cut(action, ":")
		if !slices.Contains([]string{"commit", "commit (initial)", "commit (amend)", "revert", "am"}, kind) {
			continue
		}
		parent := from
		if i+1 < len(moves) {
			parent, _, _ = strings.Cut(moves[i+1], " ")
		}
		paths, err := between(ctx, root, parent, commit)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			parents[path] = parent
		}
	}
	return parents, nil
}

// A blob is a file in a commit.
type blob struct{ commit, path string }

// readBlobs calls found for each blob that exists, with nil for one too large to hash.
func readBlobs(ctx context.Context, root string, blobs []blob, found func(blob, []byte)) error {
	blobs = slices.DeleteFunc(slices.Clone(blobs), func(b blob) bool {
		return b.commit == "" || strings.ContainsAny(b.path, "\r\n")
	})
	if len(blobs) == 0 {
		return nil
	}
	var requests bytes.Buffer
	for _, b := range blobs {
		requests.WriteString(b.commit + ":" + b.path + "\n")
	}
	cmd := gitCommand(ctx, root, "cat-file", "--batch", "--buffer")
	cmd.Stdin = &requests
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	replies := bufio.NewReader(pipe)
	for _, b := range blobs {
		if err = readBlob(replies, b, found); err != nil {
			break
		}
	}
	_ = pipe.Close()
	return errors.Join(err, cmd.Wait())
}

func readBlob(replies *bufio.Reader, b blob, found func(blob, []byte)) error {
	header, err := replies.ReadString('\n')
	if err != nil {
		return err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return nil // "missing"
	}
	size, notNumber := strconv.Atoi(fields[2])
	if notNumber != nil || size < 0 {
		return nil // "missing", after a name with a space
	}
	var content []byte
	if size <= maxHashedSize {
		content = make([]byte, size)
		if _, err := io.ReadFull(replies, content); err != nil {
			return err
		}
	}
	if fields[1] == "blob" {
		found(b, content)
	}
	_, err = replies.Discard(size - len(content) + 1)
	return err
}

// Committed returns a file's content at HEAD, or nil.
func (t Tree) Committed(ctx context.Context, path string) (content []byte) {
	if t.GitDir != "" {
		_ = readBlobs(ctx, t.Root, []blob{{"HEAD", path}}, func(_ blob, found []byte) { content = found })
	}
	return content
}

// Ignored reports whether a path is build output or otherwise left out of scans.
func (t Tree) Ignored(ctx context.Context, path string) bool {
	if IsArtefact(path) {
		return true
	}
	if t.GitDir == "" {
		return readIgnores(t.Root).cover(path)
	}
	if folder, inside := t.submoduleOf(path); folder != "" {
		return t.submodule(folder).Ignored(ctx, inside)
	}
	// The second form finds a folder pattern before the folder exists.
	_, err := git(ctx, t.Root, "check-ignore", "--", "./"+path, "./"+path+"/")
	return err == nil
}

// Uncommitted reports whether any of the paths differs from HEAD. Outside git all do.
func (t Tree) Uncommitted(ctx context.Context, paths []string) bool {
	if t.GitDir == "" || len(paths) == 0 {
		return len(paths) > 0
	}
	for _, folder := range t.submodules() {
		var inner []string
		for _, path := range paths {
			if inside, ok := strings.CutPrefix(path, folder+"/"); ok {
				inner = append(inner, inside)
			}
		}
		if t.submodule(folder).Uncommitted(ctx, inner) {
			return true
		}
	}
	const maxPathspecs = 100
	args := []string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--"}
	if len(paths) <= maxPathspecs {
		for _, path := range paths {
			args = append(args, ":(literal)"+path)
		}
	}
	output, err := git(ctx, t.Root, args...)
	return err != nil || slices.ContainsFunc(records(output), func(record string) bool {
		return len(record) > 3 && slices.Contains(paths, record[3:])
	})
}
