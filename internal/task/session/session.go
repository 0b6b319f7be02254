// Package session ties one Claude Code session to a project's stored state.
package session

import (
	"sync"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/sqlite"
	"chainguard/internal/project"
	"chainguard/internal/task/internal/statedb"
)

// blockingTimeout is how long a tool or command waits for a database lock.
const blockingTimeout = 3 * time.Second

// A Session says who is working on which project, for the length of one hook event, tool call or command.
type Session struct {
	Project *project.Project

	// ID is Claude Code's session id, or the connection's id for a client without hooks.
	ID string

	// InHook is set in a hook, where time and memory are short.
	InHook bool

	// InAgentsShell is set for a command that an agent runs, even if its session is not known here.
	InAgentsShell bool

	// Hookless is set for a client without hooks, whose own edits and commands are not observed.
	Hookless bool

	// DB is the project's state.db. Packages task, note, history and approval have its queries.
	DB *statedb.DB

	// Calls holds the records of the project's tool calls that are in progress.
	Calls CallLog

	// Notices collects what the user should be told about broken or missing parts.
	Notices *Notices

	storeErr func() error
}

// An Op is one write to state.db, for [Session.Write]. Only the packages under internal/task can make one.
type Op = statedb.Op

// New returns a Session for a hook, which waits only briefly for a database lock.
func New(p *project.Project, id string) *Session {
	s := newSession(p, id, statedb.New(p.Tree.StateDir, sqlite.HookTimeout, p.Redactor()))
	s.InHook = true
	return s
}

// NewBlocking returns a Session that waits up to 3s for a database lock. Hooks must use [New].
func NewBlocking(p *project.Project, id string) *Session {
	return newSession(p, id, statedb.New(p.Tree.StateDir, blockingTimeout, p.Redactor()))
}

// NewReadOnly returns a Session that leaves the stored state exactly as it is.
func NewReadOnly(p *project.Project, id string) *Session {
	p.Tree.ReadOnly = true
	return newSession(p, id, statedb.NewReadOnly(p.Tree.StateDir))
}

func newSession(p *project.Project, id string, db *statedb.DB) *Session {
	s := &Session{Project: p, ID: id, DB: db, Calls: CallLog{tree: &p.Tree}, Notices: &Notices{project: p}}
	debuglog.Error("following a move", p.FollowMoves(s.followMoves)) // the next session tries again
	return s
}

// followMoves points the rows that name a worktree's root to its new one.
func (s *Session) followMoves(moves []project.Move) error {
	if !s.DB.Exists() {
		return nil
	}
	var ops []Op
	for _, move := range moves {
		from := statedb.Key(move.From)
		to := statedb.Key(move.To)
		ops = append(ops,
			statedb.Do("UPDATE OR IGNORE tasks SET worktree = ?2 WHERE worktree = ?1", from, to),
			statedb.Do("UPDATE runs SET worktree = ?2 WHERE worktree = ?1", from, to),
			// In a note's name, the root is a word between spaces or at the end.
			statedb.Do(`UPDATE OR IGNORE notes SET key =
				replace(replace(key || ' ' || char(1), ' ' || ?1 || ' ', ' ' || ?2 || ' '), ' ' || char(1), '')
				WHERE instr(key || ' ', ' ' || ?1 || ' ')`, from, to))
	}
	return s.Write(ops...)
}

// CannotStore reports whether what the agent stores now would fail or stay unseen, and tells the user why. A refusal
// that only a stored change can lift, such as a wider scope, would then be a dead end. Ask only before such a refusal.
func (s *Session) CannotStore() bool {
	if s.storeErr == nil {
		s.storeErr = sync.OnceValue(s.DB.Probe)
	}
	err := s.storeErr()
	if err != nil {
		s.Warn("scopes are not enforced while nothing can be stored: " + err.Error())
	}
	return err != nil
}

// Write is short for s.DB.Write: it applies ops in one transaction, or spools them if the database is locked.
func (s *Session) Write(ops ...Op) error { return s.DB.Write(ops...) }

// Warn is short for s.Notices.Add.
func (s *Session) Warn(notice string) { s.Notices.Add(notice) }

// Close releases the database.
func (s *Session) Close() { s.DB.Close() }
