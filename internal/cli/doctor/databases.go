package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/memory"
	"chainguard/internal/tools/database/target"
	"chainguard/internal/tools/research"
)

// readingTime bounds the reading of what cannot be rebuilt, and again of the caches.
const readingTime = 5 * time.Second

func (e *exam) databases() {
	if !e.home() {
		return
	}
	e.stores()
	e.caches()
	e.connection()
	e.snapshot()
}

func (e *exam) stores() {
	ctx, cancel := context.WithTimeout(e.ctx, readingTime)
	defer cancel()
	var intact []string
	for _, file := range []sqlite.File{e.Session.DB.File(), memory.Database(e.Session.Project), fixes.Database(e.Session), research.Database(e.Session)} {
		if textfile.Exists(file.Path) && e.verify(ctx, file) {
			intact = append(intact, filepath.Base(file.Path))
		}
		e.remains(file)
	}
	if len(intact) > 0 {
		e.ok("integrity", "Intact, in %s: %s.", e.Session.Project.Tree.StateDir, strings.Join(intact, ", "))
	}
}

func (e *exam) verify(ctx context.Context, file sqlite.File) bool {
	if err := checkWritable(file.Path); err != nil && !deniedBySandbox(err) {
		e.report(Fault, "integrity", fmt.Sprintf("A database cannot be written: %v.", err),
			"Make yourself its owner, with permission to read and write it.")
		return false
	}
	err := file.Verify(ctx)
	switch {
	case err == nil:
	case errors.Is(err, sqlite.ErrNewer):
		e.report(Fault, "format", file.Path+" was written by a newer Chainguard, and this one refuses it.",
			"Update the plugin, with /plugin in Claude Code.")
	case sqlite.IsDamaged(err):
		e.report(Fault, "integrity", file.Path+" is damaged.",
			"End the sessions in this project, and move it away with its -wal and -shm files; a new one will be created. `sqlite3 FILE .recover` may save some of it.")
	case errors.Is(err, sqlite.ErrLocked):
		e.report(Warning, "integrity", file.Path+" is locked by another process.", "If it stays so, close the program that has it open.")
	case ctx.Err() != nil:
		e.report(Note, "integrity", fmt.Sprintf("%s could not be read within %s.", file.Path, readingTime), "")
	default:
		e.report(Fault, "integrity", fmt.Sprintf("%s cannot be read: %v.", file.Path, err),
			"Fix the cause, or move it away; a new one will be created.")
	}
	return err == nil
}

func (e *exam) remains(file sqlite.File) {
	remains := file.Remains()
	for _, path := range remains.SetAside {
		e.report(Warning, "set-aside", "A damaged database was set aside as "+path+".",
			"`sqlite3 FILE .recover` may save some of it. Delete it once you need it no more.")
	}
	if count := len(remains.Rejected); count > 0 {
		e.report(Warning, "spool", fmt.Sprintf("%s to %s could not be applied.", words.Count(count, "write"), filepath.Base(file.Path)),
			"Look at the .rejected files in "+filepath.Dir(remains.Rejected[0])+", then delete them.")
	}
	if len(remains.Waiting) == 0 {
		return
	}
	// While sessions run, a queued write is applied within moments.
	if oldest, err := os.Stat(remains.Waiting[0]); err == nil && time.Since(oldest.ModTime()) > time.Minute {
		e.report(Warning, "spool", fmt.Sprintf("Waiting for %s: %s, the first made %s.", file.Path, words.Count(len(remains.Waiting), "write"),
			ago(oldest.ModTime())),
			"Its next use applies them. If they stay, close the program that holds its lock.")
	}
}

func (e *exam) caches() {
	ctx, cancel := context.WithTimeout(e.ctx, readingTime)
	defer cancel()
	folder := filepath.Join(e.Session.Project.Tree.StateDir, "cache")
	intact := 0
	unread := 0
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) != ".db" {
			return nil
		}
		switch err := (sqlite.File{Path: path}).Verify(ctx); {
		case err == nil:
			intact++
		case ctx.Err() != nil, errors.Is(err, sqlite.ErrLocked):
			unread++
		case !errors.Is(err, fs.ErrNotExist):
			e.report(Warning, "caches", fmt.Sprintf("%s: %v.", path, err), "Delete "+folder+"; it is rebuilt.")
		}
		return nil
	})
	if unread > 0 {
		e.report(Note, "caches", "Too large or too busy to be read now: "+words.Count(unread, "cache")+".", "")
	}
	if intact > 0 {
		e.ok("caches", "Intact: %s.", words.Count(intact, "cache"))
	}
}

// connection neither connects nor asks the keychain, which might open a dialog.
func (e *exam) connection() {
	saved, err := target.LoadSaved(e.Session.Project.Tree.StateDir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		e.report(Fault, "connection", "The saved connection in "+dbschema.ConnectionPath(e.Session.Project.Tree.StateDir)+" cannot be read.",
			"Run "+e.command("db forget")+", and connect again.")
	case saved.Engine == dbschema.SQLite && !textfile.Exists(saved.Database):
		e.report(Warning, "connection", "The saved database "+saved.Database+" is gone.", "Connect to another, or run: "+e.command("db forget"))
	default:
		e.ok("connection", "Saved connection, not tried: %s.", saved.Target)
	}
}

func (e *exam) snapshot() {
	if !dbschema.Exists(e.Session.Project.Tree.StateDir) {
		return
	}
	refresh := "Run: " + e.command("db schema --refresh")
	switch snapshot, err := dbschema.Load(e.Session.Project.Tree.StateDir, nil); {
	case err != nil:
		e.report(Fault, "schema", "The schema snapshot cannot be read, so SQL is not checked.", refresh)
	case snapshot.Stale:
		e.report(Warning, "schema", "The schema snapshot, taken "+ago(snapshot.Taken)+", is out of date, so SQL is not checked.", refresh)
	default:
		e.ok("schema", "The schema snapshot has %s and was taken %s.", words.Count(len(snapshot.Tables), "table"), ago(snapshot.Taken))
	}
}
