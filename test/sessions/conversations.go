package main

import (
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/transcript"
)

// A conversation is the prompts of one session, with the commit that it started from.
type conversation struct {
	Session, Base string
	Began         time.Time
	Prompts       []prompt
}

// A prompt is what the user wrote, with what the agent did in that turn.
type prompt struct {
	Entry transcript.Entry

	// Files were read or changed in the turn, also by its sub-agents. Edited were changed.
	Files, Edited []string
}

// conversations returns the chosen sessions, oldest first. Neighbours in time have similar trees, which makes indexing them quick.
func (r *replay) conversations() ([]conversation, error) {
	saved, err := r.cachePath("prompts", append(transcriptCode, "test/sessions/conversations.go"), r.session, r.limit)
	if err != nil {
		return nil, err
	}
	return cached(saved, r.extractConversations)
}

func (r *replay) extractConversations() (all []conversation, err error) {
	sessions, err := r.chosenSessions()
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, session := range sessions {
		entries, _, err := r.repository.read(session, r.checkout.dir)
		if err != nil {
			return nil, err
		}
		if entries = withoutRepeats(entries, seen); len(entries) == 0 {
			continue
		}
		c := conversation{Session: session.id, Began: entries[0].Time, Prompts: r.promptsIn(entries)}
		if c.Base, err = r.repository.findBase(session, c.Began, r.checkout.filesAtStart(entries), r.cache); err != nil {
			return nil, err
		}
		if c.Base != "" && len(c.Prompts) > 0 {
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b conversation) int { return a.Began.Compare(b.Began) })
	return all, nil
}

func (r *replay) promptsIn(entries []transcript.Entry) (prompts []prompt) {
	for _, entry := range entries {
		if isPrompt(entry) {
			entry.Prompt.Text = strings.ReplaceAll(entry.Prompt.Text, r.checkout.dir, recordedRoot)
			prompts = append(prompts, prompt{Entry: entry})
		}
		path, inside := r.checkout.relative(entry.Call.Path)
		if len(prompts) == 0 || !inside || entry.Kind != event.AfterCall || entry.Result.Failed {
			continue
		}
		current := &prompts[len(prompts)-1]
		current.Files = append(current.Files, path)
		if r.checkout.isEdit(entry) {
			current.Edited = append(current.Edited, path)
		}
	}
	return slices.DeleteFunc(prompts, func(p prompt) bool { return p.Entry.Prompt.Automatic })
}

// recordedRoot stands for the checkout in a cached prompt.
const recordedRoot = "/recorded/project"
