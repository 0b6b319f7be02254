package archive

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/memory"
	"chainguard/internal/project"
)

// A backup is an export of the notes from before an import that may remove some.
type backup struct {
	path  string
	notes []memory.Note
}

func takeBackup(ctx context.Context, p *project.Project) (b backup, err error) {
	err = memory.EachNote(p, "", func(note memory.Note) error {
		b.notes = append(b.notes, note)
		return nil
	})
	if err != nil || len(b.notes) == 0 {
		return b, err
	}
	options := ExportOptions{notesOnly: true}
	b.path = filepath.Join(dir(p), strings.Replace(filepath.Base(options.defaultPath(p)), "memory_export", "before_import", 1))
	options.Path = b.path
	if _, err := Export(ctx, p, options); err != nil {
		return b, fmt.Errorf("no copy of what it would replace can be kept: %w", err)
	}
	return b, nil
}

// settle adds the notes that are gone to the import's result. If none is, it deletes the backup.
func (b backup) settle(p *project.Project, done *Imported) {
	if b.path == "" {
		return
	}
	key := func(note memory.Note) [3]string { return [3]string{string(note.Collection), note.ID, note.Text} }
	kept := map[[3]string]bool{}
	// After an error, notes count as gone, and so the backup stays.
	_ = memory.EachNote(p, "", func(note memory.Note) error {
		kept[key(note)] = true
		return nil
	})
	var gone []string
	for _, note := range b.notes {
		if !kept[key(note)] {
			gone = append(gone, fmt.Sprintf("%q", words.Line(cmp.Or(note.Title, note.Text), 60)))
		}
	}
	if done.Removed = len(gone); done.Removed == 0 {
		_ = textfile.Remove(b.path) // it would only take up room
		return
	}
	done.Backup = b.path
	done.removed = words.Some(gone, 3, ", ")
}
