package worktree

import (
	"context"
	"io/fs"
	"time"
)

// Status returns HEAD and the paths that differ from it, at the cost of one `git status`.
func (t Tree) Status(ctx context.Context) (head string, dirty []string, err error) {
	now, err := status(ctx, t.Root)
	return now.head, now.paths, err
}

// Stamp changes whenever a file does. It is "" for a file that changed so
// recently that the next change might not show.
func Stamp(info fs.FileInfo) string {
	if !untouchedSince(changeTime(info), time.Now()) {
		return ""
	}
	return string(versionByStat(info))
}
