package kanban

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/words"
	"chainguard/internal/base/yamlfile"
)

const maxColumns = 30

// A Layout is the result of [Store.Init].
type Layout struct {
	Path    string   `json:"path"`
	Columns []string `json:"columns"`

	// Moved counts the cards whose column is gone.
	Moved int `json:"moved"`
}

// Text describes the layout.
func (l Layout) Text() string {
	text := fmt.Sprintf("The board %s has the columns %s.", l.Path, words.Line(strings.Join(l.Columns, " → "), maxTextLength))
	if l.Moved > 0 {
		text += fmt.Sprintf(" %s lost their column: done ones went to the last, others to the first.", words.Count(l.Moved, "card"))
	}
	return text
}

// Init makes a board, or gives an existing one other columns. A list wins over
// a preset, and with neither an existing board stays as it is.
func (s Store) Init(preset string, columns []string) (layout Layout, err error) {
	if columns, err = s.cleanList("column", columns); err != nil {
		return layout, err
	}
	listed := len(columns) > 0
	if !listed && preset != "" {
		if columns = presetColumns(preset); columns == nil {
			return layout, fmt.Errorf("there is no preset %q; %s", preset, spelling.OneOf(preset, Presets()))
		}
	}
	if len(columns) == 1 || len(columns) > maxColumns {
		return layout, fmt.Errorf("a board has 2 to %d columns, of which the last means done", maxColumns)
	}
	board, err := s.edit(func() (*file, error) { return s.openOrStart(columns) }, func(f *file) (err error) {
		if len(columns) > 0 && !slices.Equal(f.columns, columns) && (listed || !slices.Equal(f.columns, germanColumns(preset))) {
			layout.Moved, err = f.setColumns(columns)
		}
		return err
	})
	if err == nil {
		layout.Path = s.Name()
		layout.Columns = board.Columns
	}
	return layout, err
}

// openOrStart opens the board, and makes sure that it has the key for cards.
func (s Store) openOrStart(columns []string) (*file, error) {
	f, err := s.open(boardFile, parseBoard)
	if err != nil || f.list != nil {
		return f, err
	}
	e := newEditor(f.text)
	if f.root != nil {
		e.addKey(f.root, "cards", "[]")
		return f, f.apply(e, f.columns, nil)
	}
	if len(columns) == 0 {
		columns = f.columns
	}
	text := "columns:\n"
	for _, column := range columns {
		text += "- " + quote(column, false) + "\n"
	}
	text += "# Each git branch adds its cards at a place of its own, so that branches merge.\n" +
		"# The lines with a plus make such places while the cards are few.\n" +
		"cards: []\n" + markers
	e.insertLines(len(f.text), text)
	return f, f.apply(e, columns, nil)
}

func (f *file) setColumns(columns []string) (moved int, err error) {
	e := newEditor(f.text)
	cards := slices.Clone(f.cards)
	old := f.board()
	for i, card := range f.cards {
		after := *card
		after.Column = columnNamed(columns, card.Column)
		if after.Column == "" {
			moved++
			if old.Done(card) {
				after.Column = columns[len(columns)-1]
			}
		}
		after.Column = cmp.Or(after.Column, columns[0])
		if after.Column != card.Column {
			after.UpdatedAt = now()
			cards[i] = &after
			e.setCard(f.list.Content[i], card, &after)
		} else if _, written := yamlfile.Lookup(f.list.Content[i], "column"); written == nil && card.Column != columns[0] {
			e.addKey(f.list.Content[i], "column", quote(card.Column, isFlow(f.list.Content[i])))
		}
	}
	e.setList(f.root, "columns", columns)
	return moved, f.apply(e, columns, cards)
}
