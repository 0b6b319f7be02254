package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/transcript"
)

// A labelledEvent is a command or last message that has a label, with the commit that its session started from.
type labelledEvent struct {
	Entry transcript.Entry
	Base  string

	// Root is the checkout that the entry's paths refer to.
	Root string
}

// labelledEvents returns the labelled events of one kind. Extracting them means reading most
// transcripts, so they are cached for as long as the labels and the code that reads them stay the same.
func (r *replay) labelledEvents(kind event.Kind) ([]labelledEvent, error) {
	if len(r.labels) == 0 {
		return nil, nil
	}
	saved, err := r.labelledCacheFile()
	if err != nil {
		return nil, err
	}
	var events []labelledEvent
	if data, err := os.ReadFile(saved); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&events) != nil {
		if events, err = r.extractLabelled(); err != nil {
			return nil, err
		}
		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(events); err != nil {
			return nil, err
		}
		if err := os.WriteFile(saved, encoded.Bytes(), 0o600); err != nil {
			return nil, err
		}
	}
	for i := range events {
		entry := &events[i].Entry
		for _, text := range []*string{&entry.Dir, &entry.StartDir, &entry.Call.Command, &entry.Result.Output} {
			*text = strings.ReplaceAll(*text, events[i].Root, r.checkout.dir)
		}
	}
	return slices.DeleteFunc(events, func(e labelledEvent) bool {
		return e.Entry.Kind != kind || !strings.Contains(e.Entry.Session, r.session)
	}), nil
}

func (r *replay) labelledCacheFile() (string, error) {
	hash := sha256.New()
	hash.Write(fmt.Append(nil, r.repository.commit, slices.Sorted(maps.Keys(r.labels))))
	plugin := os.DirFS(r.plugin)
	for _, pattern := range []string{"internal/base/event/*.go", "internal/hook/claudecode/*.go", "internal/hook/transcript/*.go",
		"test/sessions/base.go", "test/sessions/labelled.go", "test/sessions/repository.go"} {
		names, _ := fs.Glob(plugin, pattern) // the patterns are valid
		if len(names) == 0 {
			return "", fmt.Errorf("%s has no %s, on which the cache depends", r.plugin, pattern)
		}
		for _, name := range names {
			code, err := fs.ReadFile(plugin, name)
			if err != nil {
				return "", err
			}
			hash.Write(code)
		}
	}
	return filepath.Join(r.cache, fmt.Sprintf("labelled-%x", hash.Sum(nil)[:12])), nil
}

func (r *replay) extractLabelled() (events []labelledEvent, err error) {
	sessions, err := r.repository.recordings()
	if err != nil {
		return nil, err
	}
	labels := slices.Collect(maps.Values(r.labels))
	missing := maps.Clone(r.labels)
	for _, session := range sessions {
		if !slices.ContainsFunc(labels, func(l label) bool { return l.session == shortID(session.id) }) {
			continue
		}
		entries, _, err := r.repository.read(session, r.checkout.dir)
		if err != nil {
			return nil, err
		}
		if len(entries) == 0 {
			continue
		}
		base, err := r.repository.findBase(session, entries[0].Time, r.checkout.filesAtStart(entries), r.cache)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if missing[idOf(entry)].session == shortID(session.id) && (entry.Kind == event.AfterCall || entry.Kind == event.TurnEnd) {
				events = append(events, labelledEvent{Entry: entry, Base: base, Root: r.checkout.dir})
				delete(missing, idOf(entry))
			}
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("the transcripts have no event for the labels %v", slices.Sorted(maps.Keys(missing)))
	}
	// Neighbours in time have similar trees, which makes checking them out quick.
	slices.SortStableFunc(events, func(a, b labelledEvent) int { return a.Entry.Time.Compare(b.Entry.Time) })
	return events, nil
}
