package kanban

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
)

const (
	// minCachedSize is the size of a board from which its summary is cached: about 30 cards.
	minCachedSize = 8 << 10

	// maxParsedSize is the size up to which a session start parses the board: about 200 cards.
	maxParsedSize = 48 << 10

	// maxParsedSiblings is the same for the other worktrees' boards together.
	maxParsedSiblings = 10 * maxParsedSize
)

// Progress is "3 of 8 cards done".
func (b *Board) Progress() string {
	return fmt.Sprintf("%d of %s done", b.CountDone(), words.Count(len(b.Cards), "card"))
}

// summary is empty for a board with nothing left to do.
func (b *Board) summary() string {
	if b.CountDone() == len(b.Cards) {
		return ""
	}
	text := b.Progress() + "."
	if cards := b.InProgress(); len(cards) > 0 {
		text += "\nIn progress: " + labels(cards, 3)
	}
	if cards := b.where(func(card *Card) bool { return b.TakenBy(card) != nil }); len(cards) > 0 {
		text += "\nTaken in another worktree: " + labels(cards, 3)
	}
	if cards := b.Ready(); len(cards) > 0 {
		text += "\nReady: " + labels(cards, 3)
	}
	return text
}

// Summary says in a few lines what is in progress and ready, or is empty if
// nothing is. It never parses a large board: it uses the summary that was cached when the board was
// last read or written, or else says only that the board is there.
func (s Store) Summary() (string, error) {
	info, err := os.Stat(s.path(boardFile))
	if err != nil {
		return "", s.misnamed()
	}
	kept, _ := textfile.Read(s.summaryPath(), maxParsedSize)
	others, othersSize := s.siblingStamps()
	if text, current := strings.CutPrefix(string(kept), stamp(info)+others); current {
		return text, nil
	}
	if info.Size() > maxParsedSize || othersSize > maxParsedSiblings {
		return "it is large and has changed; chainguard_kanban shows what is in progress and ready.", nil
	}
	b, err := s.Read()
	if err != nil {
		return "", err
	}
	return b.summary(), nil
}

func stamp(info os.FileInfo) string { return fmt.Sprintln(info.Size(), info.ModTime().UnixNano()) }

// siblingStamps is a line that changes with any other worktree's board.
func (s Store) siblingStamps() (line string, size int64) {
	hash := sha256.New()
	for _, other := range s.siblings() {
		if info, err := os.Stat(other.path(boardFile)); err == nil {
			fmt.Fprint(hash, other.Dir, stamp(info))
			size += info.Size()
		}
	}
	return fmt.Sprintf("%x\n", hash.Sum(nil)), size
}

func (s Store) summaryPath() string {
	return filepath.Join(s.project.Tree.StateDir, "cache", "board-"+s.key())
}

// cacheSummary is given the bytes that the board was read from, which the file may no longer have.
func (s Store) cacheSummary(b *Board, raw []byte) {
	if len(raw) < minCachedSize {
		return
	}
	others, _ := s.siblingStamps()
	info, err := os.Stat(s.path(boardFile))
	if present, _ := textfile.ReadRaw(s.path(boardFile), maxFile); err == nil && bytes.Equal(present, raw) {
		_ = textfile.Write(s.summaryPath(), []byte(stamp(info)+others+b.summary()), 0o600) // it only saves time
	}
}
