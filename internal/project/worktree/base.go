package worktree

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"time"

	"chainguard/internal/base/textfile"
)

// A snapshot with more files than this is saved as its differences from a base that many snapshots share.
// State then grows with the change, even in a tree with thousands of untracked files.
const maxUnsharedFiles = 200

// These stand in a saved snapshot where a file's version would.
const (
	baseRecord    Version = "base"    // the path is the id of the base
	droppedRecord Version = "dropped" // the base has the file, and this snapshot does not
)

// A base is a saved snapshot that others refer to. It is never changed.
type base struct {
	id    string
	files map[string]entry
}

// share returns what must be saved of a snapshot. It saves a new base if the snapshot has moved far from its own.
func (t Tree) share(snapshot *Snapshot) (*Snapshot, error) {
	if len(snapshot.files) <= maxUnsharedFiles {
		return snapshot, nil
	}
	part := *snapshot
	part.files = snapshot.base.differences(snapshot.files)
	// The new time keeps the base from being pruned before this snapshot is.
	if snapshot.base.id == "" || len(part.files) > len(snapshot.files)/2 ||
		os.Chtimes(t.snapshotPath(snapshot.base.id), time.Time{}, time.Now()) != nil {
		fresh := base{id: "base-" + rand.Text(), files: snapshot.files}
		if err := textfile.Write(t.snapshotPath(fresh.id), (&Snapshot{files: fresh.files}).encode(), 0o600); err != nil {
			return nil, err
		}
		snapshot.base = fresh
		part.files = map[string]entry{}
	}
	// No path is absolute, so this cannot displace a file.
	part.files["/"+snapshot.base.id] = entry{version: baseRecord}
	return &part, nil
}

func (b base) differences(files map[string]entry) map[string]entry {
	differing := map[string]entry{}
	for path, now := range files {
		if old, found := b.files[path]; !found || old.version != now.version || old.size != now.size || !old.touched.Equal(now.touched) {
			differing[path] = now
		}
	}
	for path := range b.files {
		if _, found := files[path]; !found {
			differing[path] = entry{version: droppedRecord}
		}
	}
	return differing
}

// baseID returns the base that a snapshot refers to as it was saved, or "".
func (s *Snapshot) baseID() string {
	for path, file := range s.files {
		if file.version == baseRecord {
			return path[1:]
		}
	}
	return ""
}

// complete undoes [Tree.share].
func (t Tree) complete(snapshot *Snapshot) error {
	id := snapshot.baseID()
	if id == "" {
		return nil
	}
	shared, err := t.loadPart(id)
	if err != nil {
		return fmt.Errorf("reading the base of a snapshot: %w", err)
	}
	files := maps.Clone(shared.files)
	for path, file := range snapshot.files {
		if file.version == baseRecord || file.version == droppedRecord {
			delete(files, path)
		} else {
			files[path] = file
		}
	}
	snapshot.base = base{id: id, files: shared.files}
	snapshot.files = files
	return nil
}
