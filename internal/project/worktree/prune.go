package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// latestPrefix names the snapshot that a worktree's next scan starts from.
const latestPrefix = "latest-"

// Prune deletes the copies and snapshots older than cutoff, but for those in
// use. starts are snapshots that changes will be measured from, so their copies stay too.
func (t Tree) Prune(cutoff time.Time, inUse, starts []string) {
	spared := map[string]bool{}
	for _, name := range append(inUse, starts...) {
		spared[name] = true
	}
	for _, id := range t.sweep("snapshots", cutoff, spared) {
		// A scan trusts the one before it to have kept copies.
		if strings.HasPrefix(id, latestPrefix) {
			starts = append(starts, id)
		}
	}
	for _, id := range starts {
		if snapshot, err := t.Load(id); err == nil {
			snapshot.spareCopies(spared)
		}
	}
	t.sweep("copies", cutoff, spared)
}

func (s *Snapshot) spareCopies(spared map[string]bool) {
	for _, file := range s.files {
		spared[string(file.version)] = true
	}
	for _, submodule := range s.submodules {
		if submodule != nil {
			submodule.spareCopies(spared)
		}
	}
}

// sweep returns the names that stay.
func (t Tree) sweep(folder string, cutoff time.Time, spared map[string]bool) (left []string) {
	dir := filepath.Join(t.StateDir, folder)
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.ModTime().Before(cutoff) && !spared[file.Name()] {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		} else {
			left = append(left, file.Name())
		}
	}
	return left
}
