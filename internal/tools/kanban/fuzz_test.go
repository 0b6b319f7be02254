package kanban

import (
	"fmt"
	"path/filepath"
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

// Whatever the layout, a merge of two additions has every card, or leaves our side as it is.
func FuzzMerge(f *testing.F) {
	for _, layout := range layouts() {
		testenv.Seed(f, layout)
	}
	testenv.Seed(f, "? cards\n: - id: a\n")
	s := storeIn(f.TempDir(), f.TempDir())
	must(s.Add(Fields{Title: "Makes the folders"}))
	f.Fuzz(func(t *testing.T, base string) {
		var want []string
		for _, side := range []string{"theirs", "ours"} {
			reset(s, base)
			if result, err := s.Add(Fields{Title: side}); err == nil {
				want = append(want, facts(result.Board.Cards)...)
			}
			testenv.Write(t, s.Dir, side, s.text(boardFile))
		}
		testenv.Write(t, s.Dir, "base", base)
		ours := s.text(boardFile)
		if err := Merge(filepath.Join(s.Dir, "base"), s.path(boardFile), filepath.Join(s.Dir, "theirs")); err != nil || len(want) == 0 {
			if err != nil && s.text(boardFile) != ours {
				t.Fatalf("%v, yet the file became %q", err, s.text(boardFile))
			}
			return
		}
		got := facts(must(s.Read()).Cards)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Compact(slices.Sorted(slices.Values(want)))) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
