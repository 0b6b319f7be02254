package sqlite

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"chainguard/internal/base/platform"
)

var first = []string{"CREATE TABLE t(n INTEGER)"}

func mustOpen(t *testing.T, path string, migrations []string) *DB {
	t.Helper()
	db, err := OpenWaiting(path, migrations, 20*time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func numbers(t *testing.T, db *DB) (all []int64) {
	t.Helper()
	err := db.Each(func(rows *sql.Rows) error {
		all = append(all, 0)
		return rows.Scan(&all[len(all)-1])
	}, "SELECT * FROM t ORDER BY rowid")
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// spool writes each op while another connection holds the lock.
func spool(t *testing.T, path string, ops ...Op) {
	t.Helper()
	holder, err := mustOpen(t, path, first).Begin()
	if err != nil {
		t.Fatal(err)
	}
	blocked := mustOpen(t, path, first)
	for _, op := range ops {
		err = errors.Join(err, blocked.Write(op))
	}
	if err = errors.Join(err, holder.Rollback()); err != nil || len(blocked.spooled()) != len(ops) {
		t.Fatalf("spooled %v: %v", blocked.spooled(), err)
	}
}

func TestSpoolIsFoldedOnceInOrderAndBeforeAMigration(t *testing.T) {
	folder := "a b#%é"
	if !platform.Windows { // which allows no such name
		folder += "?"
	}
	path := filepath.Join(t.TempDir(), folder, "state.db")
	const large = int64(1)<<60 + 1
	spool(t, path, Do("INSERT INTO t(n) VALUES(?)", large), Do("INSERT INTO nowhere VALUES(1)"), Do("INSERT INTO t(n) VALUES(?)", 2))
	backup := t.TempDir()
	if err := os.CopyFS(backup, os.DirFS(path+".spool")); err != nil {
		t.Fatal(err)
	}
	second := append(slices.Clone(first), "ALTER TABLE t RENAME n TO m")
	mustOpen(t, path, second)
	if kept, _ := filepath.Glob(filepath.Join(filepath.Dir(filepath.Dir(path)), "*", "*.spool", "*")); len(kept) != 1 || filepath.Ext(kept[0]) != ".rejected" {
		t.Errorf("left in the spool: %v", kept)
	}
	// As if the folder had been killed between its commit and the removal.
	if err := os.CopyFS(path+".spool", os.DirFS(backup)); err != nil {
		t.Fatal(err)
	}
	if got := numbers(t, mustOpen(t, path, second)); !slices.Equal(got, []int64{large, 2}) {
		t.Errorf("got %v", got)
	}
	if _, err := Open(path, first); !errors.Is(err, ErrNewer) {
		t.Errorf("an older release opens it with %v", err)
	}
}

func TestParallelFirstWriters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	var writers sync.WaitGroup
	for i := range 30 {
		writers.Go(func() {
			db, err := Open(path, first)
			if err == nil {
				err = errors.Join(db.Write(Do("INSERT INTO t VALUES(?)", i)), db.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := numbers(t, mustOpen(t, path, first)); len(got) != 30 {
		t.Errorf("kept %v", got)
	}
}

func TestLeaveBoundsTheLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	db := mustOpen(t, path, first)
	for i := range 200 {
		if err := db.Write(Do("INSERT INTO t VALUES(?)", i)); err != nil {
			t.Fatal(err)
		}
		db.Abandon()
	}
	if info, err := os.Stat(path + "-wal"); err != nil || info.Size() > walLimit {
		t.Errorf("the log: %v, %v", info, err)
	}
}

func TestTwoReleasesKeepTheirOwnCaches(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache.db")
	for round := range 2 {
		for _, schema := range []string{"CREATE TABLE t(n INTEGER)", "CREATE TABLE t(renamed INTEGER)"} {
			db, err := OpenCache(path, []string{schema})
			if err != nil {
				t.Fatal(err)
			}
			if got := numbers(t, db); len(got) != round {
				t.Errorf("round %d finds %v", round, got)
			}
			if err := errors.Join(db.Write(Do("INSERT INTO t VALUES(1)")), db.Close()); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestASpooledWriteOutlastsAFullDisk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	cramped := mustOpen(t, path, first)
	spool(t, path, Do("WITH RECURSIVE n(i) AS (VALUES(1) UNION SELECT i + 1 FROM n WHERE i < 5000) INSERT INTO t SELECT i FROM n"))
	if _, err := cramped.Exec("PRAGMA max_page_count=1"); err != nil {
		t.Fatal(err)
	}
	if err := cramped.Write(Do("DELETE FROM t WHERE n = 0")); !errors.Is(err, ErrFull) {
		t.Errorf("without room: %v", err)
	}
	if got := numbers(t, mustOpen(t, path, first)); len(got) != 5000 {
		t.Errorf("%d rows once there is room", len(got))
	}
}
