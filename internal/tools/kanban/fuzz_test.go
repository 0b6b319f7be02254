package kanban

import (
	"fmt"
	"slices"
	"testing"

	"chainguard/internal/base/testenv"
)

func facts(cards []*Card) (lines []string) {
	for _, c := range cards {
		lines = append(lines, fmt.Sprintf("%q", []any{c.ID, c.Title, c.Column, c.Tags, c.DependsOn}))
	}
	return lines
}

// A change touches no other card, and a refusal not a byte.
func FuzzBoard(f *testing.F) {
	for _, layout := range layouts() {
		testenv.Seed(f, layout)
	}
	testenv.Seed(f, "base: &base {priority: low}\ncards:\n- {id: a, column: &c backlog}\n- id: b\n  <<: *base\n  column: *c\n")
	s := storeIn(f.TempDir(), f.TempDir())
	must(s.Add(Fields{Title: "Makes the folders"}))
	f.Fuzz(func(t *testing.T, text string) {
		reset(s, text)
		before, unread := s.Read()
		added, err := s.Add(Fields{Title: "New", Tags: []string{"x"}})
		if err != nil {
			if s.text(boardFile) != text {
				t.Fatalf("%v, yet the file became %q", err, s.text(boardFile))
			}
			return
		}
		if unread != nil {
			t.Fatalf("a board was changed though: %v", unread)
		}
		cards := slices.DeleteFunc(must(s.Read()).Cards, func(c *Card) bool { return c.ID == added.Card.ID })
		if !slices.Equal(facts(cards), facts(before.Cards)) {
			t.Fatalf("%s became %s", facts(before.Cards), facts(cards))
		}
		if len(cards) == 0 {
			return
		}
		saved := s.text(boardFile)
		updated, err := s.Update(cards[0].ID, Fields{Title: "No: 1", Tags: []string{"y"}})
		if (err != nil && s.text(boardFile) != saved) || (err == nil && !slices.Contains(facts(must(s.Read()).Cards), facts([]*Card{updated.Card})[0])) {
			t.Fatalf("%v, and the file is %q", err, s.text(boardFile))
		}
	})
}
