// Package task stores tasks: their scope, their changes, their runs and what was recorded about them.
// It holds data and queries only; package gate judges them.
package task

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// A State says whether a task is open, or how it was closed.
type State string

// The states of a task.
const (
	Open      State = "open"
	Finished  State = "finished"  // it passed the gate
	Unproven  State = "unproven"  // it was closed by force
	Committed State = "committed" // an implicit task whose changes were committed
	Ended     State = "ended"     // an implicit task whose session ended
)

// A Task is one piece of work of one session in one worktree.
type Task struct {
	ID       string
	Worktree string
	Session  string
	State    State
	Opened   time.Time
	Updated  time.Time

	// Scope is the zero value for an implicit task, which the first edit opened.
	Scope

	// Changes and Entries are filled by Load.
	Changes []Change
	Entries []Entry

	// firstPrompt is the earliest Prompt entry.
	firstPrompt string
	receipt     string
}

// A Scope is what was declared about a task.
type Scope struct {
	Description string      `json:"description"`
	Mode        string      `json:"mode,omitempty"`
	Modules     []string    `json:"modules,omitempty"`
	Criteria    []Criterion `json:"criteria,omitempty"`

	// Bound is the modules that the user set or approved. The agent may change
	// Modules within it, but needs the user's approval to go beyond it.
	Bound []string `json:"bound,omitempty"`

	// Card is the id of the kanban card that the task is tied to, and Board the folder of its board.
	Card  string `json:"card,omitempty"`
	Board string `json:"board,omitempty"`

	// Snapshot is the tree at the start, for a client without hooks.
	Snapshot string `json:"snapshot,omitempty"`
}

// Explicit reports whether a scope was set.
func (t *Task) Explicit() bool { return t != nil && t.Description != "" }

// Title returns the description, or for an implicit task the start of the prompt that led to it.
func (t *Task) Title() string {
	if t.Explicit() {
		return t.Description
	}
	return cmp.Or(t.firstPrompt, "Work without a declared scope")
}

func newID() string { return strings.ToLower(rand.Text()[:8]) }

func query(s *session.Session, condition string, args ...any) ([]*Task, error) {
	var tasks []*Task
	err := statedb.Each(s.DB, func(rows *sql.Rows) error {
		t := &Task{}
		var opened, updated int64
		var scope string
		if err := rows.Scan(&t.ID, &t.Worktree, &t.Session, &t.State, &opened, &updated, &scope, &t.receipt, &t.firstPrompt); err != nil {
			return err
		}
		t.Opened, t.Updated = time.UnixMilli(opened), time.UnixMilli(updated)
		tasks = append(tasks, t)
		if scope == "" {
			return nil
		}
		return json.Unmarshal([]byte(scope), &t.Scope)
	}, `SELECT id, worktree, session, state, opened, updated, scope, receipt,
		coalesce((SELECT value FROM entries WHERE task = id AND kind = 'prompt' ORDER BY at LIMIT 1), '') FROM tasks WHERE `+condition, args...)
	return tasks, err
}

func first(tasks []*Task, err error) (*Task, error) {
	if err != nil || len(tasks) == 0 {
		return nil, err
	}
	return tasks[0], nil
}

// AllOpen returns the session's open tasks. It has at most one per worktree.
func AllOpen(s *session.Session) ([]*Task, error) { return OpenIn(s, s.ID) }

// OpenIn returns the open tasks of the session with the given id.
func OpenIn(s *session.Session, id string) ([]*Task, error) {
	return query(s, "session = ? AND state = 'open'", id)
}

// In returns the task among tasks that belongs to a worktree, or nil.
func In(tasks []*Task, root string) *Task {
	for _, t := range tasks {
		if t.Worktree == root {
			return t
		}
	}
	return nil
}

// Current returns the loaded open task of the session in its worktree, or nil.
// If the session has no id, it returns the task that was last worked on.
func Current(s *session.Session) (*Task, error) {
	t, err := current(s)
	if t == nil {
		return nil, err
	}
	return t, t.Load(s)
}

// current is like [Current], but does not load the task.
func current(s *session.Session) (*Task, error) {
	return first(query(s, "state = 'open' AND worktree = ?1 AND ?2 IN ('', session) ORDER BY updated DESC LIMIT 1",
		s.Project.Tree.Root, s.ID))
}

// Recent returns the project's latest tasks, open or not. If the session has an id, it returns only that session's.
func Recent(s *session.Session, limit int) ([]*Task, error) {
	return query(s, "?1 IN ('', session) ORDER BY updated DESC, rowid DESC LIMIT ?2", s.ID, limit)
}

// Unfinished returns the explicit tasks that other sessions left open in this worktree.
func Unfinished(s *session.Session) ([]*Task, error) {
	return query(s, "state = 'open' AND scope != '' AND worktree = ? AND session != ? ORDER BY updated DESC", s.Project.Tree.Root, s.ID)
}

// Find returns the loaded task whose id starts with prefix.
func Find(s *session.Session, prefix string) (*Task, error) {
	tasks, err := query(s, "substr(id, 1, length(?1)) = lower(?1) LIMIT 2", prefix)
	switch {
	case err != nil:
		return nil, err
	case len(tasks) == 0:
		return nil, fmt.Errorf("this project has no task %q; `chainguard tasks` lists them", prefix)
	case len(tasks) > 1:
		return nil, fmt.Errorf("several tasks start with %q; give more of the id", prefix)
	}
	return tasks[0], tasks[0].Load(s)
}

// Load reads the task's changes and entries.
func (t *Task) Load(s *session.Session) (err error) {
	if t.Changes, err = t.changes(s, ""); err != nil {
		return err
	}
	return t.loadEntries(s)
}

// A Ref identifies a session's open task without its id. A write that uses it
// works even if a parallel hook opens the task only after the write was prepared.
type Ref struct{ Session, Worktree string }

// Ref identifies the task for as long as it is open.
func (t *Task) Ref() Ref { return Ref{t.Session, t.Worktree} }

// ofOpenTask ends a statement whose first two arguments are a Ref.
const ofOpenTask = " FROM tasks WHERE session = ?1 AND worktree = ?2 AND state = 'open' "

func (r Ref) do(statement string, args ...any) session.Op {
	return statedb.Do(statement, append([]any{statedb.Key(r.Session), statedb.Key(r.Worktree)}, args...)...)
}

// Touch opens an implicit task, or notes that the open one is being worked on.
func (r Ref) Touch() session.Op {
	return r.do(`INSERT INTO tasks(session, worktree, id, state, opened, updated) VALUES(?1, ?2, ?3, 'open', ?4, ?4)
		ON CONFLICT(session, worktree) WHERE state = 'open' DO UPDATE SET updated = ?4`, newID(), time.Now().UnixMilli())
}

// SetScope replaces the open task's scope.
func (r Ref) SetScope(scope Scope) session.Op {
	return r.do("UPDATE tasks SET scope = ?3 WHERE session = ?1 AND worktree = ?2 AND state = 'open'", encode(scope))
}

// encode is for this package's own types, which always marshal.
func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// Close ends the task with its receipt. A scope that the user set still applies for
// the rest of the turn, so that the agent cannot escape it by finishing.
func (t *Task) Close(s *session.Session, receipt *Receipt) []session.Op {
	ops := []session.Op{statedb.Do("UPDATE tasks SET state = ?, receipt = ?, updated = ? WHERE id = ?",
		string(receipt.State), encode(receipt), time.Now().UnixMilli(), t.ID)}
	if len(t.Bound) > 0 {
		ops = append(ops, note.Bound.Set(s, t.Bound))
	}
	return ops
}

// BoundAfterClose returns the modules that the user set for a task that closed in this turn.
func BoundAfterClose(s *session.Session) (bound []string) {
	note.Bound.Load(s, &bound)
	return bound
}

// StoredReceipt returns the receipt that the task was closed with, or nil.
func (t *Task) StoredReceipt() *Receipt {
	receipt := &Receipt{}
	if json.Unmarshal([]byte(t.receipt), receipt) != nil {
		return nil
	}
	return receipt
}

// EndSession closes the session's implicit tasks. Its explicit ones stay open, so that they can be resumed.
func EndSession(s *session.Session) []session.Op {
	return []session.Op{note.Ended.Set(s),
		statedb.Do("UPDATE tasks SET state = 'ended' WHERE session = ? AND state = 'open' AND scope = ''", s.ID)}
}

// ResumeSession undoes EndSession.
func ResumeSession(s *session.Session) []session.Op {
	return []session.Op{note.Ended.Clear(s),
		statedb.Do("UPDATE OR IGNORE tasks SET state = 'open' WHERE session = ? AND state = 'ended'", s.ID)}
}
