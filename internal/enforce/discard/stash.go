package discard

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func (g *gitCall) stash() {
	action, operands := g.stashAction()
	saved := g.saved[g.repository]
	switch action {
	case "push", "save":
		whole := len(g.paths) == 0 && (len(operands) == 0 || action == "save") && !g.has("-S --staged")
		if whole {
			g.saved[g.repository] = saving{tracked: true, index: true, untracked: g.has("-u --include-untracked -a --all"), stashed: true}
		}
	case "pop":
		delete(g.saved, g.repository)
	case "apply":
		g.saved[g.repository] = saving{applied: true}
	case "drop", "clear":
		if saved.stashed {
			g.dropJustStashed(saved)
		}
		if action == "clear" || !saved.stashed {
			g.dropStashes(action == "clear", operands, saved.applied && action == "drop")
		}
	}
}

// dropJustStashed covers `git stash && git stash drop`, which discards like git reset --hard.
func (g *gitCall) dropJustStashed(saved saving) {
	delete(g.saved, g.repository)
	for _, c := range g.status(g.repository, g.repository, nil) {
		if !c.untracked || saved.untracked || g.isAdded(c.path) {
			t := threat{path: c.path, repository: g.repository, base: c.head, harmless: g.isSettled(g.repository, c)}
			g.threats = append(g.threats, t)
		}
	}
}

func (g *gitCall) dropStashes(all bool, operands []string, applied bool) {
	output, err := g.git(g.repository, "stash", "list", "--format=%H %P")
	g.note(err)
	number := "0"
	if len(operands) > 0 {
		number = strings.TrimSuffix(strings.TrimPrefix(operands[0], "stash@{"), "}")
	}
	wanted, notNumber := strconv.Atoi(number)
	for i, line := range slices.Collect(strings.Lines(output)) {
		commits := strings.Fields(line) // the stash, its base, its index and perhaps its untracked files
		if len(commits) < 2 || (!all && notNumber == nil && i != wanted) {
			continue
		}
		g.addStashed(commits[0], applied, commits[1], commits[0])
		if len(commits) > 3 {
			g.addStashed(commits[0], applied, "--root", commits[3])
		}
	}
}

// addStashed adds the files that git diff-tree lists for revisions. Lines that are also in the working tree are not lost.
func (g *gitCall) addStashed(stash string, applied bool, revisions ...string) {
	output, err := g.git(g.repository, append([]string{"diff-tree", "-r", "-z", "--no-renames", "--no-commit-id"}, revisions...)...)
	g.note(err)
	for pair := range slices.Chunk(fields(output), 2) {
		header := strings.Fields(pair[0]) // the old and new mode, the old and new object, and the status
		if len(pair) < 2 || len(header) < 4 || objectID(header[3]) == "" || header[1] == "160000" {
			continue
		}
		path := filepath.Join(g.repository, pair[1])
		t := threat{path: path, repository: g.repository, base: objectID(header[2]), object: header[3], mode: header[1], stash: stash}
		t.replacement = contentOf(path)
		t.harmless = applied || g.isSettled(g.repository, change{path: path}) || (t.base == "" && g.isHarmless(t, false))
		g.threats = append(g.threats, t)
	}
}
