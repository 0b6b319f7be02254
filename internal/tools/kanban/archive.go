package kanban

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"

	"chainguard/internal/base/textfile"
)

// History is Archived for a caller that has not read the board, which need not exist.
func (s Store) History() ([]*Card, error) {
	f, err := s.open(boardFile, parseBoard)
	if err != nil {
		return nil, err
	}
	return s.Archived(f.board())
}

// isArchived returns a test of ids, which parses the archive only when one occurs in its text.
func (s Store) isArchived() func(id string) bool {
	text := sync.OnceValue(func() []byte {
		text, _ := textfile.Read(s.path(archiveFile), maxFile) // there may be none
		return text
	})
	archive := sync.OnceValues(func() (*document, error) { return parseArchive(text()) })
	return func(id string) bool {
		if !bytes.Contains(text(), []byte(id)) {
			return false
		}
		d, err := archive()
		return err == nil && slices.ContainsFunc(d.cards, func(card *Card) bool { return card.ID == id })
	}
}

// Archive moves a card from the board to the archive.
func (s Store) Archive(id string) (Result, error) {
	return s.editCard(id, func(board *file, card *Card) (*Card, error) {
		archive, err := s.open(archiveFile, parseArchive)
		if err != nil {
			return nil, err
		}
		if err := archive.freeID(card); err != nil {
			return nil, err
		}
		after := *card
		after.ArchivedAt = now()
		return &after, s.transfer(board, archive, card, &after)
	})
}

// freeID frees a card's id in the archive. A copy of the card that a killed process left there is
// removed. A different, earlier card with the same id gets a new one.
func (f *file) freeID(card *Card) error {
	index := slices.IndexFunc(f.cards, func(other *Card) bool { return other.ID == card.ID })
	if index < 0 {
		return nil
	}
	if f.cards[index].isCopyOf(card) {
		return f.remove(index)
	}
	_, err := f.change(f.cards[index], func(c *Card) { c.ID = freshID(f.cards) })
	return err
}

// isCopyOf reports whether an archived card is the one on the board, as after a kill between the two writes.
func (c *Card) isCopyOf(card *Card) bool {
	earlier := *c
	earlier.ArchivedAt = card.ArchivedAt
	return c.ID == card.ID && (earlier.equal(card) || (card.CreatedAt != "" && c.CreatedAt == card.CreatedAt))
}

// Restore brings an archived card back to its column, or to the first if that is gone. It also takes the whole id of a deleted card.
func (s Store) Restore(id string) (result Result, err error) {
	result.Board, err = s.edit(func() (*file, error) { return s.openOrStart(nil) }, func(board *file) error {
		archive, err := s.open(archiveFile, parseArchive)
		if err != nil {
			return err
		}
		card, err := find(archive.cards, id, "in the archive")
		if (err != nil || card.ID != id) && s.wasDeleted(id) {
			result.Card, err = s.undelete(board, id)
			return err
		}
		if err != nil {
			return err
		}
		b := board.board()
		if b.byID[card.ID] != nil {
			return fmt.Errorf("%s is on the board already", card.Label())
		}
		for _, dependency := range card.DependsOn {
			if err := b.refuseCycle(card.ID, dependency); err != nil && dependency != card.ID {
				return err
			}
		}
		after := *card
		after.ArchivedAt = ""
		after.UpdatedAt = now()
		result.Card = &after
		after.Column = cmp.Or(columnNamed(b.Columns, after.Column), b.Columns[0])
		return s.transfer(archive, board, card, &after)
	})
	return result, err
}

// transfer moves a card's own lines to the other file. That one is written
// first, so a kill leaves the card in both and never in neither.
func (s Store) transfer(from, to *file, card, after *Card) error {
	index := slices.Index(from.cards, card)
	excerpt, err := from.excerpt(index, after)
	if err != nil {
		return fmt.Errorf("%s: %w", from.name, err)
	}
	if err := s.add(to, after, excerpt); err != nil {
		return err
	}
	if err := from.remove(index); err != nil {
		return err
	}
	if err := s.save(to); err != nil {
		return err
	}
	return s.save(from)
}
