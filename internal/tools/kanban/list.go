package kanban

import (
	"slices"
	"strings"

	"chainguard/internal/base/yamlfile"

	"go.yaml.in/yaml/v3"
)

// newExcerpt returns the text of a new card. An excerpt is one card as a YAML
// document of its own, with "\n" line ends and none after the last line.
func newExcerpt(card *Card) string {
	var lines []string
	for _, key := range cardKeys() {
		if text, list := card.field(key); list != nil {
			lines = append(lines, key+": "+flowList(*list, false))
		} else if *text != "" {
			lines = append(lines, key+": "+quote(*text, false))
		} else if key == "detail_file" {
			lines = append(lines, key+": null")
		}
	}
	return strings.Join(lines, "\n")
}

// excerpt returns a card's own text, comments and unknown keys included, with the fields of after.
func (d *document) excerpt(index int, after *Card) (string, error) {
	s := newSource(d.text)
	node := d.list.Content[index]
	end := s.end(node)
	if !isFlow(d.list) {
		end = s.skipSpaceBack(s.itemEnd(d.list, index))
	}
	text := strings.ReplaceAll(string(d.text[s.start(node):end]), "\r\n", "\n")
	alone, err := parseYAML([]byte(strings.ReplaceAll(text, "\n"+spaces(node.Column-1), "\n") + "\n"))
	if err != nil || alone.root == nil {
		return "", errLayout
	}
	before, err := readCard(alone.root)
	if err != nil {
		return "", errLayout
	}
	// These read the same in both files if they are absent, and setCard writes a missing id by itself.
	before.ID = after.ID
	before.Title = after.Title
	before.Priority = after.Priority
	e := newEditor(alone.text)
	e.setCard(alone.root, before, after)
	changed, err := e.result()
	return strings.TrimRight(string(changed), "\n"), err
}

// listKey is nil in an archive, which is the list itself.
func (d *document) listKey() *yaml.Node {
	if d.root == d.list {
		return nil
	}
	key, _ := yamlfile.Lookup(d.root, "cards")
	return key
}

// inBrackets reports whether the cards have to be written in flow style.
func (d *document) inBrackets() bool {
	return (isFlow(d.list) && len(d.cards) > 0) || (d.root != d.list && isFlow(d.root))
}

// insertCard puts an excerpt into a gap of the list.
func (d *document) insertCard(e *editor, at gap, excerpt string) error {
	if d.inBrackets() {
		return d.insertInBrackets(e, at.index, excerpt)
	}
	depth := 0
	width := len("- ")
	if len(d.cards) > 0 {
		dash := e.dash(d.list, 0)
		depth = e.indent(dash)
		width = max(width, d.list.Content[0].Column-1-depth)
	} else if key := d.listKey(); key != nil {
		depth = key.Column - 1
	}
	d.removeEmptyList(e)
	text := ""
	margin := spaces(depth) + "-" + spaces(width-1)
	for line := range strings.SplitSeq(excerpt, "\n") {
		if line != "" {
			text += margin + line
		}
		text += "\n"
		margin = spaces(depth + width)
	}
	e.insertLines(at.offset, text)
	return nil
}

// removeEmptyList removes the "[]" or "null" of a list without cards.
func (d *document) removeEmptyList(e *editor) {
	if len(d.cards) == 0 && d.list != nil && !isEmpty(d.list) {
		from := e.start(d.list)
		if e.at(from-1) == ' ' {
			from--
		}
		e.replace(from, e.end(d.list), "")
	}
}

func (d *document) insertInBrackets(e *editor, index int, excerpt string) error {
	alone, err := parseYAML([]byte(excerpt))
	if err != nil {
		return errLayout
	}
	text := inline(alone.root)
	if len(d.cards) == 0 {
		e.set(d.root, "cards", "["+text+"]")
		return nil
	}
	neighbour := d.list.Content[min(index, len(d.cards)-1)]
	start := e.start(neighbour)
	separator := ", "
	if e.skipSpaceBack(start) < e.lineStart(start) {
		separator = ",\n" + spaces(e.indent(start))
	}
	if index < len(d.cards) {
		e.replace(start, start, text+separator)
	} else {
		e.replace(e.end(neighbour), e.end(neighbour), separator+text)
	}
	return nil
}

// inline writes a node on one line, in a form that keeps a JSON file JSON.
func inline(node *yaml.Node) string {
	var parts []string
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			parts[len(parts)-1] += ": " + inline(child)
		} else {
			parts = append(parts, inline(child))
		}
	}
	switch {
	case node.Kind == yaml.MappingNode:
		return "{" + strings.Join(parts, ", ") + "}"
	case node.Kind == yaml.SequenceNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case slices.Contains([]string{"!!null", "!!bool", "!!int", "!!float"}, node.Tag):
		return node.Value
	}
	return quote(node.Value, true)
}

// add inserts a card, whose text is excerpt.
func (s Store) add(f *file, card *Card, excerpt string) error {
	e := newEditor(f.text)
	at := s.branchGap(f.name, f.gaps(e.source))
	if err := f.insertCard(e, at, excerpt); err != nil {
		return err
	}
	return f.apply(e, f.columns, slices.Insert(slices.Clone(f.cards), at.index, card))
}

// remove takes a card out. Comments above it stay, as they may be about the cards that follow.
func (f *file) remove(index int) error {
	e := newEditor(f.text)
	if key := f.listKey(); key != nil && len(f.cards) == 1 && !isFlow(f.list) {
		e.replace(e.afterColon(key), e.afterColon(key), " []")
	}
	// An id that was derived by counting cards of the same title would change with one fewer.
	for i, card := range f.cards {
		if node := f.list.Content[i]; i != index && !hasID(node) && card.ID != derivedID(card.Title, 1) {
			e.setCard(node, card, card)
		}
	}
	e.removeItem(f.list, index)
	return f.apply(e, f.columns, slices.Delete(slices.Clone(f.cards), index, index+1))
}

// change alters one card and sets its updated_at, unless nothing differs. It returns the card as it now is.
func (f *file) change(card *Card, alter func(*Card)) (*Card, error) {
	after := *card
	alter(&after)
	if after.equal(card) {
		return card, nil
	}
	after.UpdatedAt = now()
	index := slices.Index(f.cards, card)
	cards := slices.Clone(f.cards)
	e := newEditor(f.text)
	cards[index] = &after
	e.setCard(f.list.Content[index], card, &after)
	return &after, f.apply(e, f.columns, cards)
}
