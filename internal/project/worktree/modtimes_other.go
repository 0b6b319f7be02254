//go:build !unix

package worktree

import "time"

func modTimesBelow(root string) (modTime func(path string) (time.Time, error), done func()) {
	return statBelow(root), func() {}
}
