package project

import (
	"maps"
	"slices"

	"chainguard/internal/project/worktree"
)

// OtherWorktrees returns the repository's other worktrees, sorted by root. It runs no program.
func (p *Project) OtherWorktrees() (trees []worktree.Tree) {
	if p.Tree.GitDir == "" || p.identity == "" {
		return nil
	}
	roots := slices.AppendSeq([]string{p.identity}, maps.Values(p.linkedWorktrees(p.identity)))
	slices.Sort(roots)
	for _, root := range roots {
		root = Resolve(root)
		if gitDir, identity := readGitLink(root); identity == p.identity && root != p.Tree.Root {
			trees = append(trees, worktree.Tree{Root: root, GitDir: gitDir, StateDir: p.Tree.StateDir, ReadOnly: true})
		}
	}
	return trees
}
