// Package kanban keeps a board of cards in .claude/kanban.yaml, a file that
// people also edit by hand and merge in git. A change rewrites only its own lines.
package kanban

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/words"
)

// A Card is one piece of work. Times are text, as the file has them.
type Card struct {
	ID         string   `json:"id"`
	Title      string   `json:"title"`
	Column     string   `json:"column"`
	Priority   string   `json:"priority"`
	Tags       []string `json:"tags"`
	DependsOn  []string `json:"depends_on"`
	DetailFile string   `json:"detail_file,omitempty"`
	CreatedAt  string   `json:"created_at,omitempty"`
	UpdatedAt  string   `json:"updated_at,omitempty"`
	ArchivedAt string   `json:"archived_at,omitempty"`

	// TakenAt is when a task began the card, on a board that has no column for work in progress.
	TakenAt string `json:"taken_at,omitempty"`

	// unknown summarises the keys that users added, to verify that an edit keeps them.
	unknown string
}

// A Board is the columns, left to right, and the cards in the order of the file.
type Board struct {
	Columns []string
	Cards   []*Card

	byID map[string]*Card

	// takers is nil for a board that is seen apart from the other worktrees.
	takers func() map[string]*Taker
}

func newBoard(columns []string, cards []*Card) *Board {
	b := &Board{Columns: columns, Cards: cards, byID: make(map[string]*Card, len(cards))}
	for _, card := range cards {
		b.byID[card.ID] = card
	}
	return b
}

// Priorities are the known ones, lowest first.
func Priorities() []string { return []string{"low", "medium", "high", "critical"} }

const defaultPriority = "medium"

func (c *Card) urgency() int {
	if rank := slices.Index(Priorities(), strings.ToLower(c.Priority)); rank >= 0 {
		return rank
	}
	return slices.Index(Priorities(), defaultPriority)
}

// Label names the card on one short line.
func (c *Card) Label() string { return words.Line(c.ID, 40) + " " + words.Line(c.Title, 80) }

// ArchivedOn is the day of ArchivedAt.
func (c *Card) ArchivedOn() string {
	day, _, _ := strings.Cut(c.ArchivedAt, "T")
	return words.Line(day, 40)
}

// byUrgency puts the highest priority first, and then the oldest.
func byUrgency(a, b *Card) int {
	return cmp.Or(b.urgency()-a.urgency(), strings.Compare(a.CreatedAt, b.CreatedAt))
}

// DoneColumn is the last column.
func (b *Board) DoneColumn() string { return b.Columns[len(b.Columns)-1] }

// workColumn is the index of the column where work begins: the one named so, or the second.
func (b *Board) workColumn() int {
	named := slices.IndexFunc(b.Columns[:len(b.Columns)-1], func(column string) bool {
		return slices.Contains([]string{"in_progress", "doing", "wip", "in_arbeit"}, normalColumn(column))
	})
	if named >= 0 {
		return named
	}
	return min(1, len(b.Columns)-1)
}

// provenColumn is where a card goes when its task is proven: to review if the board has such a column, else to done. It never goes back.
func (b *Board) provenColumn(card *Card) string {
	for index := b.workColumn(); index < len(b.Columns); index++ {
		if slices.ContainsFunc(strings.Split(normalColumn(b.Columns[index]), "_"), meansReview) {
			return b.Columns[max(index, slices.Index(b.Columns, card.Column))]
		}
	}
	return b.DoneColumn()
}

func meansReview(word string) bool {
	return word == "review" || word == "reviewing" || word == "prüfung"
}

// normalColumn makes "In Progress" and in_progress equal, also when typed in full-width letters.
func normalColumn(column string) string {
	return strings.Map(func(r rune) rune {
		if r >= '！' && r <= '～' {
			r -= '！' - '!'
		}
		if r == '-' || unicode.IsSpace(r) {
			return '_'
		}
		return unicode.ToLower(r)
	}, strings.Trim(column, " ."))
}

// columnNamed returns the one among columns that name refers to, or "".
func columnNamed(columns []string, name string) string {
	if slices.Contains(columns, name) {
		return name
	}
	if index := slices.IndexFunc(columns, func(column string) bool { return normalColumn(column) == normalColumn(name) }); index >= 0 {
		return columns[index]
	}
	return ""
}

// Done reports whether the card is in the last column.
func (b *Board) Done(card *Card) bool { return card.Column == b.DoneColumn() }

// waiting reports whether work on the card has not begun. That includes a column that the board does not list.
func (b *Board) waiting(card *Card) bool {
	return card.TakenAt == "" && slices.Index(b.Columns, card.Column) < b.workColumn()
}

// Blockers returns the ids of the unfinished cards on the board that an unfinished card depends on.
func (b *Board) Blockers(card *Card) []string {
	var ids []string
	for _, id := range card.DependsOn {
		if other := b.byID[id]; other != nil && other != card && !b.Done(other) && !b.Done(card) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Ready returns the cards that are not begun, here or in another worktree, and not blocked, most urgent first.
func (b *Board) Ready() []*Card {
	return b.where(func(card *Card) bool { return b.waiting(card) && len(b.Holds(card)) == 0 })
}

// InProgress returns the cards that are begun and not done, most urgent first.
func (b *Board) InProgress() []*Card {
	return b.where(func(card *Card) bool { return !b.waiting(card) && !b.Done(card) })
}

// CountDone returns how many cards are done.
func (b *Board) CountDone() int {
	count := 0
	for _, card := range b.Cards {
		if b.Done(card) {
			count++
		}
	}
	return count
}

func (b *Board) where(wanted func(*Card) bool) []*Card {
	cards := slices.DeleteFunc(append([]*Card{}, b.Cards...), func(card *Card) bool { return !wanted(card) })
	slices.SortStableFunc(cards, byUrgency)
	return cards
}

// A Lane is a column with its cards, most urgent first.
type Lane struct {
	Name  string
	Cards []*Card

	// Unlisted is a column that only cards name.
	Unlisted bool
}

// Lanes returns every card once: the board's columns, and after them the unlisted ones.
func (b *Board) Lanes() []Lane {
	var lanes []Lane
	index := map[string]int{}
	for _, column := range b.Columns {
		index[column] = len(lanes)
		lanes = append(lanes, Lane{Name: column})
	}
	for _, card := range b.where(func(*Card) bool { return true }) {
		if _, known := index[card.Column]; !known {
			index[card.Column] = len(lanes)
			lanes = append(lanes, Lane{Name: card.Column, Unlisted: true})
		}
		lane := &lanes[index[card.Column]]
		lane.Cards = append(lane.Cards, card)
	}
	return lanes
}

// Select returns the cards of a column that have a tag, where "" means any.
// Those in progress come first, then those that wait, and the done ones last.
func (b *Board) Select(column, tag string) (cards []*Card, err error) {
	if column != "" && !slices.ContainsFunc(b.Cards, func(card *Card) bool { return card.Column == column }) {
		if column, err = b.Column(column); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Concat(b.InProgress(), b.where(b.waiting), b.where(b.Done)), func(card *Card) bool {
		tagged := slices.ContainsFunc(card.Tags, func(other string) bool { return strings.EqualFold(other, tag) })
		return (column != "" && card.Column != column) || (tag != "" && !tagged)
	}), nil
}

// Column returns the board's spelling of a column's name.
func (b *Board) Column(name string) (string, error) {
	if column := columnNamed(b.Columns, name); column != "" {
		return column, nil
	}
	return "", fmt.Errorf("the board has no column %q; %s", name, spelling.OneOf(name, b.Columns))
}

// Find returns the card with an id, or the only one whose id starts so.
func (b *Board) Find(prefix string) (*Card, error) { return find(b.Cards, prefix, "on the board") }

func find(cards []*Card, prefix, place string) (*Card, error) {
	prefix = strings.TrimSpace(prefix)
	var exact, matches []*Card
	for _, card := range cards {
		if card.ID == prefix {
			exact = append(exact, card)
		} else if prefix != "" && len(card.ID) >= len(prefix) && strings.EqualFold(card.ID[:len(prefix)], prefix) {
			matches = append(matches, card)
		}
	}
	switch {
	case len(exact) == 1:
		return exact[0], nil
	case len(exact) > 1:
		return nil, fmt.Errorf("several cards %s have the id %q: %s. Change one in the file", place, prefix, labels(exact, 5))
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return nil, fmt.Errorf("several cards start with %q: %s. Give more of the id", prefix, labels(matches, 5))
	}
	return nil, &missingError{prefix, place}
}

// A missingError is an id that no card has.
type missingError struct{ prefix, place string }

func (e *missingError) Error() string {
	return fmt.Sprintf("no card %s has an id that starts with %q", e.place, e.prefix)
}

func labels(cards []*Card, limit int) string {
	texts := make([]string, len(cards))
	for i, card := range cards[:min(limit, len(cards))] {
		texts[i] = card.Label()
	}
	return words.Some(texts, limit, "; ")
}
