// Package fixes is the project's memory of errors: each failure, the change that
// fixed it, and what was learnt. All of it is redacted.
package fixes

import (
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/words"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

const (
	// maxRecords bounds the errors that have no lesson.
	maxRecords = 2000
	maxMessage = 300
)

// The memory has a database of its own, which a hook opens only around a failure.
func migrations() []string {
	return []string{`
CREATE TABLE errors(id INTEGER PRIMARY KEY, at INTEGER, kind TEXT, subject TEXT, message TEXT, signature TEXT,
  session TEXT, worktree TEXT, awaits TEXT, versions TEXT DEFAULT '{}', commands TEXT DEFAULT '',
  files TEXT DEFAULT '', fix TEXT DEFAULT '', lesson TEXT DEFAULT '');
CREATE INDEX by_signature ON errors(signature);
CREATE INDEX unmended ON errors(session) WHERE awaits != ''`,
	}
}

// The kinds of record, beside the names of the checks.
const (
	kindTest    = "test"
	kindCommand = "command"
	kindLesson  = "lesson"
)

// A Record is one error.
type Record struct {
	Date string `json:"date"`
	Kind string `json:"kind"`

	// Subject is the file, test or command that failed.
	Subject string `json:"subject"`
	Message string `json:"error"`
	Fix     string `json:"fix"`
	Lesson  string `json:"lesson"`

	id        int64
	signature string
	files     string // those that failed or fixed it, one per line

	// awaits names what must pass for the error to count as fixed. Until then,
	// versions has the task's files as they were, and commands what has run since.
	awaits   string
	versions map[string]worktree.Version
	commands string
}

// A memory is the open database.
type memory struct {
	*sqlite.DB
	session *session.Session
}

func databasePath(s *session.Session) string {
	return filepath.Join(s.Project.Tree.StateDir, "errors.db")
}

// Database is the file that holds the error memory.
func Database(s *session.Session) sqlite.File {
	return sqlite.File{Path: databasePath(s), Migrations: migrations()}
}

func exists(s *session.Session) bool {
	_, err := os.Stat(databasePath(s))
	return !errors.Is(err, fs.ErrNotExist)
}

func open(s *session.Session) (memory, error) {
	db, err := sqlite.Open(databasePath(s), migrations())
	if err == nil {
		db.Redactor = s.Project.Redactor()
	}
	return memory{db, s}, err
}

// release closes the database. In a hook, which is about to exit, it skips the sync.
func (m memory) release() {
	if m.session.InHook {
		m.Abandon()
	} else {
		_ = m.Close()
	}
}

func (m memory) query(condition string, args ...any) ([]Record, error) {
	var records []Record
	err := m.Each(func(rows *sql.Rows) error {
		var r Record
		var at int64
		var versions []byte
		if err := rows.Scan(&r.id, &at, &r.Kind, &r.Subject, &r.Message, &r.signature,
			&r.awaits, &versions, &r.commands, &r.files, &r.Fix, &r.Lesson); err != nil {
			return err
		}
		r.Date = time.UnixMilli(at).Format(time.DateOnly)
		err := json.Unmarshal(versions, &r.versions)
		records = append(records, r)
		return err
	}, `SELECT id, at, kind, subject, message, signature, awaits, versions, commands, files, fix, lesson
		FROM errors WHERE `+condition, args...)
	return records, err
}

func (m memory) insert(root string, r Record) sqlite.Op {
	versions, _ := json.Marshal(r.versions) // strings always marshal
	return sqlite.Do(`INSERT INTO errors(at, kind, subject, message, signature, session, worktree, awaits, versions, files, lesson)
		VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		time.Now().UnixMilli(), r.Kind, r.Subject, r.Message, r.signature, m.session.ID, sqlite.Key(root),
		r.awaits, string(versions), r.files, r.Lesson)
}

// prune drops old errors, but none that someone explained.
func (m memory) prune() sqlite.Op {
	return sqlite.Do("DELETE FROM errors WHERE lesson = '' AND (at < ? OR id <= (SELECT max(id) FROM errors) - ?)",
		time.Now().AddDate(0, 0, -m.session.Project.Config.History.KeepDays).UnixMilli(), maxRecords)
}

// tidy hides secrets before it cuts, as half of one would not be recognised.
func tidy(secrets redact.Known, text string, limit int) string {
	return words.Line(redact.Text(secrets.Hide(text)), limit)
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
