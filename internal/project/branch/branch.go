// Package branch reads what a checkout has changed since it left another branch, as a pull request shows it.
// It needs no state, and writes nothing into the repository.
package branch

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"chainguard/internal/project/worktree"
)

// A Change is everything since the merge base: commits, uncommitted edits and untracked files.
type Change struct {
	// Ref is the name of the base as the user gave it, and Tip its commit.
	Ref, Tip string

	// Base is the merge base, and Head the commit that is checked out. All three commits are empty before the first one.
	Base, Head string

	// Paths are the changed files, sorted. A moved file is listed under both names.
	Paths []string

	// Before has the content in Base of each path that exists there, or nil for one that is too large.
	Before map[string][]byte

	// MovedFrom maps the new path of a moved file to its old one.
	MovedFrom map[string]string

	tree worktree.Tree
}

// Since reads the change since the merge base of ref and HEAD. ref may also be written REF...HEAD.
func Since(ctx context.Context, tree worktree.Tree, ref string) (*Change, error) {
	c := &Change{MovedFrom: map[string]string{}, tree: tree}
	if err := c.findCommits(ctx, ref); err != nil {
		return nil, err
	}
	_, dirty, err := tree.Status(ctx)
	if err != nil {
		return nil, err
	}
	c.Paths = dirty
	if c.Base != "" {
		if err := c.addCommitted(ctx); err != nil {
			return nil, err
		}
	}
	slices.Sort(c.Paths)
	c.Paths = slices.Compact(c.Paths)
	if c.Before, err = tree.ContentIn(ctx, c.Base, c.Paths...); err != nil {
		return nil, err
	}
	c.Paths = slices.DeleteFunc(c.Paths, c.isPutBack)
	return c, nil
}

// addCommitted uses git's plumbing, because `git diff` rewrites the index.
func (c *Change) addCommitted(ctx context.Context) error {
	committed, err := c.tree.Ask(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules", c.Base, c.Head)
	if err != nil {
		return err
	}
	c.Paths = append(c.Paths, records(committed)...)
	moves, err := c.tree.Ask(ctx, "diff-index", "-z", "--name-status", "--find-renames", "--diff-filter=R", "--ignore-submodules", c.Base, "--")
	for move := range slices.Chunk(records(moves), 3) {
		if len(move) == 3 {
			c.MovedFrom[move[2]] = move[1]
		}
	}
	return err
}

// isPutBack reports whether an uncommitted edit has undone what the branch's commits did to a file.
func (c *Change) isPutBack(path string) bool {
	before, existed := c.Before[path]
	now, content := c.tree.Read(path)
	if !existed {
		return now == worktree.Absent || (content == nil && now == worktree.VersionOf(nil)) // a sandbox's /dev/null
	}
	return content != nil && bytes.Equal(before, content)
}

// Earlier returns the content that a file had in Base, following a move, and false for a new file.
func (c *Change) Earlier(path string) ([]byte, bool) {
	if old, moved := c.MovedFrom[path]; moved {
		path = old
	}
	content, existed := c.Before[path]
	return content, existed
}

// Subjects returns the subjects of the branch's own commits, oldest first.
func (c *Change) Subjects(ctx context.Context) ([]string, error) {
	if c.Base == c.Head {
		return nil, nil
	}
	output, err := c.tree.Ask(ctx, "log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%s", c.Tip+".."+c.Head, "--")
	return records(output), err
}

func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
