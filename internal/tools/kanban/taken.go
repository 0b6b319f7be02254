package kanban

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
)

// gitTimeout bounds the board's own calls of git, all of which it can do without.
const gitTimeout = 3 * time.Second

// archivedColumn stands for the column of a card that another worktree has archived.
const archivedColumn = "archived"

// A Taker is another worktree that has begun or finished a card, on a branch that is not merged here.
type Taker struct {
	Worktree string `json:"worktree"`
	Column   string `json:"column"`
}

func (t *Taker) String() string {
	return "taken in worktree " + words.Line(filepath.Base(t.Worktree), 60) + " (" + words.Line(t.Column, 60) + ")"
}

// TakenBy returns the other worktree that has taken an unfinished card, or nil.
func (b *Board) TakenBy(card *Card) *Taker {
	if b.takers == nil {
		return nil
	}
	return b.takers()[card.ID]
}

// Holds says what stands in the way of starting a card: its blockers, and another worktree.
func (b *Board) Holds(card *Card) (holds []string) {
	if blockers := b.Blockers(card); len(blockers) > 0 {
		holds = append(holds, "blocked by "+words.Line(words.Some(blockers, 5, ", "), 200))
	}
	if taker := b.TakenBy(card); taker != nil {
		holds = append(holds, taker.String())
	}
	return holds
}

// A sibling is the same board in another worktree.
type sibling struct {
	Store
	tree worktree.Tree
}

func (s Store) siblings() (siblings []sibling) {
	relative, _ := project.Within(s.project.Tree.Root, s.Dir)
	for _, tree := range s.project.OtherWorktrees() {
		if other := At(s.project, filepath.Join(tree.Root, filepath.FromSlash(relative))); other.Exists() {
			siblings = append(siblings, sibling{other, tree})
		}
	}
	return siblings
}

// boardOf returns a file's board, which looks at the other worktrees when it is first asked about them.
func (s Store) boardOf(f *file) *Board {
	b := f.board()
	b.takers = sync.OnceValue(func() map[string]*Taker {
		ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
		defer cancel()
		takers := map[string]*Taker{}
		for _, other := range s.siblings() {
			if raw, _ := textfile.ReadRaw(other.path(boardFile), maxFile); !bytes.Equal(raw, f.raw) {
				other.addTaken(ctx, takers, b)
			}
		}
		return takers
	})
	return b
}

// addTaken adds the unfinished cards of here that the sibling has moved on. A
// card that only stayed where it was when the two branches parted is not taken.
func (o sibling) addTaken(ctx context.Context, takers map[string]*Taker, here *Board) {
	f, err := o.open(boardFile, parseBoard)
	if err != nil {
		return // it is reported to whoever works there
	}
	there := f.board()
	parted := sync.OnceValue(func() *Board { return o.atMergeBase(ctx) })
	isArchived := o.isArchived()
	for _, card := range here.Cards {
		theirs := there.byID[card.ID]
		switch {
		case here.Done(card) || takers[card.ID] != nil:
		case theirs == nil:
			if isArchived(card.ID) && parted().byID[card.ID] != nil {
				takers[card.ID] = &Taker{o.tree.Root, archivedColumn}
			}
		case there.waiting(theirs) || (theirs.standsLike(card) && theirs.UpdatedAt == card.UpdatedAt):
		case !theirs.standsLike(parted().byID[card.ID]):
			takers[card.ID] = &Taker{o.tree.Root, theirs.Column}
		}
	}
}

func (c *Card) standsLike(other *Card) bool {
	return other != nil && c.Column == other.Column && c.TakenAt == other.TakenAt
}

// atMergeBase returns the board of the last commit that both worktrees have. It is empty if there is none.
func (o sibling) atMergeBase(ctx context.Context) *Board {
	head, _ := textfile.Read(filepath.Join(o.tree.GitDir, "HEAD"), 4096)
	theirs := strings.TrimSpace(strings.TrimPrefix(string(head), "ref:"))
	root := o.project.Tree.Root
	if commit, err := worktree.Git(ctx, root, "merge-base", "--", "HEAD", theirs).Output(); err == nil {
		path, _ := project.Within(o.tree.Root, o.path(boardFile))
		raw, _ := worktree.Git(ctx, root, "cat-file", "blob", strings.TrimSpace(string(commit))+":"+path).Output()
		if d, err := parseBoard(textfile.Decode(raw)); err == nil {
			return d.board()
		}
	}
	return newBoard(nil, nil)
}
