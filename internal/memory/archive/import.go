package archive

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/memory"
	"chainguard/internal/project"
)

// ImportOptions configure an import. The zero value adds new documents and changes nothing else.
type ImportOptions struct {
	// Replace first empties the collections that the export contains.
	Replace bool

	// Overwrite lets a document replace one with the same id.
	Overwrite bool
}

// Imported counts an export's documents by what the import did with them.
type Imported struct {
	Imported int `json:"imported"`

	// Skipped counts documents that were already stored, or that describe files which this project indexes itself.
	Skipped int `json:"skipped"`

	// Removed counts the notes that were deleted or overwritten, and Backup is the export that has them.
	Removed int    `json:"removed"`
	Backup  string `json:"backup,omitempty"`

	// removed names the first few of them.
	removed string
}

// Text returns a summary of the import.
func (i Imported) Text() string {
	text := fmt.Sprintf("Imported %s; skipped %d that this project already has.", words.Count(i.Imported, "document"), i.Skipped)
	if i.Removed > 0 {
		text += fmt.Sprintf("\nRemoved or replaced %s: %s.\nTo get them back: chainguard memory import --overwrite %s",
			words.Count(i.Removed, "document"), i.removed, words.ShellWord(filepath.Base(i.Backup)))
	}
	return text
}

// Import stores the documents of an export as notes, in one transaction. file is a path, or the name of an
// export that [List] returns. Vectors in the file are ignored, because their model is unknown.
func Import(ctx context.Context, p *project.Project, file string, o ImportOptions) (done Imported, err error) {
	path := locate(p, file)
	// The first pass finds errors before anything is locked. It also reads the header, which may come last.
	var collections []memory.Collection
	err = scan(ctx, path, func(h header) { collections = append(collections, h.Collections...) }, func(d document) error {
		if !slices.Contains(collections, d.Collection) {
			collections = append(collections, d.Collection)
		}
		return d.check()
	})
	var before backup
	if err == nil && (o.Replace || o.Overwrite) {
		before, err = takeBackup(ctx, p)
	}
	if err == nil {
		err = memory.LoadNotes(p, func(load memory.Load) error {
			for i := 0; o.Replace && i < len(collections); i++ {
				if err := load.Clear(collections[i]); err != nil {
					return err
				}
			}
			return scan(ctx, path, func(header) {}, func(d document) (err error) {
				added := false
				if note := d.note(); !isRebuilt(p, note) {
					added, err = load.Add(note, o.Overwrite)
				}
				if added {
					done.Imported++
				} else {
					done.Skipped++
				}
				return err
			})
		})
	}
	before.settle(p, &done)
	if err != nil {
		return Imported{}, fmt.Errorf("%s: %w. Nothing was imported", file, err)
	}
	return done, nil
}

func locate(p *project.Project, file string) string {
	path := project.Absolute(p.Start, file)
	if _, err := os.Stat(path); err != nil {
		for _, export := range List(p) {
			if filepath.Base(export.Path) == file {
				return export.Path
			}
		}
	}
	return path
}

// isRebuilt reports whether the index generates this document itself, so that it need not be imported.
func isRebuilt(p *project.Project, note memory.Note) bool {
	if note.Collection == memory.Learnings || len(note.Files) == 0 {
		return note.ID == detectedID
	}
	return textfile.Exists(p.Tree.Abs(note.Files[0]))
}
