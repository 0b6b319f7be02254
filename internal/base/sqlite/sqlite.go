// Package sqlite opens SQLite databases that many short-lived processes share.
// A write is never lost to a lock, a damaged file is set aside, and a newer
// format is refused.
package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/redact"
)

// HookTimeout is how long a hook waits for another writer.
const HookTimeout = 200 * time.Millisecond

// walLimit bounds the write-ahead log that Abandon leaves, because the next process reads all of it.
const walLimit = 96 << 10

var (
	// ErrLocked means that another process held the database for too long.
	ErrLocked = errors.New("the database is locked by another process")

	// ErrNewer means that a later version of Chainguard wrote the database.
	ErrNewer = errors.New("written by a newer Chainguard; update the plugin")

	// ErrFull is the system's own error, so that a full disk reads the same from any source.
	ErrFull error = syscall.ENOSPC

	// ErrReadOnly means that the database cannot be written.
	ErrReadOnly = errors.New("the file or its folder is read-only or cannot be opened")

	errDamaged = errors.New("the database is damaged")
)

// A DB is one connection.
type DB struct {
	*sql.DB

	// SetAside is where a damaged database was moved, if one was.
	SetAside string

	// Redactor, if set, is passed by every string that Write and WriteNow are given.
	Redactor *redact.Redactor

	path   string
	opened fs.FileInfo

	// Once a wait has timed out, later reads and writes do not wait again.
	unreadable, unwritable bool

	readOnly, isCache bool
}

// Open opens or creates a database and applies the migrations that it lacks.
// Migration i leads to format i+1; a released one is never edited.
func Open(path string, migrations []string) (*DB, error) {
	return OpenWaiting(path, migrations, HookTimeout)
}

// OpenWaiting is Open with another limit on the wait for a lock.
func OpenWaiting(path string, migrations []string, timeout time.Duration) (*DB, error) {
	keepDamagedLog(path)
	return openOrReplace(path, migrations, timeout, false)
}

func openOrReplace(path string, migrations []string, timeout time.Duration, isCache bool) (*DB, error) {
	db, err := open(path, migrations, timeout, isCache)
	if !errors.Is(err, errDamaged) {
		return db, err
	}
	aside := db.SetAside
	if db, err = open(path, migrations, timeout, isCache); err != nil {
		return nil, err
	}
	db.SetAside = aside
	return db, nil
}

// OpenCache opens a database that can be rebuilt. Each schema has a file of its
// own beside path, so two versions can share a home, and damage means a fresh start.
func OpenCache(path string, migrations []string) (*DB, error) {
	db, err := openOrReplace(CachePath(path, migrations), migrations, HookTimeout, true)
	if err == nil && db.SetAside != "" {
		for _, suffix := range fileSuffixes() {
			_ = os.Remove(db.SetAside + suffix)
		}
		db.SetAside = ""
	}
	return db, err
}

// CachePath is the file that OpenCache opens.
func CachePath(path string, migrations []string) string {
	extension := filepath.Ext(path)
	return fmt.Sprintf("%s-%08x%s", strings.TrimSuffix(path, extension), checksum(migrations), extension)
}

func open(path string, migrations []string, timeout time.Duration, isCache bool) (*DB, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = create(path, migrations); err == nil {
			info, err = os.Stat(path)
		}
	}
	if err != nil {
		return nil, explain(path, err)
	}
	os.SameFile(info, info) // on Windows this records the file's identity, which Stat leaves for later
	db := &DB{path: path, opened: info, isCache: isCache}
	if db.DB, err = connect(path, timeout, "NORMAL"); err != nil {
		return nil, err
	}
	// create only ever moves complete files into place, so an empty one was truncated.
	if info.Size() == 0 {
		return db, db.setAside()
	}
	err = db.upgrade(migrations)
	switch {
	case err == nil, errors.Is(err, ErrLocked):
		return db, nil
	case errors.Is(err, errDamaged):
		return db, err
	}
	_ = db.Close()
	return nil, withPath(path, err)
}

func connect(path string, timeout time.Duration, synchronous string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", fmt.Sprintf("%s?_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=synchronous(%s)",
		platform.SQLiteURI(path), timeout.Milliseconds(), synchronous))
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// Abandon ends a hook's use of the database. It skips Close, whose checkpoint
// would sync the disk on every tool call; the process must exit afterwards.
func (db *DB) Abandon() {
	if info, err := os.Stat(db.path + "-wal"); err == nil && info.Size() > walLimit && !db.unwritable {
		_, _ = db.Exec("PRAGMA busy_timeout=0; PRAGMA wal_checkpoint(TRUNCATE)")
	}
}

// Scrub rewrites the database and empties its log, so that neither holds deleted rows.
func (db *DB) Scrub() error {
	if _, err := db.Exec("VACUUM"); err != nil {
		return db.classify(err)
	}
	var busy, logged, moved int
	if err := db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &logged, &moved); err != nil || busy == 0 {
		return db.classify(err)
	}
	return ErrLocked
}

// Each runs a query and calls scan for every row.
func (db *DB) Each(scan func(*sql.Rows) error, query string, args ...any) error {
	if db.unreadable {
		return ErrLocked
	}
	err := db.classify(each(db.DB, scan, query, args...))
	if errors.Is(err, ErrLocked) {
		db.unreadable = true
		db.unwritable = true
	}
	return err
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

func each(from querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := from.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// classify turns SQLite's codes into this package's errors. Damage can show in
// any statement, and the file is set aside at once so that the next process works.
func (db *DB) classify(err error) error {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return err
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL:
		return ErrLocked
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return db.setAside()
	}
	return explain(db.path, err)
}

// Explain describes an error of a transaction from db.Begin as this package's own methods would.
func (db *DB) Explain(err error) error { return db.classify(err) }

// explain replaces SQLite's wording and code with the cause.
func explain(path string, err error) error {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return err
	}
	if isFull(err) {
		return ErrFull
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM, sqlite3.SQLITE_CANTOPEN:
		return &fs.PathError{Op: "cannot write", Path: path, Err: ErrReadOnly}
	case sqlite3.SQLITE_IOERR:
		return &fs.PathError{Op: "cannot use", Path: path, Err: errors.New("the disk is full, read-only or failing")}
	}
	return errors.New(strings.ReplaceAll(err.Error(), fmt.Sprintf(" (%d)", failure.Code()), ""))
}

func withPath(path string, err error) error {
	if named := (*fs.PathError)(nil); errors.As(err, &named) {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// isFull also covers a write-ahead log index that cannot grow, which stops even a reader.
func isFull(err error) bool {
	var failure *sqlite.Error
	return errors.As(err, &failure) && (failure.Code() == sqlite3.SQLITE_FULL || failure.Code() == sqlite3.SQLITE_IOERR_SHMSIZE)
}

// isTransient reports whether an error is caused by the machine's state, not by the statement.
func isTransient(err error) bool {
	var failure *sqlite.Error
	if errors.As(err, &failure) {
		return slices.Contains([]int{sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_CANTOPEN},
			failure.Code()&0xff)
	}
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.EIO)
}
