package worktree

import (
	"fmt"
	"maps"
	"slices"
)

// Identity returns the snapshot's commit, how many files differ from it, and a short hash of the two.
func (s *Snapshot) Identity() (commit string, uncommitted int, content string) {
	state := []byte(s.head)
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		state = fmt.Appendf(state, "\x00%s\x00%s", path, s.files[path].version)
	}
	return s.head, len(s.files), string(VersionOf(state))[:8]
}
