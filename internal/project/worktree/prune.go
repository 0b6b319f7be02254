package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
)

// latestPrefix names the snapshot that a worktree's next scan starts from.
const latestPrefix = "latest-"

// Prune deletes the copies and snapshots older than cutoff, except those in
// use. starts are snapshots that changes will be measured from, so their copies stay too.
func (t Tree) Prune(cutoff time.Time, inUse, starts []string) {
	keep := map[string]bool{}
	for _, name := range append(inUse, starts...) {
		keep[name] = true
		// Most of the names are those of copies, which this does not find.
		if snapshot, err := t.loadPart(name); err == nil {
			keep[snapshot.baseID()] = true
		}
	}
	for _, id := range t.sweep("snapshots", cutoff, keep) {
		// A scan does not copy a file again if the previous scan did.
		if strings.HasPrefix(id, latestPrefix) {
			starts = append(starts, id)
		}
	}
	for _, id := range starts {
		if snapshot, err := t.Load(id); err == nil {
			snapshot.markCopiesInUse(keep)
		}
	}
	t.sweep("copies", cutoff, keep)
}

func (s *Snapshot) markCopiesInUse(keep map[string]bool) {
	for _, file := range s.files {
		keep[string(file.version)] = true
	}
	for _, submodule := range s.submodules {
		if submodule != nil {
			submodule.markCopiesInUse(keep)
		}
	}
}

// sweep deletes the old files of a folder, and returns the names of the others.
func (t Tree) sweep(folder string, cutoff time.Time, keep map[string]bool) (left []string) {
	dir := filepath.Join(t.StateDir, folder)
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.ModTime().Before(cutoff) && !keep[file.Name()] {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		} else {
			left = append(left, file.Name())
		}
	}
	return left
}

// RedactCopies redacts the stored copies again with the secrets that are known now, and deletes those
// of secret files. paths names the files of the versions that are in no snapshot.
func (t Tree) RedactCopies(ctx context.Context, paths map[Version]string) error {
	snapshots, _ := os.ReadDir(filepath.Join(t.StateDir, "snapshots")) // there may be none
	for _, file := range snapshots {
		if snapshot, err := t.Load(file.Name()); err == nil {
			for path, entry := range snapshot.files {
				paths[entry.version] = path
			}
		}
	}
	copies, _ := os.ReadDir(filepath.Join(t.StateDir, "copies"))
	for _, file := range copies {
		version := Version(file.Name())
		content, _ := t.Copy(version)
		err := ctx.Err()
		if redact.SecretContent(paths[version], string(content)) {
			err = errors.Join(err, os.Remove(t.copyPath(version)))
		} else if clean := t.Redactor.Text(string(content)); clean != string(content) {
			err = errors.Join(err, textfile.Write(t.copyPath(version), []byte(clean), 0o600))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
