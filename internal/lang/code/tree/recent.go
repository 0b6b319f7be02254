package tree

import "sync"

// maxRecentSource bounds what a long-lived process keeps.
const maxRecentSource = 256 << 10

// recent holds the last few trees, since several checks read the same edit. A
// tree never changes, so all may share it.
var recent struct {
	sync.Mutex
	trees [4]*flatTree // most recently used first
}

func findRecent(vocab *vocabulary, source string) *flatTree {
	recent.Lock()
	defer recent.Unlock()
	for i, known := range recent.trees {
		if known != nil && known.vocabulary == vocab && known.source == source {
			copy(recent.trees[1:i+1], recent.trees[:i])
			recent.trees[0] = known
			return known
		}
	}
	return nil
}

func addRecent(parsed *flatTree) {
	if len(parsed.source) > maxRecentSource {
		return
	}
	recent.Lock()
	defer recent.Unlock()
	copy(recent.trees[1:], recent.trees[:])
	recent.trees[0] = parsed
}
