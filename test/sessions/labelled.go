package main

import (
	"fmt"
	"maps"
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
	saved, err := r.cachePath("labelled", append(transcriptCode, "test/sessions/labelled.go"), slices.Sorted(maps.Keys(r.labels)))
	if err != nil {
		return nil, err
	}
	events, err := cached(saved, r.extractLabelled)
	if err != nil {
		return nil, err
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
