package kanban

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/words"
	"chainguard/internal/base/yamlfile"
)

const maxProblems = 5

// WarningTo returns the store with a function that is told of lines that the board is not read by as their author meant.
func (s Store) WarningTo(warn func(string)) Store {
	s.warn = warn
	return s
}

// misplacedCards returns an error if a board without the key cards has them under another. It would be read as empty.
func misplacedCards(root *yaml.Node) error {
	if yamlfile.Get(root, "cards") != nil {
		return nil
	}
	isCard := func(node *yaml.Node) bool { return yamlfile.Get(node, "title") != nil }
	for pair := range slices.Chunk(root.Content, 2) {
		if strings.EqualFold(pair[0].Value, "cards") || (pair[1].Kind == yaml.SequenceNode && slices.ContainsFunc(pair[1].Content, isCard)) {
			return errorAt(pair[0], "the cards are under %q, but the key must be cards", pair[0].Value)
		}
	}
	return nil
}

// A linter collects the problems of a board that can be read.
type linter struct {
	board    *Board
	problems []string

	// isElsewhere reports whether an id is that of an archived or deleted card.
	isElsewhere func(id string) bool
}

func (s Store) lint(f *file) {
	if s.warn == nil || f.root == nil {
		return
	}
	isArchived := s.isArchived()
	l := &linter{board: f.board(), isElsewhere: func(id string) bool { return isArchived(id) || s.wasDeleted(id) }}
	l.keys(f.root, []string{"columns", "cards"})
	for i, card := range f.cards {
		if node := f.list.Content[i]; len(l.problems) <= maxProblems {
			l.keys(node, cardKeys())
			l.values(node, card)
		}
	}
	if len(l.problems) > 0 {
		s.warn(f.name + ", " + strings.Join(l.problems[:min(len(l.problems), maxProblems)], "; "))
	}
}

func (l *linter) report(at *yaml.Node, format string, args ...any) {
	l.problems = append(l.problems, words.Line(errorAt(at, format, args...).Error(), 200))
}

// keys names an unknown key that seems to be meant as a known one which is missing. Other unknown keys are the user's own.
func (l *linter) keys(mapping *yaml.Node, known []string) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0].Value
		if slices.Contains(known, key) {
			continue
		}
		meant := synonymOf(key)
		if near := spelling.Closest(key, known); meant == "" && (len(near) > len("tags") || strings.EqualFold(near, key) || near == key+"s") {
			meant = near
		}
		if slices.Contains(known, meant) && yamlfile.Get(mapping, meant) == nil {
			l.report(pair[0], "the key %s is not read; did you mean %s?", key, meant)
		}
	}
}

func synonymOf(key string) string {
	switch strings.ToLower(key) {
	case "status", "state", "lane", "stage", "list":
		return "column"
	case "lanes", "statuses", "stages":
		return "columns"
	case "name", "summary", "task", "text":
		return "title"
	case "depends", "dependencies", "deps", "blocked_by", "needs", "requires", "after":
		return "depends_on"
	case "labels":
		return "tags"
	case "prio":
		return "priority"
	}
	return ""
}

func (l *linter) values(node *yaml.Node, card *Card) {
	for _, name := range []string{"title", "tags", "depends_on"} {
		key, value := yamlfile.Lookup(node, name)
		if key == nil || value.Kind != yaml.ScalarNode || value.Style != 0 {
			continue
		}
		// People put a space after the # of a real comment.
		if comment := cmp.Or(value.LineComment, key.LineComment); len(comment) > 1 && comment[1] != ' ' {
			l.report(key, "YAML reads %q as a comment; put the whole value of %s in quotes", comment, name)
		}
	}
	if !slices.Contains(Priorities(), strings.ToLower(card.Priority)) {
		l.report(cmp.Or(yamlfile.Get(node, "priority"), node), "the priority %q counts as %s; %s", card.Priority, defaultPriority,
			spelling.OneOf(card.Priority, Priorities()))
	}
	if l.board.byID[card.ID] != card {
		l.report(node, "another card also has the id %q", card.ID)
	}
	for _, id := range card.DependsOn {
		if l.board.byID[id] == nil && !l.board.Done(card) && !l.isElsewhere(id) {
			l.report(cmp.Or(yamlfile.Get(node, "depends_on"), node), "no card has the id %q, so it blocks nothing%s", id, l.suggestID(id))
		}
	}
}

func (l *linter) suggestID(typed string) string {
	for _, card := range l.board.Cards {
		if strings.EqualFold(card.Title, typed) || strings.HasPrefix(card.ID, strings.ToLower(typed)) {
			return fmt.Sprintf("; did you mean %s?", card.ID)
		}
	}
	return ""
}
