package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
	"chainguard/internal/memory"
)

// Compression does not change what is read, and every error names its line.
func FuzzScan(f *testing.F) {
	testenv.Seed(f, old, "\ufeff{\"_metadata\": {\"collections\": [\"learnings\"]}}\r\n"+old,
		`{"documents": [`+old+`, {"metadata": {"files": ["/a", "b"]}}], "metadata": {}}`)
	dir := f.TempDir()
	read := func(t *testing.T, text string) (found []memory.Note, err error) {
		testenv.Write(t, dir, "export", text)
		err = scan(t.Context(), filepath.Join(dir, "export"), func(header) {}, func(d document) error {
			found = append(found, d.note())
			return nil
		})
		return found, err
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, err := read(t, text)
		for _, note := range found {
			if slices.ContainsFunc(note.Files, func(file string) bool { return !filepath.IsLocal(file) }) {
				t.Errorf("%q lead outside", note.Files)
			}
		}
		if strings.HasPrefix(text, "\x1f\x8b") {
			return
		}
		if line := 0; err != nil {
			if _, _ = fmt.Sscanf(err.Error(), "line %d:", &line); line < 1 || line > 1+strings.Count(text, "\n") {
				t.Errorf("%v is not in the file", err)
			}
		} else if again, err := read(t, packed(text)); err != nil || !reflect.DeepEqual(again, found) {
			t.Errorf("packed, %v reads as %v, %v", found, again, err)
		}
	})
}

func TestAnyNotesSurviveExportAndImport(t *testing.T) {
	from, to := newProject(t), newProject(t)
	property.Check(t, func(r *rapid.T) {
		note := memory.Note{ID: rapid.SampledFrom([]string{"a", "b c", "日本", "x#1"}).Draw(r, "id"),
			Text:  "t" + property.Text().Draw(r, "text"),
			Title: property.Text().Draw(r, "title"), Kind: property.Text().Draw(r, "kind"),
			At:    time.UnixMilli(rapid.Int64Range(1, 4e12).Draw(r, "at")),
			Files: rapid.SliceOfN(rapid.SampledFrom([]string{"a.go", "src/é b.py"}), 0, 2).Draw(r, "files")}
		must(t, memory.Remember(from, note))
		done, err := Export(t.Context(), from, ExportOptions{Lines: rapid.Bool().Draw(r, "lines"),
			Compress: rapid.Bool().Draw(r, "compress")})
		must(t, err)
		defer os.Remove(done.Path)
		if _, err := Import(t.Context(), to, done.Path, ImportOptions{Replace: true}); err != nil {
			r.Fatal(err)
		}
		if got, want := fmt.Sprintf("%q", notes(t, to)), fmt.Sprintf("%q", notes(t, from)); got != want {
			r.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}
