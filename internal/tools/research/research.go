// Package research keeps a project's sources and facts, and which supports which.
package research

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/task/session"
)

const (
	maxTextLength = 4000

	// lockTimeout is how long to wait for another writer. Hooks never use this database.
	lockTimeout = 3 * time.Second
)

// A Source is a page, paper or book. Facts holds the ids of those that it supports.
type Source struct {
	ID        string   `json:"id"`
	URL       string   `json:"url"`
	Title     string   `json:"title"`
	Relevance string   `json:"relevance"`
	Facts     []string `json:"facts"`
}

// A Fact is a statement, with the agent's own confidence in it and the ids of its sources.
type Fact struct {
	ID         string   `json:"id"`
	Text       string   `json:"fact"`
	Confidence string   `json:"confidence"`
	Sources    []string `json:"sources"`
}

// Notes is all of a project's research, oldest first.
type Notes struct {
	Sources []*Source `json:"sources"`
	Facts   []*Fact   `json:"facts"`
}

// migrations is the format of research.db. Append to it; a released entry never changes.
func migrations() []string {
	return []string{`
CREATE TABLE sources(id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, title TEXT NOT NULL, relevance TEXT NOT NULL);
CREATE TABLE facts(id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE, confidence TEXT NOT NULL);
CREATE TABLE links(fact INTEGER, source INTEGER, PRIMARY KEY(fact, source)) WITHOUT ROWID`}
}

func databasePath(s *session.Session) string {
	return filepath.Join(s.Project.Tree.StateDir, "research.db")
}

// Database is the file that holds the sources and facts.
func Database(s *session.Session) sqlite.File {
	return sqlite.File{Path: databasePath(s), Migrations: migrations()}
}

func open(s *session.Session) (*sqlite.DB, error) {
	db, err := sqlite.OpenWaiting(databasePath(s), migrations(), lockTimeout)
	if err != nil {
		return nil, err
	}
	db.Redactor = s.Project.Redactor()
	if db.SetAside != "" {
		s.Warn("the research database was damaged. It is kept as " + db.SetAside)
	}
	return db, nil
}

// Load reads the project's research.
func Load(s *session.Session) (*Notes, error) {
	notes := &Notes{Sources: []*Source{}, Facts: []*Fact{}}
	if _, err := os.Stat(databasePath(s)); errors.Is(err, fs.ErrNotExist) {
		return notes, nil
	}
	db, err := open(s)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var linked string
	// Facts are read first, so that a parallel writer cannot leave one without its source.
	factsErr := db.Each(func(rows *sql.Rows) error {
		fact := &Fact{}
		err := rows.Scan(&fact.ID, &fact.Text, &fact.Confidence, &linked)
		fact.Sources = strings.Fields(linked)
		notes.Facts = append(notes.Facts, fact)
		return err
	}, `SELECT 'F' || id, text, confidence, coalesce(group_concat('S' || source, ' ' ORDER BY source), '')
		FROM facts LEFT JOIN links ON fact = id GROUP BY id ORDER BY id`)
	err = db.Each(func(rows *sql.Rows) error {
		source := &Source{}
		err := rows.Scan(&source.ID, &source.URL, &source.Title, &source.Relevance, &linked)
		source.Facts = strings.Fields(linked)
		notes.Sources = append(notes.Sources, source)
		return err
	}, `SELECT 'S' || id, url, title, relevance, coalesce(group_concat('F' || fact, ' ' ORDER BY fact), '')
		FROM sources LEFT JOIN links ON source = id GROUP BY id ORDER BY id`)
	return notes, errors.Join(factsErr, err)
}

// write applies ops and returns the research as it then is.
func write(s *session.Session, ops ...sqlite.Op) (*Notes, error) {
	db, err := open(s)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(db.WriteNow(ops...), db.Close()); err != nil {
		return nil, err
	}
	return Load(s)
}

// clean makes each text one redacted line.
func clean(s *session.Session, texts ...*string) error {
	for _, text := range texts {
		if length := len([]rune(*text)); length > maxTextLength {
			return fmt.Errorf("a text has %d characters, and at most %d are kept; split it", length, maxTextLength)
		}
		*text = words.Line(s.Project.Redact(*text), 2*maxTextLength)
	}
	return nil
}

// source finds one by its id, URL or title, or returns nil.
func (n *Notes) source(name string) *Source {
	at := slices.IndexFunc(n.Sources, func(source *Source) bool { return source.URL == name })
	if at < 0 {
		at = slices.IndexFunc(n.Sources, func(source *Source) bool {
			return strings.EqualFold(source.ID, name) || strings.EqualFold(source.Title, name)
		})
	}
	if at < 0 {
		return nil
	}
	return n.Sources[at]
}

func putSource(url, title, relevance string) sqlite.Op {
	return sqlite.Do(`INSERT INTO sources(url, title, relevance) VALUES(?1, ?2, iif(?3 = '', 'medium', ?3))
		ON CONFLICT DO UPDATE SET title = iif(?2 = '', title, ?2), relevance = iif(?3 = '', relevance, ?3)`, url, title, relevance)
}

// AddSource stores a source, or revises the one with that URL. Nothing is fetched.
func AddSource(s *session.Session, url, title, relevance string) (*Source, error) {
	if err := clean(s, &url, &title); err != nil || url == "" {
		return nil, cmp.Or(err, errors.New("url is empty"))
	}
	notes, err := write(s, putSource(url, title, relevance))
	if err != nil {
		return nil, err
	}
	source := notes.source(url)
	return source, notes.index(s, source, nil)
}

// AddFact stores a fact, or revises the one with that text or id. source is
// the id, URL or title of a known source, or else becomes a new one.
func AddFact(s *session.Session, text, source, confidence string) (*Fact, error) {
	if err := clean(s, &text, &source); err != nil || text == "" {
		return nil, cmp.Or(err, errors.New("fact is empty"))
	}
	notes, err := Load(s)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(notes.Facts, func(fact *Fact) bool { return fact.ID == text }); at >= 0 {
		text = notes.Facts[at].Text
	} else if isID(text, "F") {
		return nil, fmt.Errorf("there is no fact %s; chainguard_facts lists them", text)
	}
	ops := []sqlite.Op{sqlite.Do(`INSERT INTO facts(text, confidence) VALUES(?1, iif(?2 = '', 'likely', ?2))
		ON CONFLICT DO UPDATE SET confidence = iif(?2 = '', confidence, ?2)`, text, confidence)}
	if source != "" {
		if known := notes.source(source); known != nil {
			source = known.URL
		} else if isID(source, "S") {
			return nil, fmt.Errorf("there is no source %s; chainguard_sources lists them", source)
		}
		ops = append(ops, putSource(source, "", ""),
			sqlite.Do("INSERT OR IGNORE INTO links SELECT facts.id, sources.id FROM facts, sources WHERE text = ? AND url = ?", text, source))
	}
	if notes, err = write(s, ops...); err != nil {
		return nil, err
	}
	fact := notes.Facts[slices.IndexFunc(notes.Facts, func(fact *Fact) bool { return fact.Text == text })]
	if source == "" {
		return fact, notes.index(s, nil, fact)
	}
	return fact, notes.index(s, notes.source(source), fact)
}

func isID(text, letter string) bool {
	digits, found := strings.CutPrefix(text, letter)
	return found && digits != "" && strings.Trim(digits, "0123456789") == ""
}

// Redact redacts the stored sources and facts again, with the secrets that are known now.
func Redact(s *session.Session) error {
	if !textfile.Exists(databasePath(s)) {
		return nil
	}
	db, err := open(s)
	if err != nil {
		return err
	}
	err = db.Revise(sqlite.Column{Table: "sources", Name: "url"}, sqlite.Column{Table: "sources", Name: "title"},
		sqlite.Column{Table: "facts", Name: "text"})
	return errors.Join(err, db.Scrub(), db.Close())
}
