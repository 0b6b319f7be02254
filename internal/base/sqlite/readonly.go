package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
)

// OpenReadOnly opens a database as it is: it creates, migrates and sets aside
// nothing, and leaves waiting writes to the next writer.
func OpenReadOnly(path string, migrations []string) (*DB, error) {
	db, err := connectReadOnly(path)
	if err != nil {
		return nil, withPath(path, err)
	}
	format := 0
	if err = db.Each(func(rows *sql.Rows) error { return rows.Scan(&format) }, "PRAGMA user_version"); err == nil &&
		format > len(migrations) {
		err = ErrNewer
	}
	if err != nil {
		_ = db.Close()
		return nil, withPath(path, err)
	}
	return db, nil
}

// IsReadOnly reports whether a write failed because the database can only be read.
func IsReadOnly(err error) bool {
	var failure *sqlite.Error
	return errors.As(err, &failure) && failure.Code()&0xff == sqlite3.SQLITE_READONLY
}

func connectReadOnly(path string) (*DB, error) {
	// Even a reader would create the log, or rebuild its index.
	noSideEffects := "&immutable=1"
	if textfile.Exists(path + "-wal") {
		noSideEffects = "&readonly_shm=1"
	}
	db, err := connectWith(path, "mode=ro"+noSideEffects)
	if err != nil && !IsDamaged(err) && !errors.Is(err, ErrLocked) {
		// That fails while the index is missing, as when a writer comes or goes.
		return connectWith(path, "mode=ro")
	}
	return db, err
}

// connectWith reads once, after which no writer removes the log.
func connectWith(path, options string) (*DB, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	connection, err := sql.Open("sqlite", fmt.Sprintf("%s?%s&_pragma=busy_timeout(%d)", platform.SQLiteURI(path), options,
		HookTimeout.Milliseconds()))
	if err != nil {
		return nil, err
	}
	db := &DB{DB: connection, path: path, opened: info, readOnly: true}
	if _, err := db.Exec("PRAGMA user_version"); err != nil {
		_ = db.Close()
		return nil, db.classify(err)
	}
	return db, nil
}
