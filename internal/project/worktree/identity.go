package worktree

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
)

// Identity returns the snapshot's commit, how many files differ from it, and a short hash of the two.
func (s *Snapshot) Identity() (commit string, uncommitted int, content string) {
	state := []byte(s.head)
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		// The client's sandbox mounts /dev/null in place of settings files that do not exist.
		if file := s.files[path]; file.mode&fs.ModeCharDevice == 0 {
			state = fmt.Appendf(state, "\x00%s\x00%s", path, file.version)
			uncommitted++
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(s.submodules)) {
		_, count, inner := s.submodules[folder].Identity()
		state = fmt.Appendf(state, "\x00%s\x00%s", folder, inner)
		uncommitted += count
	}
	return s.head, uncommitted, string(VersionOf(state))[:8]
}
