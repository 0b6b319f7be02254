package filekind

import (
	"path"
	"slices"
	"strings"
)

// IsTracker reports whether a file is where a kanban board, an issue tracker or an agent's helper keeps its own records.
func IsTracker(file string) bool {
	return IsBoard(file) || hasFolder(file, ".beads", ".taskmaster", ".tickets", ".backlog", ".git-bug", ".serena", ".specstory",
		".entire", ".playwright-mcp")
}

// belongsToAgent reports whether a file holds the settings of a coding agent or of Chainguard.
func belongsToAgent(file string) bool {
	return hasFolder(file, ".claude", ".chainguard", ".cursor", ".codex", ".gemini") || path.Base(file) == ".mcp.json"
}

func hasFolder(file string, names ...string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(names, folder) {
			return true
		}
	}
	return false
}

// IsBoard reports whether a file belongs to a kanban board, in any folder.
func IsBoard(file string) bool {
	dir, name := path.Split("/" + file)
	// A write in progress has the name .NAME.NUMBER.tmp.
	if rest, temporary := strings.CutSuffix(name, ".tmp"); temporary {
		name = strings.TrimPrefix(strings.TrimSuffix(rest, path.Ext(rest)), ".")
	}
	if strings.HasSuffix(dir, "/.claude/cards/") {
		return path.Ext(name) == ".md"
	}
	return strings.HasSuffix(dir, "/.claude/") && (name == "kanban.yaml" || name == "archive.yaml")
}
