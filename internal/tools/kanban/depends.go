package kanban

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"chainguard/internal/base/words"
)

// dependencies turns prefixes into ids, and refuses a new one that closes a cycle.
func (s Store) dependencies(b *Board, card *Card, prefixes []string) ([]string, error) {
	ids, err := s.cleanList("card id", prefixes)
	if err != nil {
		return nil, err
	}
	archived := sync.OnceValues(func() ([]*Card, error) { return s.Archived(b) })
	for i, prefix := range ids {
		if slices.Contains(card.DependsOn, prefix) {
			continue
		}
		other, err := findAnywhere(b, archived, prefix)
		if err != nil {
			return nil, fmt.Errorf("depends_on: %w", err)
		}
		if ids[i] = other.ID; !slices.Contains(card.DependsOn, other.ID) {
			if err := b.refuseCycle(card.ID, other.ID); err != nil {
				return nil, err
			}
		}
	}
	return unique(ids), nil
}

// findAnywhere looks on the board, and then in the archive.
func findAnywhere(b *Board, archived func() ([]*Card, error), prefix string) (*Card, error) {
	card, err := b.Find(prefix)
	if missing := (*missingError)(nil); !errors.As(err, &missing) {
		return card, err
	}
	cards, err := archived()
	if err != nil {
		return nil, err
	}
	return find(cards, prefix, "on the board or in the archive")
}

// refuseCycle returns an error that lists the cycle, if dependency leads back to id.
func (b *Board) refuseCycle(id, dependency string) error {
	reachedFrom := map[string]string{dependency: id}
	for queue := []string{dependency}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == id {
			cycle := []string{id}
			for step := reachedFrom[id]; step != id; step = reachedFrom[step] {
				cycle = append(cycle, step)
			}
			cycle = append(cycle, id)
			slices.Reverse(cycle)
			return fmt.Errorf("that would make a cycle of dependencies: %s", words.Some(cycle, 12, " → "))
		}
		if card := b.byID[queue[0]]; card != nil {
			for _, next := range card.DependsOn {
				if _, seen := reachedFrom[next]; !seen {
					reachedFrom[next] = card.ID
					queue = append(queue, next)
				}
			}
		}
	}
	return nil
}
