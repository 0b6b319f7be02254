package kanban

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/words"
)

const (
	maxTextLength = 1000
	maxItems      = 200
)

// Fields are the values to set on a card. A nil or "" field is left unchanged; an empty list clears it.
type Fields struct {
	Title, Column, Priority string
	Tags, DependsOn         []string
	Detail                  string
}

// A Result is a card after a change, with the board around it.
type Result struct {
	Board *Board
	Card  *Card

	// Freed holds the cards that the change has made ready.
	Freed []*Card

	// Note says what was removed, and how to get it back.
	Note string
}

// Text says where the card now is, and what follows from that.
func (r Result) Text() string {
	text := fmt.Sprintf("%s (%s)", r.Card.Label(), words.Line(r.Card.Column, 60))
	for _, hold := range r.Board.Holds(r.Card) {
		text += ", " + hold
	}
	if len(r.Freed) > 0 {
		text += "\nNow ready: " + labels(r.Freed, 5)
	}
	if r.Note != "" {
		text += "\n" + r.Note
	}
	return text
}

// Add puts a new card in the first column, or the one named. It starts a board if there is none.
func (s Store) Add(fields Fields) (Result, error) {
	if strings.TrimSpace(fields.Title) == "" {
		return Result{}, errors.New("a card needs a title")
	}
	card := &Card{Priority: defaultPriority, Tags: []string{}, DependsOn: []string{}}
	board, err := s.edit(func() (*file, error) { return s.openOrStart(nil) }, func(f *file) error {
		b := f.board()
		card.ID = freshID(b.Cards)
		card.Column = b.Columns[0]
		card.CreatedAt = now()
		card.UpdatedAt = card.CreatedAt
		if err := s.fill(b, card, fields); err != nil {
			return err
		}
		if err := s.add(f, card, newExcerpt(card)); err != nil {
			return err
		}
		return s.writeDetail(card, fields.Detail)
	})
	return Result{Board: board, Card: card}, err
}

func freshID(cards []*Card) string {
	for {
		// An id that starts with a letter never reads as a number.
		id := fmt.Sprintf("%x", 0xa0000000+rand.Uint32N(0x60000000))
		if !slices.ContainsFunc(cards, func(card *Card) bool { return card.ID == id }) {
			return id
		}
	}
}

// Update changes a card, which includes moving it. A blocked card can still be moved.
func (s Store) Update(id string, fields Fields) (Result, error) {
	var note string
	result, err := s.editCard(id, func(f *file, card *Card) (_ *Card, err error) {
		after := *card
		if err := s.fill(f.board(), &after, fields); err != nil {
			return nil, err
		}
		if note, err = s.keepDetail(&after, fields.Detail); err != nil {
			return nil, fmt.Errorf("%s is not changed, because no copy of its detail can be kept: %w", card.Label(), err)
		}
		changed, err := f.change(card, func(c *Card) { *c = after })
		if err != nil {
			return nil, err
		}
		return changed, s.writeDetail(changed, fields.Detail)
	})
	result.Note = note
	return result, err
}

// Begin moves a card to the column where work begins, unless it is in progress already.
func (s Store) Begin(id string) (Result, error) {
	return s.editCard(id, func(f *file, card *Card) (*Card, error) {
		b := f.board()
		return f.change(card, func(c *Card) {
			if !b.waiting(c) && !b.Done(c) {
				return
			}
			if c.Column = b.Columns[b.workColumn()]; b.Done(c) {
				c.Column, c.TakenAt = b.Columns[0], now()
			}
		})
	})
}

// An Outcome is how the work on a card ended.
type Outcome int

// The outcomes, and where each leaves the card.
const (
	Unproven  Outcome = iota // where it is
	Proven                   // in the review column, if there is one, else done
	Confirmed                // done
)

// Conclude adds a note to a card's detail, and moves the card by the outcome.
func (s Store) Conclude(id, note string, outcome Outcome) (Result, error) {
	return s.editCard(id, func(f *file, card *Card) (*Card, error) {
		detailFile := card.DetailFile
		// Adding to a shared file loses nothing.
		if _, ok := s.detailPath(detailFile); !ok {
			var err error
			if detailFile, err = s.detailFileFor(card, f.board()); err != nil {
				return nil, err
			}
		}
		changed, err := f.change(card, func(c *Card) {
			c.DetailFile = detailFile
			switch outcome {
			case Proven:
				c.Column, c.TakenAt = f.board().provenColumn(c), ""
			case Confirmed:
				c.Column, c.TakenAt = f.board().DoneColumn(), ""
			}
		})
		if err != nil {
			return nil, err
		}
		return changed, s.appendDetail(changed, note)
	})
}

func (s Store) editCard(id string, change func(*file, *Card) (*Card, error)) (result Result, err error) {
	blocked := map[string]bool{}
	result.Board, err = s.edit(s.openBoard, func(f *file) error {
		b := f.board()
		card, err := b.Find(id)
		if err != nil {
			return err
		}
		for _, other := range b.Cards {
			blocked[other.ID] = slices.Contains(b.Blockers(other), card.ID)
		}
		result.Card, err = change(f, card)
		return err
	})
	if err == nil {
		result.Freed = slices.DeleteFunc(result.Board.Ready(), func(card *Card) bool { return !blocked[card.ID] })
	}
	return result, err
}

// fill checks fields and copies them to a card.
func (s Store) fill(b *Board, card *Card, fields Fields) (err error) {
	title, err := s.clean("title", fields.Title)
	if err != nil {
		return err
	}
	card.Title = cmp.Or(title, card.Title)
	if fields.Column != "" {
		card.TakenAt = ""
		if card.Column, err = b.Column(fields.Column); err != nil {
			return err
		}
	}
	if priority := strings.ToLower(fields.Priority); slices.Contains(Priorities(), priority) {
		card.Priority = priority
	} else if priority != "" {
		return fmt.Errorf("the priority must be one of %s, not %q", strings.Join(Priorities(), ", "), fields.Priority)
	}
	if fields.Tags != nil {
		if card.Tags, err = s.cleanList("tag", fields.Tags); err != nil {
			return err
		}
	}
	if fields.DependsOn != nil {
		if card.DependsOn, err = s.dependencies(b, card, fields.DependsOn); err != nil {
			return err
		}
	}
	if len(fields.Detail) > maxDetail {
		return fmt.Errorf("the detail has %d bytes; the limit is %d", len(fields.Detail), maxDetail)
	}
	if fields.Detail != "" {
		card.DetailFile, err = s.detailFileFor(card, b)
	}
	return err
}

// clean makes text one line without secrets, as the file is meant to be committed.
func (s Store) clean(what, text string) (string, error) {
	if length := utf8.RuneCountInString(text); length > maxTextLength {
		return "", fmt.Errorf("a %s has %d characters; the limit is %d", what, length, maxTextLength)
	}
	return words.Line(s.project.Redact(strings.ToValidUTF8(text, "\ufffd")), 2*maxTextLength), nil
}

// cleanList also takes a list given as one text with commas.
func (s Store) cleanList(what string, items []string) (cleaned []string, err error) {
	if len(items) == 1 {
		items = strings.Split(items[0], ",")
	}
	if len(items) > maxItems {
		return nil, fmt.Errorf("%s are more than the limit of %d", words.Count(len(items), what), maxItems)
	}
	cleaned = make([]string, len(items))
	for i, item := range items {
		if cleaned[i], err = s.clean(what, item); err != nil {
			return nil, err
		}
	}
	return unique(cleaned), nil
}
