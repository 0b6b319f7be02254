package statedb

import (
	"os"
	"path/filepath"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/textfile"
)

func (d *DB) upkeepPath() string { return filepath.Join(filepath.Dir(d.path), "upkeep") }

// LastUpkeep returns when the state was created or last cleaned. It is zero for the state of release 0.2.0 and earlier.
func (d *DB) LastUpkeep() time.Time {
	info, err := os.Stat(d.upkeepPath())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// MarkUpkeep sets LastUpkeep to now.
func (d *DB) MarkUpkeep() error { return textfile.Write(d.upkeepPath(), nil, 0o600) }

// fromEarlierRelease recognises old state that has no database yet.
func (d *DB) fromEarlierRelease() bool {
	return textfile.Exists(filepath.Dir(d.path), "activity.jsonl")
}

// Revise revises stored texts, if there is a database.
func Revise(d *DB, columns ...sqlite.Column) error {
	return d.ifExists(func() error { return d.db.Revise(columns...) })
}

// Scrub erases deleted and replaced text from the database's files, if there are any.
func Scrub(d *DB) error {
	return d.ifExists(func() error { return d.db.Scrub() })
}

func (d *DB) ifExists(work func() error) error {
	if !d.Exists() {
		return nil
	}
	if err := d.open(); err != nil {
		return err
	}
	return work()
}
