package task

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chainguard/internal/task/history"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// An uncommitted is the state, at the end of a turn, of an implicit task that only needs its commit.
type uncommitted struct {
	At      time.Time
	Receipt *Receipt

	// Committed is set if the commit is already there, and the task only stays open so that the user can look at it.
	Committed bool `json:",omitempty"`
}

// AwaitCommit keeps the receipt with which the task closes if the user
// commits it before their next prompt. A nil receipt cancels that.
func (t *Task) AwaitCommit(s *session.Session, receipt *Receipt) session.Op {
	if receipt == nil {
		return note.AwaitingCommit(t.ID).Clear(s)
	}
	return note.AwaitingCommit(t.ID).Set(s, uncommitted{At: time.Now(), Receipt: receipt})
}

// CloseAtNextPrompt keeps the receipt with which a committed task closes when the user sends their next prompt.
func (t *Task) CloseAtNextPrompt(s *session.Session, receipt *Receipt) session.Op {
	return note.AwaitingCommit(t.ID).Set(s, uncommitted{At: time.Now(), Receipt: receipt, Committed: true})
}

// CloseCommitted closes the implicit tasks that were committed since the last
// turn, so that the next piece of work is not held responsible for them.
func CloseCommitted(ctx context.Context, s *session.Session) error {
	tasks, err := AllOpen(s)
	var ops []session.Op
	for _, t := range tasks {
		var left uncommitted
		if t.Explicit() || !note.AwaitingCommit(t.ID).Load(s, &left) || t.Updated.After(left.At) {
			continue
		}
		if left.Committed || t.committedSince(ctx, s, left.At) {
			left.Receipt.State = Committed
			ops = append(ops, history.Add(s, history.Closed, string(Committed), left.Receipt.Line()))
			ops = append(ops, t.Close(s, left.Receipt)...)
		}
	}
	if err != nil {
		return err
	}
	return s.Write(ops...)
}

func (t *Task) committedSince(ctx context.Context, s *session.Session, since time.Time) bool {
	tree := s.Project.TreeAt(t.Worktree)
	// A commit rewrites the index, so most prompts need no git. File times are coarser than the clock.
	index, err := os.Stat(filepath.Join(tree.GitDir, "index"))
	if tree.GitDir == "" || err != nil || index.ModTime().Before(since.Add(-20*time.Millisecond)) || t.Load(s) != nil {
		return false
	}
	stashedOrDropped := slices.ContainsFunc(t.Changes, func(change Change) bool {
		now, _ := tree.Read(change.Path)
		return !change.Undone() && now == change.Origin
	})
	return !stashedOrDropped && !tree.Uncommitted(ctx, t.ChangedFiles())
}
