package sqlite

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestVerifySeesWhatIsOnlyInTheLogOfAnOpenDatabase(t *testing.T) {
	file := File{Path: filepath.Join(t.TempDir(), "state.db"), Migrations: []string{"CREATE TABLE a(b)"}}
	db, err := Open(file.Path, file.Migrations)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := file.Verify(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Exec("PRAGMA user_version=2"); err != nil {
		t.Fatal(err)
	}
	if err := file.Verify(t.Context()); !errors.Is(err, ErrNewer) {
		t.Errorf("a newer format: %v", err)
	}
}

func TestVerifyLeavesADamagedFileInPlace(t *testing.T) {
	for _, content := range []string{"", "no database, but long enough to have been the header of one"} {
		file := File{Path: filepath.Join(t.TempDir(), "state.db")}
		if err := os.WriteFile(file.Path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		err := file.Verify(t.Context())
		if left, _ := filepath.Glob(file.Path + "*"); !IsDamaged(err) || len(left) != 1 || left[0] != file.Path {
			t.Errorf("%q: %v; left %v", content, err, left)
		}
	}
}

// A writer that comes or goes leaves the files so for a moment.
func TestALogWithoutItsIndexIsRead(t *testing.T) {
	dir := t.TempDir()
	migrations := []string{"CREATE TABLE a(b)"}
	db, err := Open(filepath.Join(dir, "state.db"), migrations)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("PRAGMA user_version=2"); err != nil {
		t.Fatal(err)
	}
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(filepath.Join(dir, "state.db"+suffix))
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "copy.db"+suffix), content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := (File{Path: filepath.Join(dir, "copy.db"), Migrations: migrations}).Verify(t.Context()); !errors.Is(err, ErrNewer) {
		t.Errorf("want the format that only the log has, got %v", err)
	}
}
