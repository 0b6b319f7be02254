package filekind

import (
	"path"
	"strings"
)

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
