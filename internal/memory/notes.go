package memory

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
)

// A Note is a document from outside the source tree. The index picks it up at its next refresh.
type Note struct {
	// ID is unique in the collection. If it is empty, a hash of the text is used.
	ID         string     `json:"id"`
	Collection Collection `json:"collection"`

	// Kind is a free label, such as "learning", "task", "fact" or "table".
	Kind string `json:"kind"`

	// Title, if any, counts for more than Text in a search.
	Title string    `json:"title,omitempty"`
	Text  string    `json:"text"`
	Files []string  `json:"files"`
	At    time.Time `json:"at"`
}

// maxNoteBytes is the maximum size of a note's text.
const maxNoteBytes = 256 << 10

const notePrefix = "/note/"

// Key returns the note's source key in the index.
func (n Note) Key() string { return notePrefix + string(n.Collection) + "/" + n.ID }

// IsNote reports whether a source's key names a note.
func IsNote(key string) bool { return strings.HasPrefix(key, notePrefix) }

// Source converts the note to a source for the index.
func (n Note) Source() Source {
	source := Source{Key: n.Key(), Changed: n.At.UnixMilli()}
	document := Document{Collection: n.Collection, Name: n.Title, Summary: words.Line(n.Text, maxSummaryLength)}
	if len(n.Files) > 0 {
		source.Path = n.Files[0]
	}
	source.Parts = []Part{{Document: document, Text: n.Text + "\n" + strings.Join(n.Files, "\n")}}
	source.Version = fmt.Sprintf("%x", sha256.Sum256([]byte(n.Title+"\x00"+source.Parts[0].Text)))[:24]
	return source
}

// notesMigrations is the format of memory.db. Append to it; a released entry never changes.
func notesMigrations() []string {
	return []string{`
CREATE TABLE notes(collection TEXT, id TEXT, kind TEXT, title TEXT, text TEXT, files TEXT, at INTEGER, PRIMARY KEY(collection, id));
CREATE TABLE revision(id INTEGER PRIMARY KEY, value TEXT)`}
}

func notesPath(p *project.Project) string { return filepath.Join(p.Tree.StateDir, "memory.db") }

// Database describes memory.db, the database that holds the notes.
func Database(p *project.Project) sqlite.File {
	return sqlite.File{Path: notesPath(p), Migrations: notesMigrations()}
}

func openNotes(p *project.Project) (*sqlite.DB, error) {
	db, err := sqlite.OpenWaiting(notesPath(p), notesMigrations(), 3*time.Second)
	if err == nil && db.SetAside != "" {
		_ = db.Close()
		return nil, fmt.Errorf("the database of learnings was damaged. It was moved to %s and an empty one was created; try again",
			db.SetAside)
	}
	return db, err
}

// readNotes runs a query, without creating the database.
func readNotes(p *project.Project, scan func(*sql.Rows) error, query string, args ...any) error {
	if _, err := os.Stat(notesPath(p)); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	db, err := openNotes(p)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Each(scan, query, args...)
}

func newRevision() sqlite.Op {
	return sqlite.Do("INSERT OR REPLACE INTO revision VALUES(1, ?)", rand.Text())
}

func writeNotes(p *project.Project, ops []sqlite.Op, notes []Note) error {
	for _, n := range notes {
		op, err := n.insert(p, "REPLACE")
		if err != nil {
			return err
		}
		ops = append(ops, op)
	}
	db, err := openNotes(p)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Write(append(ops, newRevision())...)
}

// Check returns an error for a note that cannot be stored.
func (n Note) Check() error {
	switch {
	case strings.TrimSpace(n.Text) == "":
		return errors.New("the content is missing or empty")
	case len(n.Text) > maxNoteBytes:
		return fmt.Errorf("the content has %d bytes; the limit is %d", len(n.Text), maxNoteBytes)
	}
	return n.Collection.Check()
}

// insert returns the statement that stores a note, with secrets redacted. Every write must go through it.
func (n Note) insert(p *project.Project, onConflict string) (sqlite.Op, error) {
	if err := n.Check(); err != nil {
		return sqlite.Op{}, err
	}
	text := strings.TrimSpace(p.Redact(n.Text))
	id := cmp.Or(p.Redact(n.ID), fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16])
	return sqlite.Do("INSERT OR "+onConflict+" INTO notes VALUES(?, ?, ?, ?, ?, ?, ?)", string(n.Collection), id, p.Redact(n.Kind),
		p.Redact(n.Title), text, p.Redact(strings.Join(n.Files, "\n")), cmp.Or(n.At, time.Now()).UnixMilli()), nil
}

// Remember stores notes permanently, in [Learnings] unless they name another collection. It
// replaces a note with the same ID or, if there is no ID, with the same text.
func Remember(p *project.Project, notes ...Note) error {
	notes = slices.Clone(notes)
	for i := range notes {
		notes[i].Collection = cmp.Or(notes[i].Collection, Learnings)
	}
	return writeNotes(p, nil, notes)
}

func clearCollection(collection Collection) sqlite.Op {
	return sqlite.Do("DELETE FROM notes WHERE collection = ?", string(collection))
}

// Replace replaces all notes of a collection, such as the tables in [Schema].
func Replace(p *project.Project, collection Collection, notes []Note) error {
	notes = slices.Clone(notes)
	for i := range notes {
		notes[i].Collection = collection
	}
	return writeNotes(p, []sqlite.Op{clearCollection(collection)}, notes)
}

// Forget deletes notes.
func Forget(p *project.Project, notes ...Note) error {
	var ops []sqlite.Op
	for _, n := range notes {
		ops = append(ops, sqlite.Do("DELETE FROM notes WHERE collection = ? AND id = ?", string(n.Collection), n.ID))
	}
	return writeNotes(p, ops, nil)
}

// EachNote visits the notes of a collection, or all notes if collection is "", newest first.
func EachNote(p *project.Project, collection Collection, visit func(Note) error) error {
	return readNotes(p, func(rows *sql.Rows) error {
		var n Note
		var files string
		var at int64
		if err := rows.Scan(&n.Collection, &n.ID, &n.Kind, &n.Title, &n.Text, &files, &at); err != nil {
			return err
		}
		n.Files = strings.FieldsFunc(files, func(r rune) bool { return r == '\n' })
		n.At = time.UnixMilli(at)
		return visit(n)
	}, "SELECT * FROM notes WHERE ?1 IN ('', collection) ORDER BY at DESC, id", string(collection))
}

// NotesRevision returns a value that changes whenever a note does, or "" if no note was ever stored.
func NotesRevision(p *project.Project) (revision string, err error) {
	err = readNotes(p, func(rows *sql.Rows) error { return rows.Scan(&revision) }, "SELECT value FROM revision")
	return revision, err
}

// A Load adds any number of notes in one transaction.
type Load struct {
	project *project.Project
	tx      *sql.Tx
}

// LoadNotes calls fill in one transaction. If fill fails, nothing is stored.
func LoadNotes(p *project.Project, fill func(Load) error) (err error) {
	db, err := openNotes(p)
	if err != nil {
		return err
	}
	defer db.Close()
	defer func() { err = db.Explain(err) }()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	load := Load{p, tx}
	if err := fill(load); err != nil {
		return err
	}
	if _, err := load.apply(newRevision()); err != nil {
		return err
	}
	return tx.Commit()
}

func (l Load) apply(op sqlite.Op) (changed bool, err error) {
	result, err := l.tx.Exec(op.SQL, op.Args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// Clear deletes a collection's notes.
func (l Load) Clear(collection Collection) error {
	_, err := l.apply(clearCollection(collection))
	return err
}

// Add stores a note and reports whether it did. An existing note is replaced only if overwrite is set.
func (l Load) Add(n Note, overwrite bool) (bool, error) {
	onConflict := "IGNORE"
	if overwrite {
		onConflict = "REPLACE"
	}
	op, err := n.insert(l.project, onConflict)
	if err != nil {
		return false, err
	}
	return l.apply(op)
}

// A noteChecker checks that a note still exists, so that a deleted note is not shown before the index is refreshed.
type noteChecker struct {
	project *project.Project
	db      *sqlite.DB
	err     error
}

func (c *noteChecker) exists(key string) (found bool) {
	name, ok := strings.CutPrefix(key, notePrefix)
	if !ok {
		return true
	}
	if c.db == nil && c.err == nil {
		c.db, c.err = sqlite.Open(notesPath(c.project), notesMigrations())
	}
	if collection, id, _ := strings.Cut(name, "/"); c.err == nil {
		c.err = c.db.Each(func(rows *sql.Rows) error { return rows.Scan(&found) },
			"SELECT true FROM notes WHERE collection = ? AND id = ?", collection, id)
	}
	return found
}

func (c *noteChecker) close() {
	if c.db != nil {
		_ = c.db.Close()
	}
}
