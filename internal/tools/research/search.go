package research

import (
	"fmt"
	"slices"

	"chainguard/internal/memory"
	"chainguard/internal/task/session"
)

// index hands the memory search a source and a fact that were just stored; either
// may be nil. A fact names its sources, so a source's facts go along with it.
func (n *Notes) index(s *session.Session, source *Source, stored *Fact) error {
	var notes []memory.Note
	if source != nil {
		notes = append(notes, memory.Note{ID: "source-" + source.ID, Kind: "source",
			Text: fmt.Sprintf("Source %s (%s relevance): %s", source.ID, source.Relevance, source.label())})
	}
	for _, fact := range n.Facts {
		if fact != stored && (stored != nil || !slices.Contains(source.Facts, fact.ID)) {
			continue
		}
		text := fmt.Sprintf("Fact %s (%s): %s", fact.ID, fact.Confidence, fact.Text)
		for _, id := range fact.Sources {
			text += " [" + n.source(id).label() + "]"
		}
		notes = append(notes, memory.Note{ID: "fact-" + fact.ID, Kind: "fact", Text: text})
	}
	if err := memory.Remember(s.Project, notes...); err != nil {
		return fmt.Errorf("it is kept, but the memory search will not find it until it is given again: %w", err)
	}
	return nil
}
