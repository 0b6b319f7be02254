package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

// eraseTimeout is how long Erase waits for an index that is being built.
const eraseTimeout = 20 * time.Second

// Erase removes the remains of deleted notes from the files of memory.db and of every worktree's index.
func Erase(ctx context.Context, p *project.Project) error {
	if !textfile.Exists(notesPath(p)) {
		return nil
	}
	db, err := openNotes(p)
	if err == nil {
		err = errors.Join(db.Scrub(), db.Close())
	}
	for _, dir := range indexDirs(p) {
		err = errors.Join(err, eraseIn(ctx, p, dir))
	}
	if err != nil {
		return fmt.Errorf("the note is deleted, but traces of it are left on the disk until `chainguard memory cleanup` is run: %w", err)
	}
	return nil
}

// indexDirs returns the folders of every worktree's index.
func indexDirs(p *project.Project) (dirs []string) {
	caches := filepath.Dir(p.CacheDir(p.Tree))
	worktrees, _ := os.ReadDir(caches) // there may be none
	for _, cache := range worktrees {
		if dir := filepath.Join(caches, cache.Name(), indexFolder); textfile.IsDir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func eraseIn(ctx context.Context, p *project.Project, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, eraseTimeout)
	defer cancel()
	unlock, err := Lock(ctx, dir, Refreshing, true)
	if unlock == nil {
		return err
	}
	defer unlock()
	x, err := openToWrite(p, dir)
	if err != nil {
		return err
	}
	defer x.Close()
	known, err := x.Known(nil)
	if err != nil {
		return err
	}
	err = EachNote(p, "", func(note Note) error {
		delete(known, note.Key())
		return nil
	})
	if err != nil {
		return err
	}
	var gone Batch
	for key := range known {
		if IsNote(key) {
			gone.Removed = append(gone.Removed, key)
		}
	}
	if err := x.Store(gone); err != nil {
		return err
	}
	return x.Scrub()
}

// Scrub erases the remains of removed and replaced sources from the index's files.
func (x *Index) Scrub() error {
	if err := x.Compact(true); err != nil {
		return err
	}
	return x.db.Scrub()
}

// RedactNotes redacts the stored notes again, with the secrets that are known now.
func RedactNotes(p *project.Project) error {
	if !textfile.Exists(notesPath(p)) {
		return nil
	}
	db, err := openNotes(p)
	if err != nil {
		return err
	}
	db.Redactor = p.Redactor()
	err = db.Revise(sqlite.Column{Table: "notes", Name: "title"}, sqlite.Column{Table: "notes", Name: "text"})
	return errors.Join(err, db.WriteNow(newRevision()), db.Scrub(), db.Close())
}

// CleanFact is set in an index that holds no secret file. Without it, a refresh reads everything again.
const CleanFact = "skips secret files"

// EmptyIndexes erases the content of every index that lacks [CleanFact], and keeps its settings. It does not wait for a refresh.
func EmptyIndexes(ctx context.Context, p *project.Project) (err error) {
	for _, dir := range indexDirs(p) {
		err = errors.Join(err, empty(ctx, p, dir))
	}
	return err
}

func empty(ctx context.Context, p *project.Project, dir string) error {
	unlock, err := Lock(ctx, dir, Refreshing, false)
	if unlock == nil {
		return cmp.Or(err, sqlite.ErrLocked)
	}
	defer unlock()
	x, err := openToWrite(p, dir)
	if err != nil {
		return err
	}
	defer x.Close()
	if facts, err := x.Facts(); err != nil || facts[CleanFact] != "" {
		return err
	}
	known, err := x.Known(nil)
	if err != nil {
		return err
	}
	return errors.Join(x.Store(Batch{Removed: slices.Collect(maps.Keys(known))}), x.Scrub())
}
