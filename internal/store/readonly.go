package store

import (
	"database/sql"
	"fmt"
	"os"

	"chainguard/internal/platform"
	"chainguard/internal/textfile"
)

// OpenReadOnly opens a database as it is: it creates, migrates and sets aside
// nothing, and leaves waiting writes to the next writer.
func OpenReadOnly(path string, migrations []string) (*DB, error) {
	db, err := connectReadOnly(path)
	if err != nil {
		return nil, err
	}
	format := 0
	if err = db.Each(func(rows *sql.Rows) error { return rows.Scan(&format) }, "PRAGMA user_version"); err == nil && format > len(migrations) {
		err = ErrNewer
	}
	if err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return db, nil
}

func connectReadOnly(path string) (*DB, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// Even a reader would create the log and rebuild its index.
	options := "mode=ro"
	if !textfile.Exists(path + "-wal") {
		options += "&immutable=1"
	} else if textfile.Exists(path + "-shm") {
		options += "&readonly_shm=1"
	}
	connection, err := sql.Open("sqlite", fmt.Sprintf("%s?%s&_pragma=busy_timeout(%d)", platform.SQLiteURI(path), options, HookPatience.Milliseconds()))
	if err != nil {
		return nil, err
	}
	return &DB{DB: connection, path: path, opened: info, readOnly: true}, nil
}
