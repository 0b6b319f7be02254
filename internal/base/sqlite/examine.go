package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A File is a database's path and the migrations that this release knows for it.
type File struct {
	Path       string
	Migrations []string
}

// Verify reads the whole database. Its error may be ErrLocked, ErrNewer if
// migrations are given, or one for which IsDamaged holds.
func (f File) Verify(ctx context.Context) error {
	err := f.verify(ctx)
	if IsDamaged(err) {
		// A file that had no log was read without locks, and a writer may have come meanwhile.
		return f.verify(ctx)
	}
	return err
}

// IsDamaged reports whether an error means that SQLite cannot make sense of the file.
func IsDamaged(err error) bool { return errors.Is(err, errDamaged) }

func (f File) verify(ctx context.Context) error {
	db, err := connectReadOnly(f.Path)
	if err != nil {
		return err
	}
	defer db.Close()
	if db.opened.Mode().IsRegular() && db.opened.Size() == 0 {
		return fmt.Errorf("%w: the file is empty", errDamaged)
	}
	var format int
	var verdict string
	err = db.QueryRowContext(ctx, "SELECT user_version, quick_check FROM pragma_user_version, pragma_quick_check LIMIT 1").Scan(&format, &verdict)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return db.classify(err)
	case verdict != "ok":
		return errDamaged
	case f.Migrations != nil && format > len(f.Migrations):
		return ErrNewer
	}
	return nil
}

// Remains are the files that locks, failed writes and damage have left beside a database.
type Remains struct {
	// Waiting are the spooled writes, oldest first. Rejected are the spooled writes that failed.
	Waiting, Rejected []string

	// SetAside are earlier copies of the database that were damaged.
	SetAside []string
}

// Remains lists them by their paths.
func (f File) Remains() Remains {
	list := func(dir string, wanted func(name string) bool) (paths []string) {
		entries, _ := os.ReadDir(dir) // there is seldom a spool
		for _, entry := range slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !wanted(entry.Name()) }) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
		return paths
	}
	spool := (&DB{path: f.Path}).spoolDir()
	return Remains{
		Waiting:  list(spool, func(name string) bool { return strings.HasSuffix(name, ".json") }),
		Rejected: list(spool, func(name string) bool { return strings.HasSuffix(name, ".rejected") }),
		SetAside: list(filepath.Dir(f.Path), func(name string) bool {
			return strings.HasPrefix(name, filepath.Base(f.Path)+".damaged-") && !strings.HasSuffix(name, "-wal") &&
				!strings.HasSuffix(name, "-shm")
		}),
	}
}
