package sqlite

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"chainguard/internal/base/platform"
)

func fileSuffixes() []string { return []string{"-wal", "-shm", ""} }

func checksum(migrations []string) uint32 {
	return crc32.ChecksumIEEE([]byte(strings.Join(migrations, ";")))
}

// exclusively runs work while no other process creates or moves the database.
func exclusively(path string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// create builds the database under a temporary name and then renames it, so that no
// process ever sees an incomplete one.
func create(path string, migrations []string) error {
	return exclusively(path, func() error {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		temp := path + ".new"
		for _, suffix := range fileSuffixes() {
			_ = os.Remove(temp + suffix)
		}
		if err := os.WriteFile(temp, nil, 0o600); err != nil {
			return err
		}
		connection, err := connect(temp, 0, "NORMAL")
		if err != nil {
			return err
		}
		_, err = connection.Exec(fmt.Sprintf("BEGIN; %s; %s; PRAGMA user_version=%d; COMMIT; PRAGMA journal_mode=WAL",
			spoolSchema, strings.Join(migrations, ";"), len(migrations)))
		if err = errors.Join(err, connection.Close()); err != nil {
			return err
		}
		// The log of a deleted database must not be replayed into the new one.
		_ = os.Remove(path + "-wal")
		_ = os.Remove(path + "-shm")
		return platform.Rename(temp, path)
	})
}

// setAside moves the damaged files out of the way and returns errDamaged.
func (db *DB) setAside() error {
	if db.readOnly {
		return errDamaged
	}
	_ = db.Close()
	db.unreadable = true
	db.unwritable = true
	err := exclusively(db.path, func() error {
		// Another process may have replaced the file already.
		if now, err := os.Stat(db.path); err != nil || !os.SameFile(now, db.opened) {
			return nil
		}
		aside := db.path + ".damaged-" + time.Now().Format("20060102-150405.000")
		for _, suffix := range fileSuffixes() {
			if err := platform.Rename(db.path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		db.SetAside = aside
		if !db.isCache {
			report(aside, fmt.Sprintf("the database %s was damaged. It is kept as %s, and an empty one takes its place",
				filepath.Base(db.path), aside))
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("the database is damaged and cannot be set aside: %w", err)
	}
	return errDamaged
}
