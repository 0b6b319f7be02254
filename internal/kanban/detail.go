package kanban

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chainguard/internal/project"
	"chainguard/internal/redact"
	"chainguard/internal/textfile"
	"chainguard/internal/words"
)

const largestDetail = 1 << 20

// detailPath resolves a card's detail_file. Anyone who can commit can write
// that key, so it counts only if it stays inside the folder of cards.
func (s Store) detailPath(detailFile string) (path string, ok bool) {
	path = project.Resolve(s.path(filepath.FromSlash(strings.ReplaceAll(detailFile, `\`, "/"))))
	relative, inside := project.Within(filepath.Join(project.Resolve(s.path("")), cardsFolder), path)
	return path, inside && relative != "."
}

// detailFileFor returns the detail_file to write to.
func (s Store) detailFileFor(card *Card) (string, error) {
	for _, name := range []string{card.DetailFile, cardsFolder + "/" + card.ID + ".md"} {
		if _, ok := s.detailPath(name); ok {
			return name, nil
		}
	}
	return "", fmt.Errorf("the detail of card %q would lie outside %s", card.ID, s.name(cardsFolder))
}

func heading(card *Card) string { return "# " + words.Line(card.Title, 2*longestText) + "\n\n" }

// writeDetail replaces the detail. Without text it does nothing.
func (s Store) writeDetail(card *Card, text string) error {
	if text == "" {
		return nil
	}
	path, _ := s.detailPath(card.DetailFile)
	return s.write(path, []byte(heading(card)+redact.Text(text)))
}

func (s Store) appendDetail(card *Card, note string) error {
	path, _ := s.detailPath(card.DetailFile)
	raw, err := textfile.ReadRaw(path, largestFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !utf8.Valid(raw) {
		raw = textfile.Decode(raw)
	}
	text := strings.TrimRight(cmp.Or(string(raw), heading(card)), "\r\n")
	return s.write(path, []byte(text+strings.ReplaceAll("\n\n"+redact.Text(note)+"\n", "\n", lineBreak(raw))))
}

// removeDetail spares a file that another card has too.
func (s Store) removeDetail(card *Card, b *Board) error {
	path, ok := s.detailPath(card.DetailFile)
	archived, err := s.Archived(b)
	shared := err != nil || slices.ContainsFunc(slices.Concat(b.Cards, archived), func(other *Card) bool { return other.DetailFile == card.DetailFile })
	if !ok || shared {
		return nil
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the card is deleted, but not its detail: %w", err)
	}
	return nil
}

// A Description is all about one card.
type Description struct {
	*Card
	BlockedBy []string `json:"blocked_by"`
	NeededBy  []string `json:"needed_by"`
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
	d := &Description{Card: card, BlockedBy: append([]string{}, b.Blockers(card)...), NeededBy: []string{}}
	for _, other := range b.Cards {
		if slices.Contains(other.DependsOn, card.ID) {
			d.NeededBy = append(d.NeededBy, other.ID)
		}
	}
	if path, ok := s.detailPath(card.DetailFile); ok {
		text, err := textfile.Read(path, largestFile)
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
	lines := []string{words.Line(d.ID+" "+d.Title, 2*longestText)}
	for _, row := range [][2]string{
		{"Column", d.Column}, {"Priority", d.Priority}, {"Tags", strings.Join(d.Tags, ", ")},
		{"Depends on", strings.Join(d.DependsOn, ", ")}, {"Blocked by", strings.Join(d.BlockedBy, ", ")}, {"Needed by", strings.Join(d.NeededBy, ", ")},
		{"Created", d.CreatedAt}, {"Updated", d.UpdatedAt}, {"Archived", d.ArchivedAt}, {"Detail", d.DetailProblem},
	} {
		if row[1] != "" {
			lines = append(lines, row[0]+": "+words.Line(row[1], longestText))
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
