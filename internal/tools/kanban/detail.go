package kanban

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
)

const maxDetail = 1 << 20

// detailPath resolves a card's detail_file. Anyone who can commit can write
// that key, so it counts only if it stays inside the folder of cards.
func (s Store) detailPath(detailFile string) (path string, ok bool) {
	path = project.Resolve(s.path(filepath.FromSlash(strings.ReplaceAll(detailFile, `\`, "/"))))
	relative, inside := project.Within(filepath.Join(project.Resolve(s.path("")), cardsFolder), path)
	return path, inside && relative != "."
}

// detailFileFor returns the detail_file to write to: the card's own, or else a
// new one. A file by the card's id may be that of an earlier card with this id.
func (s Store) detailFileFor(card *Card, b *Board) (string, error) {
	if _, ok := s.detailPath(card.DetailFile); ok && !s.sharesDetail(card, b) {
		return card.DetailFile, nil
	}
	name := cardsFolder + "/" + card.ID + ".md"
	for n := 2; ; n++ {
		path, ok := s.detailPath(name)
		if !ok {
			return "", fmt.Errorf("the detail of card %q would lie outside %s", card.ID, s.name(cardsFolder))
		}
		if !textfile.Exists(path) {
			return name, nil
		}
		name = fmt.Sprintf("%s/%s-%d.md", cardsFolder, card.ID, n)
	}
}

// sharesDetail reports whether another card, archived or not, may have the same file.
func (s Store) sharesDetail(card *Card, b *Board) bool {
	archive, err := s.open(archiveFile, parseArchive)
	if err != nil {
		return true
	}
	own, _ := s.detailPath(card.DetailFile)
	same := func(other *Card) bool {
		// Comparing names first avoids resolving every path of a large board.
		if !strings.EqualFold(fileName(other.DetailFile), fileName(card.DetailFile)) {
			return false
		}
		path, _ := s.detailPath(other.DetailFile)
		return path == own
	}
	return slices.ContainsFunc(b.Cards, func(other *Card) bool { return other.ID != card.ID && same(other) }) ||
		slices.ContainsFunc(archive.cards, func(other *Card) bool { return same(other) && !other.isCopyOf(card) })
}

func fileName(detailFile string) string { return detailFile[strings.LastIndexAny(detailFile, `/\`)+1:] }

func heading(card *Card) string { return "# " + words.Line(card.Title, 2*maxTextLength) + "\n\n" }

// writeDetail replaces the detail. Without text it does nothing.
func (s Store) writeDetail(card *Card, text string) error {
	if text == "" {
		return nil
	}
	path, _ := s.detailPath(card.DetailFile)
	return s.write(path, []byte(heading(card)+s.project.Redact(text)))
}

func (s Store) appendDetail(card *Card, note string) error {
	path, _ := s.detailPath(card.DetailFile)
	raw, err := textfile.ReadRaw(path, maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, encoding, err := textfile.Unwrap(raw)
	if err == nil {
		_, err = textfile.DecodeStrict(raw) // the note is UTF-8, and must not be mixed with another encoding
	}
	if err != nil {
		return fmt.Errorf("%s is left unchanged: %w", s.name(card.DetailFile), err)
	}
	existing := strings.TrimRight(cmp.Or(string(text), heading(card)), "\r\n")
	added := strings.ReplaceAll("\n\n"+s.project.Redact(note)+"\n", "\n", textfile.LineEnd(text))
	return s.write(path, encoding.Wrap([]byte(existing+added)))
}

// removeDetail keeps a file that another card has too.
func (s Store) removeDetail(card *Card, b *Board) error {
	path, ok := s.detailPath(card.DetailFile)
	if !ok || s.sharesDetail(card, b) {
		return nil
	}
	if err := textfile.Remove(path); err != nil {
		return fmt.Errorf("the card is deleted, but not its detail: %w", err)
	}
	return nil
}

// A Description is all about one card.
type Description struct {
	*Card
	BlockedBy []string `json:"blocked_by"`
	NeededBy  []string `json:"needed_by"`
	TakenBy   *Taker   `json:"taken_by,omitempty"`
	Detail    string   `json:"detail"`

	// DetailProblem says why the detail could not be read.
	DetailProblem string `json:"detail_problem,omitempty"`
}

// Describe returns a card of the board or the archive, with its detail.
func (s Store) Describe(id string) (*Description, error) {
	b, err := s.Read()
	if err != nil {
		return nil, err
	}
	card, err := findAnywhere(b, func() ([]*Card, error) { return s.Archived(b) }, id)
	if err != nil {
		return nil, err
	}
	d := &Description{Card: card, BlockedBy: append([]string{}, b.Blockers(card)...), NeededBy: []string{}, TakenBy: b.TakenBy(card)}
	for _, other := range b.Cards {
		if slices.Contains(other.DependsOn, card.ID) {
			d.NeededBy = append(d.NeededBy, other.ID)
		}
	}
	if path, ok := s.detailPath(card.DetailFile); ok {
		text, err := textfile.ReadStrict(path, maxFile)
		if d.Detail = string(text); err != nil {
			d.DetailProblem = err.Error()
		}
	} else if card.DetailFile != "" {
		d.DetailProblem = fmt.Sprintf("%s lies outside %s, so it is not read", card.DetailFile, s.name(cardsFolder))
	}
	return d, nil
}

// Text is the description for a terminal or the model.
func (d *Description) Text() string {
	lines := []string{words.Line(d.ID+" "+d.Title, 2*maxTextLength)}
	if d.TakenBy != nil {
		lines = append(lines, "It is "+d.TakenBy.String()+".")
	}
	for _, row := range [][2]string{
		{"Column", d.Column}, {"Priority", d.Priority}, {"Tags", strings.Join(d.Tags, ", ")},
		{"Depends on", strings.Join(d.DependsOn, ", ")}, {"Blocked by", strings.Join(d.BlockedBy, ", ")},
		{"Needed by", strings.Join(d.NeededBy, ", ")},
		{"Created", d.CreatedAt}, {"Updated", d.UpdatedAt}, {"Archived", d.ArchivedAt}, {"Detail", d.DetailProblem},
	} {
		if row[1] != "" {
			lines = append(lines, row[0]+": "+words.Line(row[1], maxTextLength))
		}
	}
	detail := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, d.Detail)
	return strings.TrimSpace(strings.Join(lines, "\n") + "\n\n" + detail)
}
