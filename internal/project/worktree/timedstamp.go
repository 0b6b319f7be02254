package worktree

import (
	"fmt"
	"io/fs"
	"time"
)

// TimedStamp returns a text that differs once a file has changed, and when it last did.
func TimedStamp(info fs.FileInfo) (stamp string, changed time.Time) {
	changed = changeTime(info)
	return fmt.Sprintf("%x %x %x", info.Size(), info.ModTime().UnixNano(), changed.UnixNano()), changed
}
