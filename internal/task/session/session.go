// Package session ties one Claude Code session to a project's stored state.
package session

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/project"
)

// A Session is the view of one hook event, tool call or command. The database
// opens on first use, and a mere read does not create it.
type Session struct {
	Project *project.Project

	// ID is Claude Code's, or the connection's for a client without hooks.
	ID string

	// InHook is set where time and memory are short.
	InHook bool

	// Hookless is set for a client without hooks: what it does by itself is not seen.
	Hookless bool

	readOnly bool

	db      *sqlite.DB
	openErr error
	notices []string
}

// New returns a session that waits for the database no longer than a hook may.
func New(p *project.Project, id string) *Session {
	return &Session{Project: p, ID: id, InHook: true}
}

// NewBlocking returns a session for a tool or command, whose caller can wait.
func NewBlocking(p *project.Project, id string) *Session {
	return &Session{Project: p, ID: id}
}

// NewReadOnly returns a session that leaves the stored state exactly as it is.
func NewReadOnly(p *project.Project, id string) *Session {
	p.Tree.ReadOnly = true
	return &Session{Project: p, ID: id, readOnly: true}
}

func (s *Session) databasePath() string { return filepath.Join(s.Project.Tree.StateDir, "state.db") }

// Database is the file that holds the tasks.
func (s *Session) Database() sqlite.File {
	return sqlite.File{Path: s.databasePath(), Migrations: migrations()}
}

func (s *Session) open() error {
	if s.db == nil && s.openErr == nil && s.readOnly {
		s.db, s.openErr = sqlite.OpenReadOnly(s.databasePath(), migrations())
	}
	if s.db == nil && s.openErr == nil {
		patience := 3 * time.Second
		if s.InHook {
			patience = sqlite.HookTimeout
		}
		s.db, s.openErr = sqlite.OpenWaiting(s.databasePath(), migrations(), patience)
	}
	return s.openErr
}

// HasState reports whether anything was ever stored about the project.
func (s *Session) HasState() bool {
	if s.db != nil {
		return true
	}
	_, err := os.Stat(s.databasePath())
	return !errors.Is(err, fs.ErrNotExist)
}

// Each runs a query and calls scan for every row.
func (s *Session) Each(scan func(*sql.Rows) error, query string, args ...any) error {
	if !s.HasState() {
		return nil
	}
	if err := s.open(); err != nil {
		return err
	}
	return s.db.Each(scan, query, args...)
}

// Write applies ops together, now or, past a lock, with the next writer.
func (s *Session) Write(ops ...sqlite.Op) error {
	if len(ops) == 0 {
		return nil
	}
	if err := s.open(); err != nil {
		return err
	}
	return s.db.Write(ops...)
}

// WriteNow is Write for ops that are of no use later: past a lock it fails.
func (s *Session) WriteNow(ops ...sqlite.Op) error {
	if len(ops) == 0 {
		return nil
	}
	if err := s.open(); err != nil {
		return err
	}
	return s.db.WriteNow(ops...)
}

// Close releases the database.
func (s *Session) Close() {
	if s.db != nil {
		_ = s.db.Close()
	}
}

// Abandon is Close for a hook that is about to exit.
func (s *Session) Abandon() {
	if s.db != nil {
		s.db.Abandon()
	}
}

// Behind reports whether other processes' writes may be missing from what was read.
func (s *Session) Behind() bool { return s.HasState() && s.open() == nil && s.db.Behind() }
