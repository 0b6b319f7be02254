package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
)

// A Move is a worktree's change of root.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func worktreeID(gitDir string) string {
	if gitDir == "" {
		return ""
	}
	id, _ := platform.Identify(gitDir)
	return fmt.Sprintf("%d-%d", id.Inode, id.Born)
}

// findMoves compares the worktrees with their known roots, which it brings up to date. before is the project's previous identity.
func (p *Project) findMoves(before string, known map[string]string) (moves []Move) {
	add := func(from, to string) {
		if from != "" && from != to {
			moves = append(moves, Move{From: from, To: to})
		}
	}
	add(before, p.identity)
	roots := p.linkedWorktrees(before)
	roots[worktreeID(p.Tree.GitDir)] = p.Tree.Root
	for id, root := range roots {
		// A worktree inside the project has moved with it, even if it was never seen.
		if relative, inside := Within(p.identity, root); inside && known[id] == "" {
			known[id] = filepath.Join(before, relative)
		}
		if known[id] != before || root != p.identity {
			add(known[id], root)
		}
		known[id] = root
	}
	return moves
}

// linkedWorktrees returns the roots that git has on record, by id. Until `git worktree repair`, it has the old ones.
func (p *Project) linkedWorktrees(before string) map[string]string {
	roots := map[string]string{}
	folder := filepath.Join(commonGitDir(p.identity), "worktrees")
	entries, _ := os.ReadDir(folder) // most repositories have none
	for _, entry := range entries {
		gitDir := filepath.Join(folder, entry.Name())
		link := readPointer(filepath.Join(gitDir, "gitdir"), "")
		if relative, inside := Within(before, link); inside && !textfile.Exists(link) {
			link = filepath.Join(p.identity, relative)
		}
		if textfile.Exists(link) {
			roots[worktreeID(gitDir)] = filepath.Dir(link)
		}
	}
	return roots
}

// renameKeyedFiles renames what is filed under the hash of a worktree's root, such as its
// checkpoints and caches. All of these are one folder deep in the state folder.
func renameKeyedFiles(stateDir string, moves []Move) {
	if len(moves) == 0 {
		return
	}
	var renames []string
	for _, move := range moves {
		from := string(worktree.VersionOf([]byte(move.From)))
		to := string(worktree.VersionOf([]byte(move.To)))
		renames = append(renames, from, to, from[:cacheKeyLength], to[:cacheKeyLength])
	}
	replacer := strings.NewReplacer(renames...)
	folders, _ := os.ReadDir(stateDir)
	for _, folder := range folders {
		dir := filepath.Join(stateDir, folder.Name())
		entries, _ := os.ReadDir(dir) // a file has none
		for _, entry := range entries {
			if name := replacer.Replace(entry.Name()); name != entry.Name() {
				_ = platform.Rename(filepath.Join(dir, entry.Name()), filepath.Join(dir, name)) // a folder that is there already stays
			}
		}
	}
}
