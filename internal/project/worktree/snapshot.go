package worktree

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
)

// One scan hashes and copies no more than this; the rest is known by size and time.
const (
	hashBudget    = 256 << 20
	copyBudget    = 32 << 20
	maxCopiesOnce = 2000
	maxDataCopies = 500
)

// A Snapshot is the state of a tree at one moment.
type Snapshot struct {
	taken time.Time

	// In git, files holds only what differs from head. Otherwise it holds everything.
	inGit   bool
	head    string
	merging bool
	files   map[string]entry

	// base is what a large snapshot shares with others when it is saved.
	base base

	// conflicts are the files that git could not merge. They are not saved.
	conflicts []string

	// submodules holds their snapshots, by folder.
	submodules map[string]*Snapshot
}

type entry struct {
	version Version
	size    int64
	touched time.Time
	mode    fs.FileMode
}

// untouchedSince reports whether a file's time is safely before a moment.
// File systems stamp with a coarse clock, some in whole seconds.
func untouchedSince(touched, moment time.Time) bool {
	slack := 20 * time.Millisecond
	if touched.Nanosecond() == 0 {
		slack = 2 * time.Second
	}
	return touched.Before(moment.Add(-slack))
}

// Scan takes a snapshot, and keeps copies of the files that git could not restore.
func (t Tree) Scan(ctx context.Context) (*Snapshot, error) {
	return t.scan(ctx, t.GitDir != "")
}

// Rescan takes a snapshot that can be compared with an earlier one, even if
// the folder has become a repository since.
func (t Tree) Rescan(ctx context.Context, earlier *Snapshot) (*Snapshot, error) {
	return t.scan(ctx, earlier.inGit)
}

func (t Tree) scan(ctx context.Context, useGit bool) (*Snapshot, error) {
	snapshot := &Snapshot{taken: time.Now(), inGit: useGit}
	var paths []string
	var err error
	if useGit {
		submodules := t.scanSubmodules(ctx)
		hidden := t.findHidden(ctx)
		var now state
		now, err = status(ctx, t.Root)
		snapshot.head = now.head
		snapshot.conflicts = now.conflicts
		paths = append(now.paths, hidden()...)
		snapshot.merging = merging(t.GitDir)
		snapshot.submodules = submodules()
	}
	if !useGit || errors.Is(err, exec.ErrNotFound) {
		snapshot.inGit = false
		paths, err = walk(ctx, t.Root)
	}
	if err != nil {
		return nil, err
	}
	return snapshot, t.fill(ctx, snapshot, t.handToClones(ctx, snapshot, paths))
}

// fill reads only the files whose size or time differs from the latest scan's.
func (t Tree) fill(ctx context.Context, snapshot *Snapshot, paths []string) error {
	snapshot.files = make(map[string]entry, len(paths))
	latestID := latestPrefix + string(VersionOf([]byte(t.Root)))
	latest, err := t.Load(latestID)
	if err != nil {
		latest = &Snapshot{}
	}
	snapshot.base = latest.base
	isBulk := bulkData(paths)
	var filesRead, filesKept, bytesRead, bytesKept int64
	for _, path := range paths {
		info, err := lstat(t.Abs(path))
		if err != nil {
			snapshot.files[path] = entry{version: Absent, touched: time.Unix(0, 0)}
			continue
		}
		now := entry{size: info.Size(), touched: changeTime(info), mode: info.Mode()}
		known := latest.files[path]
		switch {
		case known.size == now.size && known.touched.Equal(now.touched) && untouchedSince(now.touched, latest.taken):
			now.version = known.version
		case bytesRead > hashBudget || ctx.Err() != nil:
			now.version = versionByStat(info)
		default:
			var content []byte
			now.version, content = t.read(path, info)
			if filesKept < maxCopiesOnce && bytesKept < copyBudget && !isBulk(path) {
				t.Keep(path, now.version, content)
				filesKept++
				bytesKept += int64(len(content))
			}
			filesRead++
			bytesRead += min(now.size, maxHashedSize)
		}
		snapshot.files[path] = now
	}
	if filesRead > 0 && !t.ReadOnly {
		_ = t.save(latestID, snapshot) // only a cache
	}
	return ctx.Err()
}

// bulkData returns a test for the files, among paths, that are data of a kind too numerous to keep baselines of.
func bulkData(paths []string) func(path string) bool {
	counts := map[string]int{}
	for _, path := range paths {
		counts[filepath.Ext(path)]++
	}
	return func(path string) bool {
		manifest, _ := languages.ManifestFor(path)
		return counts[filepath.Ext(path)] > maxDataCopies && manifest == nil && languages.For(path) == nil
	}
}

func (t Tree) snapshotPath(id string) string { return filepath.Join(t.StateDir, "snapshots", id) }

// Save stores a snapshot for another process and returns its id.
func (t Tree) Save(snapshot *Snapshot) (string, error) {
	id := rand.Text()
	return id, t.save(id, snapshot)
}

const snapshotHeader = "snapshot1 %d %t %t %q"

func (t Tree) save(id string, snapshot *Snapshot) error {
	part, err := t.share(snapshot)
	if err != nil {
		return err
	}
	return textfile.Write(t.snapshotPath(id), part.encode(), 0o600)
}

func (s *Snapshot) encode() []byte {
	var encoded bytes.Buffer
	fmt.Fprintf(&encoded, snapshotHeader+"%s\x00", s.taken.UnixNano(), s.inGit, s.merging, s.head, encodeSubmodules(s.submodules))
	for path, file := range s.files {
		fmt.Fprintf(&encoded, "%s %d/%o %d %s\x00", file.version, file.size, uint32(file.mode), file.touched.UnixNano(), path)
	}
	return encoded.Bytes()
}

// Load reads a saved snapshot.
func (t Tree) Load(id string) (*Snapshot, error) {
	snapshot, err := t.loadPart(id)
	if err == nil {
		err = t.complete(snapshot)
	}
	if err != nil {
		return nil, err
	}
	return snapshot, nil
}

func (t Tree) loadPart(id string) (*Snapshot, error) {
	encoded, err := os.ReadFile(t.snapshotPath(id))
	if err != nil {
		return nil, err
	}
	snapshot, err := decode(string(encoded))
	if err != nil {
		return nil, fmt.Errorf("snapshot %s is damaged: %w", id, err)
	}
	return snapshot, nil
}

func decode(encoded string) (*Snapshot, error) {
	header, body, _ := strings.Cut(encoded, "\x00")
	snapshot := &Snapshot{files: map[string]entry{}}
	var taken int64
	if _, err := fmt.Sscanf(header, snapshotHeader, &taken, &snapshot.inGit, &snapshot.merging, &snapshot.head); err != nil {
		return nil, err
	}
	snapshot.taken = time.Unix(0, taken)
	for _, record := range records(body) {
		fields := strings.SplitN(record, " ", 4)
		if len(fields) != 4 {
			return nil, errors.New("it is cut off")
		}
		sizeText, modeText, _ := strings.Cut(fields[1], "/")
		size, _ := strconv.ParseInt(sizeText, 10, 64)
		mode, _ := strconv.ParseUint(modeText, 8, 32)
		touched, _ := strconv.ParseInt(fields[2], 10, 64)
		snapshot.files[fields[3]] = entry{Version(fields[0]), size, time.Unix(0, touched), fs.FileMode(mode)}
	}
	var err error
	snapshot.submodules, err = decodeSubmodules(header)
	return snapshot, err
}

// Discard deletes a saved snapshot.
func (t Tree) Discard(id string) {
	if id != "" {
		_ = os.Remove(t.snapshotPath(id))
	}
}

// Comparable reports whether a snapshot, which may be nil, was taken the same way as another.
func (s *Snapshot) Comparable(other *Snapshot) bool { return s != nil && s.inGit == other.inGit }
