// Package statedb opens state.db, the database of a project's tasks, notes, approvals, runs and history.
//
// [Each] and [Do] are the only ways to run SQL on it. They are functions of an internal package, not methods,
// so the compiler keeps all of that SQL under internal/task.
package statedb

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/sqlite"
)

// A DB is a project's state.db. It opens on first use, and reading does not create the file.
type DB struct {
	path     string
	timeout  time.Duration
	readOnly bool
	redactor *redact.Redactor

	db      *sqlite.DB
	openErr error
}

// New returns the database in stateDir. It waits up to timeout for a lock.
func New(stateDir string, timeout time.Duration, redactor *redact.Redactor) *DB {
	return &DB{path: filepath.Join(stateDir, "state.db"), timeout: timeout, redactor: redactor}
}

// NewReadOnly returns the database in stateDir for a caller that must not change it.
func NewReadOnly(stateDir string) *DB {
	d := New(stateDir, 0, nil)
	d.readOnly = true
	return d
}

func (d *DB) open() error {
	switch {
	case d.db != nil || d.openErr != nil:
	case d.readOnly:
		d.db, d.openErr = sqlite.OpenReadOnly(d.path, migrations())
	default:
		if !d.Exists() && !d.fromEarlierRelease() {
			_ = d.MarkUpkeep() // without the mark, the new database is merely cleaned once
		}
		if d.db, d.openErr = sqlite.OpenWaiting(d.path, migrations(), d.timeout); d.openErr == nil {
			d.db.Redactor = d.redactor
		} else if errors.Is(d.openErr, sqlite.ErrReadOnly) {
			d.db, d.openErr = sqlite.OpenReadOnly(d.path, migrations()) // what is stored can still be shown
		}
	}
	return d.openErr
}

// Each runs a query and calls scan for every row. A database that does not exist has no rows.
func Each(d *DB, scan func(*sql.Rows) error, query string, args ...any) (err error) {
	defer func() { debuglog.Error("reading state.db", err) }() // many callers go on without the answer
	if !d.Exists() {
		return nil
	}
	if err := d.open(); err != nil {
		return err
	}
	return d.db.Each(scan, query, args...)
}

// An Op is one write. It may run later than it was made, so it must not rely on an earlier read.
type Op struct{ op sqlite.Op }

// A Key is a path or name by which rows are found again. Unlike a string, it is stored without redaction.
type Key = sqlite.Key

// Do makes an Op. Args are strings, Keys, integers, booleans or nil.
func Do(statement string, args ...any) Op { return Op{sqlite.Do(statement, args...)} }

// Write applies ops in one transaction. If the database is locked, they are spooled for the next writer.
func (d *DB) Write(ops ...Op) error { return d.write((*sqlite.DB).Write, ops) }

// WriteNow is like [DB.Write] for ops that are useless later: if the database is locked, it fails.
func (d *DB) WriteNow(ops ...Op) error { return d.write((*sqlite.DB).WriteNow, ops) }

func (d *DB) write(apply func(*sqlite.DB, ...sqlite.Op) error, ops []Op) (err error) {
	defer func() { debuglog.Error("writing state.db", err) }()
	if len(ops) == 0 {
		return nil
	}
	if err := d.open(); err != nil {
		return err
	}
	statements := make([]sqlite.Op, len(ops))
	for i, op := range ops {
		statements[i] = op.op
	}
	return apply(d.db, statements...)
}

// File describes the database for an integrity check.
func (d *DB) File() sqlite.File { return sqlite.File{Path: d.path, Migrations: migrations()} }

// Exists reports whether anything was ever stored about the project.
func (d *DB) Exists() bool {
	if d.db != nil {
		return true
	}
	_, err := os.Stat(d.path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Behind reports whether spooled writes of other processes may be missing from what was read.
func (d *DB) Behind() bool { return d.Exists() && d.open() == nil && d.db.HasSpooledWrites() }

// Probe returns an error if a write would fail now, or would wait behind others in the spool.
func (d *DB) Probe() error {
	if d.readOnly {
		return nil
	}
	if err := d.open(); err != nil {
		return err
	}
	return d.db.Probe()
}

// Close releases the database.
func (d *DB) Close() {
	if d.db != nil {
		_ = d.db.Close()
	}
}

// Abandon is a faster [DB.Close] for a hook that is about to exit.
func (d *DB) Abandon() {
	if d.db != nil {
		d.db.Abandon()
	}
}
