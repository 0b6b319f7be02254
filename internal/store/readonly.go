package store

import (
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
)

// OpenReadOnly opens a database as it is: it creates, migrates and sets aside
// nothing, and leaves waiting writes to the next writer.
func OpenReadOnly(path string, migrations []string) (*DB, error) {
	location := url.URL{Path: filepath.ToSlash(path)}
	connection, err := sql.Open("sqlite", fmt.Sprintf("file:%s?mode=ro&_pragma=busy_timeout(%d)", location.EscapedPath(), HookPatience.Milliseconds()))
	if err != nil {
		return nil, err
	}
	db, format := &DB{DB: connection, path: path, readOnly: true}, 0
	if err = db.Each(func(rows *sql.Rows) error { return rows.Scan(&format) }, "PRAGMA user_version"); err == nil && format > len(migrations) {
		err = ErrNewer
	}
	if err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return db, nil
}
