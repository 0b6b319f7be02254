package report

import (
	"fmt"
	"slices"

	"github.com/rivo/uniseg"

	"chainguard/internal/base/words"
)

const (
	nodeWidth, nodeHeight = 200, 30
	columnGap, rowGap     = 48, 12
	labelCells            = 24

	// maxNodes is where a drawing stops being easier to read than the cards' own links.
	maxNodes = 60
)

// A graph draws each card to the right of those that it depends on.
type graph struct {
	Width, Height int
	Nodes         []node
	Edges         []string

	// TooMany is the number of cards, if they are too many to draw.
	TooMany int
}

type node struct {
	Card  *card
	Label string
	X, Y  int
}

// graphOf takes the unfinished cards that depend on others, and those others.
func graphOf(cards []*card) (g graph) {
	linked := map[*card]bool{}
	for _, c := range cards {
		for _, need := range c.Needs {
			if c.State != "done" {
				linked[c], linked[need] = true, true
			}
		}
	}
	if len(linked) > maxNodes {
		return graph{TooMany: len(linked)}
	}
	l := layout{linked: linked, places: map[*card]*place{}, taken: map[place]bool{}}
	cards = slices.DeleteFunc(slices.Clone(cards), func(c *card) bool { return !linked[c] })
	for _, c := range cards {
		x, y := l.place(c).corner()
		g.Nodes = append(g.Nodes, node{c, label(c.Title), x, y})
		g.Width = max(g.Width, x+nodeWidth+1)
		g.Height = max(g.Height, y+nodeHeight+1)
	}
	for _, c := range cards {
		for _, need := range c.Needs {
			if linked[need] {
				g.Edges = append(g.Edges, curve(*l.places[need], *l.places[c]))
			}
		}
	}
	return g
}

type place struct{ column, row int }

func (p place) corner() (x, y int) {
	return 1 + p.column*(nodeWidth+columnGap), 1 + p.row*(nodeHeight+rowGap)
}

type layout struct {
	linked map[*card]bool
	places map[*card]*place
	taken  map[place]bool
}

// place puts a card after what it needs, in the first free row from that of its nearest need.
func (l layout) place(c *card) place {
	if known := l.places[c]; known != nil {
		return *known
	}
	// Noted before its needs are visited, since a board edited by hand may have a cycle.
	l.places[c] = &place{column: -1}
	var at place
	for _, need := range c.Needs {
		if !l.linked[need] {
			continue
		}
		if before := l.place(need); before.column >= at.column {
			at = place{before.column + 1, before.row}
		}
	}
	for l.taken[at] {
		at.row++
	}
	l.places[c], l.taken[at] = &at, true
	return at
}

func curve(from, to place) string {
	x1, y1 := from.corner()
	x2, y2 := to.corner()
	x1, y1, y2 = x1+nodeWidth, y1+nodeHeight/2, y2+nodeHeight/2
	bend := max(x1, x2-columnGap)
	return fmt.Sprintf("M%d %dH%dC%d %d %d %d %d %d", x1, y1, bend, bend+columnGap/2, y1, x2-columnGap/2, y2, x2, y2)
}

// label cuts a title to what fits a node, in which a wide character takes two cells.
func label(title string) string {
	title = words.Line(title, 200)
	cells := 0
	for clusters := uniseg.NewGraphemes(title); clusters.Next(); {
		if cells += clusters.Width(); cells > labelCells {
			start, _ := clusters.Positions()
			return title[:start] + "…"
		}
	}
	return title
}
