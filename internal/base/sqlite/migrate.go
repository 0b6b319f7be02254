package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
)

// upgrade brings the database to the current format and applies spooled writes.
func (db *DB) upgrade(migrations []string) error {
	var format int
	scanFormat := func(rows *sql.Rows) error { return rows.Scan(&format) }
	if err := db.Each(scanFormat, "PRAGMA user_version"); err != nil {
		return err
	}
	if format > len(migrations) {
		return ErrNewer
	}
	if format == len(migrations) && len(db.spooled()) == 0 {
		return nil
	}
	// transact applies the spool first: its statements were written for the old format.
	err := db.transact(func(tx *sql.Tx) error {
		if err := each(tx, scanFormat, "PRAGMA user_version"); err != nil {
			return err
		}
		for next := format; next < len(migrations); next++ {
			if _, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version=%d", migrations[next], next+1)); err != nil {
				return fmt.Errorf("migrating to format %d: %w", next+1, err)
			}
		}
		return nil
	})
	if errors.Is(err, ErrLocked) && format < len(migrations) {
		db.unreadable = true
	}
	return err
}
