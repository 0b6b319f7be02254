// Package session ties one Claude Code session to a project's stored state.
package session

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chainguard/internal/project"
	"chainguard/internal/store"
)

// A Session is the view of one hook event, tool call or command. The database
// opens on first use, and a mere read does not create it.
type Session struct {
	*project.Project

	// ID is Claude Code's, or the connection's for a client without hooks.
	ID string

	// InHook is set where time and memory are short.
	InHook bool

	// Unwatched is set for a client without hooks: what it does by itself is not seen.
	Unwatched bool

	readOnly bool

	db      *store.DB
	openErr error
	notices []string
}

// New returns a session that waits for the database no longer than a hook may.
func New(p *project.Project, id string) *Session {
	return &Session{Project: p, ID: id, InHook: true}
}

// Patient returns a session for a tool or command, whose caller can wait.
func Patient(p *project.Project, id string) *Session {
	return &Session{Project: p, ID: id}
}

// Onlooker returns a session that leaves the stored state exactly as it is.
func Onlooker(p *project.Project, id string) *Session {
	p.KeepsNothing = true
	return &Session{Project: p, ID: id, readOnly: true}
}

func (s *Session) databasePath() string { return filepath.Join(s.StateDir, "state.db") }

// Database is the file that holds the tasks.
func (s *Session) Database() store.File {
	return store.File{Path: s.databasePath(), Migrations: migrations()}
}

func (s *Session) open() error {
	if s.db == nil && s.openErr == nil && s.readOnly {
		s.db, s.openErr = store.OpenReadOnly(s.databasePath(), migrations())
	}
	if s.db == nil && s.openErr == nil {
		patience := 3 * time.Second
		if s.InHook {
			patience = store.HookPatience
		}
		s.db, s.openErr = store.OpenWaiting(s.databasePath(), migrations(), patience)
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
func (s *Session) Write(ops ...store.Op) error {
	if len(ops) == 0 {
		return nil
	}
	if err := s.open(); err != nil {
		return err
	}
	return s.db.Write(ops...)
}

// WriteNow is Write for ops that are of no use later: past a lock it fails.
func (s *Session) WriteNow(ops ...store.Op) error {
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

// Leave is Close for a hook that is about to exit.
func (s *Session) Leave() {
	if s.db != nil {
		s.db.Leave()
	}
}

// Tell queues a notice about a broken or missing part for the person.
func (s *Session) Tell(notice string) {
	if !slices.Contains(s.notices, notice) {
		s.notices = append(s.notices, notice)
	}
}

// Notices returns all that the person should know.
func (s *Session) Notices() []string {
	notices := slices.Concat(s.Problems, s.notices)
	if s.db != nil && s.db.SetAside != "" {
		notices = append(notices, "the task database was damaged. It is kept as "+s.db.SetAside+", and tracking starts afresh")
	}
	return notices
}

// NewNotices returns the notices that this session has not shown yet.
func (s *Session) NewNotices() []string {
	return slices.DeleteFunc(s.Notices(), func(notice string) bool { return !s.FirstTime(notice) })
}

// FirstTime is true once a session for each key, even among parallel hooks. It
// needs neither the database nor a writable home, which may be what is broken.
func (s *Session) FirstTime(key string) bool {
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(s.Root+"\x00"+s.ID+"\x00"+key)))[:24]
	for _, dir := range []string{s.toldDir(), filepath.Join(os.TempDir(), fmt.Sprintf("chainguard-told-%d", os.Getuid()))} {
		_ = os.MkdirAll(dir, 0o700)
		marker, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return marker.Close() == nil
		}
		if errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return false
}

func (s *Session) toldDir() string { return filepath.Join(s.StateDir, "told") }

// Prune forgets the notes, calls and shown notices of sessions idle since cutoff.
func (s *Session) Prune(cutoff time.Time) error {
	s.Calls()
	markers, _ := os.ReadDir(s.toldDir())
	for _, marker := range markers {
		if info, err := marker.Info(); err == nil && info.ModTime().Before(cutoff) {
			_ = os.Remove(filepath.Join(s.toldDir(), marker.Name()))
		}
	}
	return s.Write(store.Do("DELETE FROM notes WHERE session != '' AND at < ?", cutoff.UnixMilli()))
}
