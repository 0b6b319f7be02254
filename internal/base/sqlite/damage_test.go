package sqlite

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyALogThatHidesCommitsIsReported(t *testing.T) {
	schema := []string{"CREATE TABLE t(n)"}
	source := filepath.Join(t.TempDir(), "a.db")
	db, err := Open(source, schema)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for n := range 5 {
		if err := db.WriteNow(Do("INSERT INTO t VALUES(?)", n)); err != nil {
			t.Fatal(err)
		}
	}
	main, _ := os.ReadFile(source)
	log, _ := os.ReadFile(source + "-wal")
	flipped := bytes.Clone(log)
	flipped[1000] ^= 1
	for name, c := range map[string]struct {
		log     []byte
		reports int
	}{
		"whole":             {log, 0},
		"cut off by a kill": {log[:len(log)-100], 0},
		"overwritten":       {bytes.Repeat([]byte("junk"), 2000), 1},
		"one bit flipped":   {flipped, 1},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "a.db")
		if os.WriteFile(path, main, 0o600) != nil || os.WriteFile(path+"-wal", c.log, 0o600) != nil {
			t.Fatal("cannot copy the database")
		}
		copied, err := Open(path, schema)
		if err != nil {
			t.Fatal(err)
		}
		_ = copied.Close()
		reports := DamageReports(dir)
		if len(reports) != c.reports || len(File{Path: path}.Remains().SetAside) != c.reports {
			t.Errorf("%s: %q", name, reports)
		}
		if ForgetDamageReports(dir, reports); len(DamageReports(dir)) > 0 {
			t.Errorf("%s is reported again", name)
		}
	}
}

func TestErrorsNameTheCauseAndNoCode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	db, err := Open(path, []string{"CREATE TABLE t(n)"})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("PRAGMA query_only=1"); err != nil {
		t.Fatal(err)
	}
	if err := db.Probe(); err == nil || !strings.HasSuffix(err.Error(), path+": the file or its folder is read-only or cannot be opened") {
		t.Errorf("got %v", err)
	}
}
