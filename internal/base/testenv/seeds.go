package testenv

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Seed gives a fuzz target texts to start from.
func Seed(f *testing.F, texts ...string) {
	for _, text := range texts {
		f.Add(text)
	}
}

// Archived returns the files inside the txtar archives that a glob names.
func Archived(t testing.TB, glob string) (files []txtar.File) {
	t.Helper()
	paths, _ := filepath.Glob(glob)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, archive.Files...)
	}
	if len(files) == 0 {
		t.Fatalf("no archive in %s holds a file", glob)
	}
	return files
}
