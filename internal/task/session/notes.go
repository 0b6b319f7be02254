package session

import (
	"database/sql"
	"time"

	"chainguard/internal/base/sqlite"
)

// Note returns what this session noted under key, or "". A database that
// cannot be read has no notes.
func (s *Session) Note(key string) string { return s.NoteOf(s.ID, key) }

// SetNote notes value for this session.
func (s *Session) SetNote(key, value string) sqlite.Op { return setNote(s.ID, key, value) }

// Setting is Note for the whole project.
func (s *Session) Setting(key string) string { return s.NoteOf("", key) }

// SetSetting is SetNote for the whole project.
func (s *Session) SetSetting(key, value string) sqlite.Op { return setNote("", key, value) }

// NoteOf is Note for the session with the given id.
func (s *Session) NoteOf(owner, key string) (value string) {
	_ = s.Each(func(rows *sql.Rows) error { return rows.Scan(&value) },
		"SELECT value FROM notes WHERE session = ? AND key = ?", owner, key)
	return value
}

func setNote(owner, key, value string) sqlite.Op {
	if value == "" {
		return sqlite.Do("DELETE FROM notes WHERE session = ? AND key = ?", owner, key)
	}
	return sqlite.Do("INSERT OR REPLACE INTO notes VALUES(?, ?, ?, ?)", owner, key, value, time.Now().UnixMilli())
}

func (s *Session) notes() (map[string]string, error) {
	notes := map[string]string{}
	err := s.Each(func(rows *sql.Rows) error {
		var key, value string
		err := rows.Scan(&key, &value)
		notes[key] = value
		return err
	}, "SELECT key, value FROM notes WHERE session = ?", s.ID)
	return notes, err
}

// DueAgain reports whether the cool-down noted under key has run out, and if so restarts it.
func (s *Session) DueAgain(key string, coolDown time.Duration) bool {
	if last, err := time.Parse(time.RFC3339Nano, s.Note(key)); err == nil && time.Since(last) < coolDown {
		return false
	}
	return s.Write(s.SetNote(key, time.Now().Format(time.RFC3339Nano))) == nil
}
