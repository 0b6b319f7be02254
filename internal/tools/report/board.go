package report

import (
	"context"
	"fmt"
	"slices"

	"chainguard/internal/task/session"
	"chainguard/internal/tools/kanban"
)

const maxCardsInLane = 100

type board struct {
	Lanes       []lane
	Done, Total int
	Graph       graph
}

type lane struct {
	Name         string
	Cards        []*card
	Count, Spare int
}

type card struct {
	*kanban.Card

	// Title is redacted. Anchor is empty for a card that is not drawn.
	Title, Anchor string

	// State is "done", "blocked", "taken", "ready" or "begun".
	State string

	// Needs are the cards on the board that it depends on.
	Needs []*card
}

func (p *page) readBoard(_ context.Context, s *session.Session) error {
	store := kanban.Nearest(s.Project)
	if !store.Exists() {
		return nil
	}
	b, err := store.Read()
	if err == nil {
		p.Board = boardOf(b, s.Project.Redact)
	}
	return err
}

func boardOf(b *kanban.Board, redact func(string) string) *board {
	view := &board{Done: b.CountDone(), Total: len(b.Cards)}
	ready := map[*kanban.Card]bool{}
	for _, c := range b.Ready() {
		ready[c] = true
	}
	var all []*card
	byID := map[string]*card{}
	for _, l := range b.Lanes() {
		drawn := lane{Name: l.Name, Count: len(l.Cards), Spare: max(0, len(l.Cards)-maxCardsInLane)}
		for i, c := range l.Cards {
			shown := &card{Card: c, Title: redact(c.Title), State: stateOf(b, c, ready[c])}
			if i < maxCardsInLane {
				shown.Anchor = fmt.Sprint("card-", len(all))
				drawn.Cards = append(drawn.Cards, shown)
			}
			byID[c.ID] = shown
			all = append(all, shown)
		}
		view.Lanes = append(view.Lanes, drawn)
	}
	for _, c := range all {
		for _, id := range c.DependsOn {
			if other := byID[id]; other != nil && other != c && !slices.Contains(c.Needs, other) {
				c.Needs = append(c.Needs, other)
			}
		}
	}
	view.Graph = graphOf(all)
	return view
}

func stateOf(b *kanban.Board, c *kanban.Card, ready bool) string {
	switch {
	case b.Done(c):
		return "done"
	case len(b.Blockers(c)) > 0:
		return "blocked"
	case b.TakenBy(c) != nil:
		return "taken"
	case ready:
		return "ready"
	}
	return "begun"
}
