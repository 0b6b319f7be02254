package tree

import (
	"slices"
	"sync"
)

// A parse is a tree that is finished when done is closed. If the parse failed, tree stays nil.
type parse struct {
	vocabulary *vocabulary
	source     string
	done       chan struct{}
	tree       *flatTree
}

// recent holds the last trees, since several checks read the same files. A
// tree never changes, so all may share it.
var recent struct {
	sync.Mutex
	parses []*parse // most recently used first
	more   bool
}

// MaxKept is how many bytes of source [KeepMore] keeps the trees of. They take about ten times that.
const MaxKept = 1 << 20

// KeepMore keeps the trees of a whole change, not only of one edit. It is for a process that soon ends.
func KeepMore() {
	recent.Lock()
	defer recent.Unlock()
	recent.more = true
}

// share returns the parse of source. If it is new, the caller must do it and close done.
func share(vocab *vocabulary, source string) (shared *parse, isNew bool) {
	recent.Lock()
	defer recent.Unlock()
	at := slices.IndexFunc(recent.parses, func(known *parse) bool { return known.vocabulary == vocab && known.source == source })
	if at >= 0 {
		shared = recent.parses[at]
		recent.parses = slices.Delete(recent.parses, at, at+1)
	} else {
		shared = &parse{vocabulary: vocab, source: source, done: make(chan struct{})}
	}
	maxCount := 4
	if recent.more {
		maxCount = 256
	}
	recent.parses = slices.Insert(recent.parses, 0, shared)
	size := 0
	for i, known := range recent.parses {
		if size += len(known.source); i == maxCount || size > MaxKept {
			recent.parses = slices.Delete(recent.parses, i, len(recent.parses))
			break
		}
	}
	return shared, at < 0
}

func forget(failed *parse) {
	recent.Lock()
	defer recent.Unlock()
	recent.parses = slices.DeleteFunc(recent.parses, func(known *parse) bool { return known == failed })
}
