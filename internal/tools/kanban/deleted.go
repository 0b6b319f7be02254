package kanban

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/worktree"
)

// keepDeleted is how long a deleted card or a replaced detail is kept.
const keepDeleted = 30 * 24 * time.Hour

// A deletedCard is the copy of a card that is kept in the state folder.
type deletedCard struct {
	Excerpt string `json:"excerpt"`
	Detail  []byte `json:"detail,omitempty"`
}

func (s Store) deletedDir() string { return filepath.Join(s.project.Tree.StateDir, "deleted-cards") }

func (s Store) deletedPath(id string) string {
	return filepath.Join(s.deletedDir(), string(worktree.VersionOf([]byte(s.Name()+"\x00"+id))))
}

func (s Store) wasDeleted(id string) bool { return textfile.Exists(s.deletedPath(id)) }

// Delete removes a card and its detail, and keeps a copy for [Store.Restore]. Cards that depend on it are no longer blocked by it.
func (s Store) Delete(id string) (Result, error) {
	what := "The card"
	result, err := s.editCard(id, func(f *file, card *Card) (*Card, error) {
		if path, ok := s.detailPath(card.DetailFile); ok && textfile.Exists(path) && !s.sharesDetail(card, f.board()) {
			what = "The card and its detail, " + words.Line(s.name(card.DetailFile), 200) + ","
		}
		if err := s.keepCopy(f, card); err != nil {
			return nil, fmt.Errorf("%s is not deleted, because no copy of it can be kept: %w", card.Label(), err)
		}
		if err := f.remove(slices.Index(f.cards, card)); err != nil {
			return nil, err
		}
		if err := s.save(f); err != nil {
			return nil, err
		}
		return card, s.removeDetail(card, f.board())
	})
	if err == nil {
		result.Note = fmt.Sprintf("%s can be brought back for %d days: chainguard board restore %s",
			what, int(keepDeleted.Hours()/24), words.ShellWord(words.Line(result.Card.ID, 100)))
	}
	return result, err
}

func (s Store) keepCopy(f *file, card *Card) error {
	excerpt, err := f.excerpt(slices.Index(f.cards, card), card)
	if err != nil {
		excerpt = newExcerpt(card) // it uses another card's anchor
	}
	kept := deletedCard{Excerpt: excerpt}
	if path, ok := s.detailPath(card.DetailFile); ok {
		if kept.Detail, err = textfile.ReadRaw(path, maxFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	encoded, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	return s.putAside(s.deletedPath(card.ID), encoded)
}

// keepDetail copies a card's detail if text is about to replace some of it, and says where the copy is.
func (s Store) keepDetail(card *Card, text string) (note string, err error) {
	path, ok := s.detailPath(card.DetailFile)
	if !ok || text == "" || !textfile.Exists(path) {
		return "", nil
	}
	earlier, err := textfile.ReadRaw(path, maxFile)
	if err != nil {
		return "", err
	}
	if strings.Contains(s.project.Redact(text), strings.TrimSpace(strings.TrimPrefix(string(earlier), heading(card)))) {
		return "", nil
	}
	kept := filepath.Join(s.deletedDir(), string(worktree.VersionOf(earlier))+".md")
	note = fmt.Sprintf("The detail that this replaced is kept for %d days in %s", int(keepDeleted.Hours()/24), kept)
	return note, s.putAside(kept, earlier)
}

// putAside writes a copy, and removes those that have expired.
func (s Store) putAside(path string, content []byte) error {
	entries, _ := os.ReadDir(s.deletedDir()) // there is none before the first
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepDeleted {
			_ = os.Remove(filepath.Join(s.deletedDir(), entry.Name()))
		}
	}
	return textfile.Write(path, content, 0o600)
}

// undelete puts the copy of a deleted card back on the board.
func (s Store) undelete(board *file, id string) (*Card, error) {
	var kept deletedCard
	encoded, err := os.ReadFile(s.deletedPath(id))
	if err = cmp.Or(err, json.Unmarshal(encoded, &kept)); err != nil {
		return nil, err
	}
	alone, err := parseYAML([]byte(kept.Excerpt + "\n"))
	if err != nil || alone.root == nil {
		return nil, errLayout
	}
	alone.columns = board.columns
	alone.list = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{alone.root}}
	if err := alone.readCards(board.columns[0]); err != nil {
		return nil, err
	}
	card := alone.cards[0]
	if board.board().byID[card.ID] != nil {
		return nil, fmt.Errorf("%s is on the board already", card.Label())
	}
	if err := s.add(board, card, kept.Excerpt); err != nil {
		return nil, err
	}
	if path, ok := s.detailPath(card.DetailFile); ok && kept.Detail != nil && !textfile.Exists(path) {
		return card, s.write(path, kept.Detail)
	}
	return card, nil
}
