package kanban

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
)

// A gap is a place for a new card. Without our merge driver, as on a hosting service, git merges
// two insertions only if a line lies between them, so each branch keeps to a gap of its own.
type gap struct {
	// name is what follows the gap: a card's id, a marker, or "" at the end.
	name string

	// index is the new card's place in the list, and offset its place in a block list's text.
	index, offset int
}

// markers are comment lines that make gaps on a board with few cards. They
// differ, because git would mistake equal ones for each other.
const markers = "# +1\n# +2\n# +3\n# +4\n"

// marker returns a line's text if it is a marker, and else "".
func (s *source) marker(lineStart int) string {
	line := string(bytes.TrimSpace(s.text[lineStart:s.lineEnd(lineStart)]))
	if strings.HasPrefix(line, "# +") && strings.Contains(markers, line+"\n") {
		return line
	}
	return ""
}

// gaps lists the gaps in order. No gap separates a card from the comment above it.
func (d *document) gaps(s *source) []gap {
	var gaps []gap
	for index := range len(d.cards) + 1 {
		next := gap{index: index}
		if index < len(d.cards) {
			next.name = d.cards[index].ID
		}
		if !d.inBrackets() {
			next.offset = d.gapStart(s, index)
			for line, end := next.offset, s.nextToken(next.offset); line < end; line = s.nextLine(line) {
				if s.marker(line) == "" {
					continue
				}
				// The first card also changes the line "cards: []", so it keeps clear of it.
				if len(d.cards) > 0 || line > d.gapStart(s, 0) {
					gaps = append(gaps, gap{s.marker(line), index, line})
				}
				next.offset = s.nextLine(line)
			}
		}
		gaps = append(gaps, next)
	}
	return gaps
}

func (d *document) gapStart(s *source, index int) int {
	switch key := d.listKey(); {
	case index > 0:
		return s.itemEnd(d.list, index-1)
	case key != nil:
		return s.nextLine(s.afterColon(key))
	case len(d.cards) > 0:
		return s.lineStart(s.dash(d.list, 0))
	}
	return len(s.text)
}

// A claim is the gap that a branch of this clone adds its cards in.
type claim struct {
	Board, Branch, Gap string
	Since              time.Time
}

const (
	maxClaims = 200

	// claimTTL makes claims expire, so that two clones that drew the same gap do not conflict for ever.
	claimTTL = 14 * 24 * time.Hour
)

// branchGap returns the gap that the branch has used before in a file, or else claims one.
func (s Store) branchGap(name string, gaps []gap) gap {
	if s.project.Tree.GitDir == "" {
		return gaps[len(gaps)-1]
	}
	// Without these two files a gap is just drawn at random.
	head, _ := textfile.Read(filepath.Join(s.project.Tree.GitDir, "HEAD"), 4096)
	path := filepath.Join(s.project.Tree.StateDir, "board-gaps.json")
	stored, _ := textfile.ReadRaw(path, 1<<20)
	var claims []claim
	_ = json.Unmarshal(stored, &claims)
	claims = slices.DeleteFunc(claims, func(c claim) bool { return time.Since(c.Since) > claimTTL })

	mine := claim{Board: name, Branch: string(head), Since: time.Now()}
	recency := map[string]int{}
	for i, c := range claims {
		if c.Board != mine.Board {
			continue
		}
		if index := slices.IndexFunc(gaps, func(g gap) bool { return c.Branch == mine.Branch && g.name == c.Gap }); index >= 0 {
			return gaps[index]
		}
		recency[c.Gap] = i + 1
	}
	rand.Shuffle(len(gaps), func(i, j int) { gaps[i], gaps[j] = gaps[j], gaps[i] })
	chosen := slices.MinFunc(gaps, func(a, b gap) int { return recency[a.name] - recency[b.name] })
	mine.Gap = chosen.name
	if stored, err := json.Marshal(append(claims[max(0, len(claims)-maxClaims):], mine)); err == nil {
		_ = textfile.Write(path, stored, 0o600)
	}
	return chosen
}
