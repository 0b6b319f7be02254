package main

import (
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/transcript"
)

// An observer is given the events of a stretch: a part of a session during which the tree is known.
type observer interface {
	// begin is called once the checkout holds the tree. exact is set if nothing shows that it differs from the real one.
	begin(exact bool) error

	// observe gets the event that the checkout has reached, followed by the rest of the session.
	observe(entries []transcript.Entry) error
}

// A walker keeps the checkout in step with sessions.
type walker struct {
	*replay
	observer observer

	// uncommitted is set while the session has edits that a new base would lack.
	uncommitted bool

	sessions, resynchronised int
	turns, edits, commands   share // how many of the recorded ones were replayed
	exactStretches           share
	cuts                     map[string]int
	skipped                  transcript.Skipped
}

// walk shows the chosen sessions to an observer, and returns how much of them it saw.
func (r *replay) walk(o observer) (*walker, error) {
	sessions, err := r.chosenSessions()
	if err != nil {
		return nil, err
	}
	w := &walker{replay: r, observer: o, cuts: map[string]int{}}
	seen := map[string]bool{}
	for _, session := range sessions {
		entries, skipped, err := r.repository.read(session, r.checkout.dir)
		if err != nil {
			return nil, err
		}
		w.skipped.Add(skipped)
		w.uncommitted = false
		entries = withoutRepeats(entries, seen)
		for _, entry := range entries {
			if counter := w.counterFor(entry); counter != nil {
				counter.all++
			}
		}
		if len(entries) > 0 {
			w.sessions++
		}
		for len(entries) > 0 {
			if entries, err = w.walkStretch(session, entries); err != nil {
				return nil, fmt.Errorf("session %s: %w", session.id, err)
			}
		}
	}
	return w, nil
}

// withoutRepeats drops the records that a forked session repeats from its parent, and adds the others to seen.
func withoutRepeats(entries []transcript.Entry, seen map[string]bool) []transcript.Entry {
	entries = slices.DeleteFunc(entries, func(entry transcript.Entry) bool { return seen[entry.ID] })
	for _, entry := range entries {
		seen[entry.ID] = entry.ID != ""
	}
	return entries
}

// counterFor returns nil for an event that is not counted.
func (w *walker) counterFor(entry transcript.Entry) *share {
	switch {
	case entry.Kind == event.TurnEnd:
		return &w.turns
	case w.checkout.isEdit(entry):
		return &w.edits
	case entry.Kind == event.AfterCall && entry.Call.Kind == event.Shell:
		return &w.commands
	}
	return nil
}

// isEdit reports whether an event completes an edit of a file in the checkout.
func (c *checkout) isEdit(entry transcript.Entry) bool {
	_, inside := c.relative(entry.Call.Path)
	return inside && entry.Kind == event.AfterCall && entry.Call.Kind == event.FileEdit && !entry.Result.Failed
}

func isPrompt(entry transcript.Entry) bool { return entry.Kind == event.UserPrompt }

// fromNextPrompt drops the first event and the rest of its turn.
func fromNextPrompt(entries []transcript.Entry) []transcript.Entry {
	if next := slices.IndexFunc(entries[1:], isPrompt); next >= 0 {
		return entries[1+next:]
	}
	return nil
}

// walkStretch replays events until the tree is unknown, and returns those with which to start afresh.
func (w *walker) walkStretch(session recording, entries []transcript.Entry) (rest []transcript.Entry, err error) {
	problem, err := w.restore(session, entries)
	if err != nil {
		return nil, err
	}
	turnHasEdits := false
	for problem == "" && len(entries) > 0 {
		entry := entries[0]
		if problem, err = w.step(entries); err != nil {
			return nil, err
		}
		if problem == "" {
			turnHasEdits = !isPrompt(entry) && (turnHasEdits || w.checkout.isEdit(entry))
			entries = entries[1:]
		} else if !turnHasEdits && entry.Call.Kind == event.Shell {
			w.cut(entry, problem)
			return entries[1:], nil // the turn has lost nothing, so it can go on from another commit
		}
	}
	if problem == "" {
		return nil, nil
	}
	w.cut(entries[0], problem)
	return fromNextPrompt(entries), nil
}

func (w *walker) cut(entry transcript.Entry, problem string) {
	w.cuts[problem]++
	w.list("cuts", entry, problem)
}

// restore gives the checkout the tree at the start of entries, or says why that is unknown.
func (w *walker) restore(session recording, entries []transcript.Entry) (problem string, err error) {
	known := w.checkout.filesAtStart(entries)
	base, err := w.repository.findBase(session, entries[0].Time, known, w.cache)
	if err != nil || base == "" {
		return "no commit matches", err
	}
	if err := w.checkout.reset(base); err != nil {
		return "", err
	}
	differing := 0
	for path, content := range known {
		changed, err := w.checkout.put(path, content)
		if err != nil {
			return "a path cannot be written", nil
		}
		if changed {
			differing++
		}
	}
	if differing > 1 && differing*2 > len(known) {
		return "no commit matches", nil
	}
	w.exactStretches.count(differing == 0)
	return "", w.observer.begin(differing == 0 && !w.uncommitted)
}

// step brings the checkout to the first event and shows it to the observer, or says why the tree is unknown.
func (w *walker) step(entries []transcript.Entry) (problem string, err error) {
	entry := entries[0]
	switch {
	case entry.Kind == event.BeforeCall && len(entries) > 1 && w.checkout.isEdit(entries[1]):
		problem = w.applyEdit(entries[1], false)
	case w.checkout.isEdit(entry):
		problem = w.applyEdit(entry, true)
	case entry.Kind == event.AfterCall:
		problem, err = w.applyEffect(entry)
	}
	if problem != "" || err != nil {
		return problem, err
	}
	if counter := w.counterFor(entry); counter != nil {
		counter.yes++
	}
	return "", w.observer.observe(entries)
}

// applyEdit gives the edited file its content from before or after the edit.
func (w *walker) applyEdit(entry transcript.Entry, done bool) (problem string) {
	path, _ := w.checkout.relative(entry.Call.Path)
	current := w.checkout.read(path)
	content, after, ok := versionsOf(entry, current)
	if !ok {
		return "an edit does not fit its file"
	}
	if isSource(path) && redactions(&after) > redactions(current) {
		return "an edit is redacted"
	}
	if done {
		content = &after
		w.uncommitted = true
	}
	changed, err := w.checkout.put(path, content)
	if err != nil {
		return "a path cannot be written"
	}
	if changed && !done {
		w.resynchronised++
	}
	return ""
}

func redactions(content *string) int {
	if content == nil {
		return 0
	}
	return strings.Count(*content, redactionMark)
}

func (w *walker) applyEffect(entry transcript.Entry) (problem string, err error) {
	effect := w.checkout.effectOf(entry)
	for _, m := range effect.moves {
		if w.checkout.move(m) != nil {
			return "a path cannot be written", nil
		}
	}
	if effect.commits {
		w.uncommitted = false
		err = w.checkout.commitAll()
	}
	return effect.unknown, err
}

// describe adds how much was replayed to a table.
func (w *walker) describe(t *table) {
	t.add("sessions", w.sessions)
	t.add("turns replayed", w.turns)
	t.add("edits replayed", w.edits)
	t.add("commands replayed", w.commands)
	t.add("stretches whose known files all match a commit", w.exactStretches)
	t.add("files resynchronised before an edit", w.resynchronised)
	cuts := 0
	for _, count := range w.cuts {
		cuts += count
	}
	t.add("cuts", cuts)
	addEach(t, w.cuts)
	t.add("records skipped", fmt.Sprintf("%+v", w.skipped))
}
