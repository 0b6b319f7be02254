package kanban

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Merge joins two versions of a board or an archive card by card, and writes the result over ours, as a merge
// driver of git does. After an error ours is unchanged, and the merge is left to git's own comparison of lines.
func Merge(base, ours, theirs string) error {
	var files [3]*file
	var versions [3]version
	for i, path := range []string{base, ours, theirs} {
		var err error
		if files[i], err = openFile(path, path, parseEither); err != nil {
			return err
		}
		if versions[i], err = versionOf(files[i].document); err != nil {
			return err
		}
	}
	merged, err := mergeVersions(versions[0], versions[1], versions[2])
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, p := range merged {
		text.WriteString(p.text)
	}
	result := files[1]
	if result.document, err = parseEither([]byte(text.String())); err != nil {
		return errLayout
	}
	// A card's lines may mean something else among other lines, as with an anchor or another indentation.
	if !slices.EqualFunc(result.cards, merged.cards(), func(card *Card, p piece) bool { return card.equal(p.card) }) {
		return errLayout
	}
	return result.writeTo(rewrite)
}

func parseEither(text []byte) (*document, error) {
	if d, err := parseYAML(text); err == nil && (d.root == nil || d.root.Kind == yaml.SequenceNode) {
		return parseArchive(text)
	}
	return parseBoard(text)
}

// A piece is the lines of one card, or lines that belong to no card.
type piece struct {
	card *Card
	text string
}

// A version is a file's text in pieces. The first is all that comes before the list of cards.
type version []piece

func versionOf(d *document) (version, error) {
	if d.inBrackets() {
		return nil, errors.New("the cards are in brackets")
	}
	if len(d.board().byID) < len(d.cards) {
		return nil, errors.New("two cards have the same id")
	}
	// The last line may no longer be the last.
	e := newEditor(d.text)
	d.removeEmptyList(e)
	if len(d.text) > 0 && e.at(len(d.text)-1) != '\n' {
		e.replace(len(d.text), len(d.text), "\n")
	}
	text, err := e.result()
	if err == nil && len(e.edits) > 0 {
		d, err = parseEither(text)
	}
	if err != nil {
		return nil, err
	}
	s := newSource(text)
	done := d.gapStart(s, 0)
	v := version{{text: string(text[:done])}}
	for i, card := range d.cards {
		start, end := s.lineStart(s.dash(d.list, i)), s.itemEnd(d.list, i)
		if start < done {
			return nil, errLayout // the card begins on the line of its key
		}
		v = append(v, piece{text: string(text[done:start])}, piece{card, string(text[start:end])})
		done = end
	}
	return append(v, piece{text: string(text[done:])}), nil
}

func (v version) cards() []piece {
	return slices.DeleteFunc(slices.Clone(v), func(p piece) bool { return p.card == nil })
}

func (v version) byID() map[string]piece {
	pieces := map[string]piece{}
	for _, p := range v.cards() {
		pieces[p.card.ID] = p
	}
	return pieces
}

// frame is the text around the cards, with the places of those that no side has added or removed.
func (v version) frame(isInAll func(id string) bool) string {
	var text strings.Builder
	for _, p := range v {
		if p.card != nil && isInAll(p.card.ID) {
			text.WriteString("\x00" + p.card.ID + "\x00")
		} else if p.card == nil && strings.TrimSpace(p.text) != "" {
			text.WriteString(p.text)
		}
	}
	return text.String()
}

// mergeVersions keeps the frame of the side that has changed it, and brings the other's cards into it.
func mergeVersions(base, lead, other version) (merged version, err error) {
	inBase, inLead, inOther := base.byID(), lead.byID(), other.byID()
	isInAll := func(id string) bool {
		return inBase[id].card != nil && inLead[id].card != nil && inOther[id].card != nil
	}
	switch before, leads, others := base.frame(isInAll), lead.frame(isInAll), other.frame(isInAll); {
	case others == before || others == leads:
	case leads == before:
		lead, other, inLead, inOther = other, lead, inOther, inLead
	default:
		return nil, errors.New("both sides changed the columns, the comments or the order of the cards")
	}

	// A card that only the other side has follows the same card as there; "" stands for the start of the list.
	following := map[string][]piece{}
	previous := ""
	for _, p := range other.cards() {
		if id := p.card.ID; inLead[id].card != nil {
			previous = id
		} else if p, err = mergeCard(inBase[id], piece{}, p); err != nil {
			return nil, err
		} else {
			following[previous] = append(following[previous], p)
		}
	}
	merged = append(version{lead[0]}, following[""]...)
	for _, p := range lead[1:] {
		if p.card == nil {
			merged = append(merged, p)
			continue
		}
		id := p.card.ID
		if p, err = mergeCard(inBase[id], p, inOther[id]); err != nil {
			return nil, err
		}
		merged = append(append(merged, p), following[id]...)
	}
	return merged, nil
}

// mergeCard returns the side that has changed a card. An empty piece is a card that is absent.
func mergeCard(base, one, other piece) (piece, error) {
	switch {
	case other.text == base.text || other.text == one.text:
		return one, nil
	case one.text == base.text:
		return other, nil
	case base.card == nil && withoutArchiveTime(one) == withoutArchiveTime(other):
		return one, nil // both archived it
	case one.card == nil:
		one = other
	}
	return piece{}, fmt.Errorf("both sides changed the card %s", one.card.Label())
}

func withoutArchiveTime(p piece) string { return strings.Replace(p.text, p.card.ArchivedAt, "", 1) }
