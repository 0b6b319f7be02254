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
	uncommitted = len(s.files)
	for _, folder := range slices.Sorted(maps.Keys(s.submodules)) {
		_, count, inner := s.submodules[folder].Identity()
		state = fmt.Appendf(state, "\x00%s\x00%s", folder, inner)
		uncommitted += count
	}
	return s.head, uncommitted, string(VersionOf(state))[:8]
}
