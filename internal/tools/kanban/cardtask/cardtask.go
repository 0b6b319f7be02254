// Package cardtask links a task to a card. Starting the task moves the card, and a proven
// finish moves it to review or, on a board without that column, to done. Any other way to done needs the user's confirmation.
package cardtask

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/kanban"
)

// Choose ties a scope to the card whose id starts with prefix. It changes no file.
func Choose(s *session.Session, scope *task.Scope, prefix string) error {
	if prefix == "" {
		return nil
	}
	store := kanban.Nearest(s.Project)
	board, err := store.Read()
	if err != nil {
		return err
	}
	card, err := board.Find(prefix)
	if err != nil {
		return err
	}
	scope.Card = card.ID
	scope.Board, _ = project.Within(s.Project.Tree.Root, store.Dir)
	return nil
}

func storeOf(s *session.Session, t *task.Task) kanban.Store {
	return kanban.At(s.Project, filepath.Join(s.Project.Tree.Root, filepath.FromSlash(t.Board))).WarningTo(s.Warn)
}

// Begin moves the card of a task that was just tied to it. It returns a line to add to the answer.
func Begin(s *session.Session, t *task.Task) string {
	store := storeOf(s, t)
	// A card that another worktree has taken stays where it is. Moved here too, it would conflict even if the task is dropped.
	if board, err := store.Read(); err == nil {
		if card, err := board.Find(t.Card); err == nil && board.TakenBy(card) != nil {
			return "\nOn the board: " + kanban.Result{Board: board, Card: card}.Text() + ". Ask the user before you do the same work twice."
		}
	}
	result, err := store.Begin(t.Card)
	if err != nil {
		return fmt.Sprintf("\nCard %s was not moved: %v", t.Card, err)
	}
	return "\nOn the board: " + result.Text()
}

// Finish adds a closed task's receipt to its card, and moves the card on
// if the finish was proven. It returns lines to add to the receipt.
func Finish(s *session.Session, t *task.Task) string {
	if t.Card == "" {
		return ""
	}
	receipt := storedReceipt(s, t.ID)
	if receipt == nil {
		return fmt.Sprintf("\nCard %s was not moved, as the receipt could not be read.", t.Card)
	}
	reason := whyUnproven(receipt)
	outcome := kanban.Unproven
	if reason == "" {
		outcome = kanban.Proven
	}
	result, err := storeOf(s, t).Conclude(t.Card, receipt.Markdown(task.OneScreen()), outcome)
	switch {
	case err != nil:
		return fmt.Sprintf("\nCard %s was not moved: %v", t.Card, err)
	case result.Board.Done(result.Card):
		return "\nThe card is done, and its detail has this receipt: " + result.Text()
	case outcome == kanban.Proven:
		return "\nThe card is proven and waits for the user's review. Its detail has this receipt: " + result.Text()
	}
	return fmt.Sprintf("\nThe card is not done, because %s: %s\nIts detail has this receipt. "+
		"To have the user confirm it, call chainguard_kanban_move to %s.", reason, result.Text(), words.Line(result.Board.DoneColumn(), 60))
}

func storedReceipt(s *session.Session, id string) *task.Receipt {
	closed, err := task.Find(s, id)
	if err != nil {
		return nil
	}
	return closed.StoredReceipt()
}

// whyUnproven returns the reason why a finished task does not count as proven, or "".
func whyUnproven(receipt *task.Receipt) string {
	switch {
	case receipt == nil:
		return "the task is not finished"
	case receipt.State != task.Finished:
		return "the task was closed unproven"
	case slices.ContainsFunc(receipt.Criteria, func(c task.CriterionResult) bool { return c.Status != task.Proven }):
		return "a criterion is only claimed"
	case len(receipt.Waived) > 0:
		return "a finding was waived"
	}
	return ""
}

// MoveRequests is what the user must approve before a card moves: to done,
// if a task is tied to it. A move that will fail needs nothing.
func MoveRequests(s *session.Session, store kanban.Store, prefix, column string) []approval.Request {
	// The database is asked first, so that a hook reads no board for other cards.
	tasks, _ := task.OfCards(s, strings.TrimSpace(prefix))
	if len(tasks) == 0 {
		return nil
	}
	board, err := store.Read()
	if err != nil {
		return nil
	}
	card, err := board.Find(prefix)
	if column, _ = board.Column(column); err != nil || column != board.DoneColumn() || board.Done(card) {
		return nil
	}
	index := slices.IndexFunc(tasks, func(t *task.Task) bool { return t.Card == card.ID })
	if index < 0 {
		return nil
	}
	question := fmt.Sprintf("Confirm that card %s is done? It is tied to task %s", card.Label(), tasks[index].ID)
	if reason := whyUnproven(tasks[index].StoredReceipt()); reason != "" {
		question += ", and " + reason
	}
	return []approval.Request{{Kind: "card", Subject: card.ID, Question: question + "."}}
}

// Move moves a card, once approve has accepted whatever the user must confirm.
func Move(s *session.Session, store kanban.Store, prefix, column string, approve func(...approval.Request) error) (kanban.Result, error) {
	requests := MoveRequests(s, store, prefix, column)
	if len(requests) == 0 {
		return store.Update(prefix, kanban.Fields{Column: column})
	}
	if err := approve(requests...); err != nil {
		return kanban.Result{}, err
	}
	return store.Conclude(requests[0].Subject, "Confirmed as done by the user on "+time.Now().Format(time.DateOnly)+".", kanban.Confirmed)
}
