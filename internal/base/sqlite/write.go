package sqlite

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
)

// spoolSchema creates the table that lists the spool files already applied, so that a kill between the
// commit and their removal, or a second writer, does not apply them again.
const spoolSchema = "CREATE TABLE folded(name TEXT PRIMARY KEY, at INTEGER) WITHOUT ROWID"

// An Op is one statement. It may run later than it was made, so it must not
// rely on what was read before. Args are strings, Keys, integers, booleans or nil.
type Op struct {
	SQL  string `json:"sql"`
	Args []any  `json:"args"`
}

// Do makes an Op.
func Do(statement string, args ...any) Op { return Op{SQL: statement, Args: args} }

// Write applies ops together. If the database is locked or has just been set
// aside, they go to a spool file that the next writer applies.
func (db *DB) Write(ops ...Op) error {
	if len(ops) == 0 {
		return nil
	}
	ops = db.redacted(ops)
	err := db.transact(func(tx *sql.Tx) error { return apply(tx, ops) })
	if !errors.Is(err, ErrLocked) && !errors.Is(err, errDamaged) {
		return err
	}
	encoded, err := json.Marshal(ops)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%020d-%s.json", time.Now().UnixNano(), rand.Text()[:8])
	return textfile.Write(filepath.Join(db.spoolDir(), name), encoded, 0o600)
}

// WriteNow applies ops together, or fails with ErrLocked.
func (db *DB) WriteNow(ops ...Op) error {
	ops = db.redacted(ops)
	return db.transact(func(tx *sql.Tx) error { return apply(tx, ops) })
}

func apply(tx *sql.Tx, ops []Op) error {
	for _, op := range ops {
		if _, err := tx.Exec(op.SQL, op.Args...); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) transact(work func(*sql.Tx) error) error {
	if db.unwritable {
		return ErrLocked
	}
	err := db.classify(db.commitWithSpool(work))
	if errors.Is(err, ErrLocked) {
		db.unwritable = true
	}
	return err
}

func (db *DB) commitWithSpool(work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	waiting := db.spooled()
	for _, name := range waiting {
		if err := db.applySpooled(tx, name); err != nil {
			return err
		}
	}
	if err := work(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for _, name := range waiting {
		_ = os.Remove(filepath.Join(db.spoolDir(), name))
	}
	return nil
}

func (db *DB) spoolDir() string { return db.path + ".spool" }

// Probe returns an error if a write would fail now. A lock counts only once writes are waiting for it, since most locks are brief.
func (db *DB) Probe() error {
	err := db.WriteNow(Do("INSERT OR REPLACE INTO folded VALUES('probe', ?)", time.Now().Unix()))
	if errors.Is(err, ErrLocked) && !db.HasSpooledWrites() {
		return nil
	}
	if err != nil {
		return err
	}
	// A small write may still fit into the log when a real one does not.
	const room = 64 << 10
	path := db.path + ".probe"
	defer os.Remove(path)
	if failure := (*fs.PathError)(nil); errors.As(os.WriteFile(path, make([]byte, room), 0o600), &failure) {
		return failure
	}
	return nil
}

// HasSpooledWrites reports whether writes wait in the spool, which no query shows yet.
func (db *DB) HasSpooledWrites() bool { return len(db.spooled()) > 0 }

// spooled lists the waiting files, oldest first.
func (db *DB) spooled() []string {
	entries, _ := os.ReadDir(db.spoolDir())
	var names []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".json") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// applySpooled applies one spool file. One that does not apply is kept under another
// name rather than left to fail every later write.
func (db *DB) applySpooled(tx *sql.Tx, name string) error {
	now := time.Now()
	result, err := tx.Exec("DELETE FROM folded WHERE at < ?1; INSERT OR IGNORE INTO folded VALUES(?2, ?3)",
		now.Add(-24*time.Hour).Unix(), name, now.Unix())
	if err != nil {
		return err
	}
	if inserted, err := result.RowsAffected(); err != nil || inserted == 0 {
		return err
	}
	if _, err := tx.Exec("SAVEPOINT spool"); err != nil {
		return err
	}
	path := filepath.Join(db.spoolDir(), name)
	ops, err := readSpool(path)
	if err == nil {
		err = apply(tx, ops)
	}
	if isTransient(err) {
		return err
	}
	if err != nil {
		if _, undo := tx.Exec("ROLLBACK TO spool"); undo != nil {
			return err
		}
		_ = os.Rename(path, path+".rejected")
	}
	_, err = tx.Exec("RELEASE spool")
	return err
}

func readSpool(path string) ([]Op, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var ops []Op
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&ops); err != nil {
		return nil, err
	}
	for _, op := range ops {
		for i, arg := range op.Args {
			if number, ok := arg.(json.Number); ok {
				if op.Args[i], err = number.Int64(); err != nil {
					return nil, err
				}
			}
		}
	}
	return ops, nil
}
