//go:build linux

package main

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	_ "modernc.org/sqlite"
)

// audit compares the store with the ledger, once all sessions have ended.
func (w *world) audit() []string {
	stored, damage := w.stored()
	faults := slices.Concat(w.faults, strays(10*time.Second), damage, w.mixUps(), w.leftovers())
	for f := range w.promised {
		if !stored[f] {
			faults = append(faults, "an acknowledged write was lost: "+string(f))
		}
	}
	slices.Sort(faults)
	return faults
}

// rows returns each row of a query as its one text.
func rows(path, query string) (texts []string, err error) {
	db, err := sql.Open("sqlite", "file:"+path+"?mode=ro&_pragma=busy_timeout(60000)")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	found, err := db.Query(query)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	for found.Next() {
		var text string
		if err := found.Scan(&text); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, found.Err()
}

func (w *world) stateDir() string {
	found, _ := filepath.Glob(filepath.Join(w.home, "projects", "*"))
	return strings.Join(found, " and ") // two would be a fault, and open as nothing
}

func (w *world) stateDB() string { return filepath.Join(w.stateDir(), "state.db") }

// stored reads all facts, through the command line where that shows them, and says what cannot be read.
func (w *world) stored() (facts map[fact]bool, damage []string) {
	facts = map[fact]bool{}
	tokens := regexp.MustCompile(`agent\d+-\d+-n\d+`)
	list := func(kind, dir string, args ...string) {
		output, err := w.run(dir, filepath.Join(w.plugin, "build", "chainguard"), append(args, "--json")...)
		if err != nil {
			damage = append(damage, "a file is damaged: "+err.Error())
		}
		for _, token := range tokens.FindAllString(output, -1) {
			facts[factOf(kind, token)] = true
		}
	}
	list("learning", w.worktrees[0], "memory", "learnings")
	list("instinct", w.worktrees[0], "instinct", "list")
	for _, dir := range w.worktrees {
		list("card "+dir, dir, "board", "list")
		list("checkpoint "+dir, dir, "checkpoint")
	}
	found, err := rows(w.stateDB(), `
		SELECT concat_ws(' ', 'change', session, worktree, path, latest) FROM tasks JOIN changes ON task = id
		UNION SELECT concat_ws(' ', 'criterion', session, scope ->> 'description', scope ->> '$.criteria[0].item') FROM tasks WHERE scope != ''
		UNION SELECT concat_ws(' ', 'claim', session, key) FROM tasks JOIN entries ON task = id WHERE kind = 'claim'
		UNION SELECT concat_ws(' ', 'receipt', session, receipt ->> 'description') FROM tasks WHERE receipt != ''`)
	if err != nil {
		damage = append(damage, "a file is damaged: state.db: "+err.Error())
	}
	for _, text := range found {
		facts[fact(text)] = true
	}
	w.eachFile(func(path string, _ int64) {
		if filepath.Ext(path) == ".db" {
			if verdict, err := rows(path, "PRAGMA integrity_check"); !slices.Equal(verdict, []string{"ok"}) {
				damage = append(damage, fmt.Sprintf("a file is damaged: %s: %v %v", path, verdict, err))
			}
		}
	})
	return facts, damage
}

// mixUps finds tasks that hold another session's scope, or are certain of another's change.
func (w *world) mixUps() (faults []string) {
	// A server that no hook has told of a session keeps a task for its connection.
	scopes, scopesErr := rows(w.stateDB(), `SELECT session || ' holds ' || (scope ->> 'description') FROM tasks
		WHERE scope != '' AND session NOT GLOB 'connection-*' AND scope ->> 'description' NOT GLOB session || '-n*'`)
	changes, changesErr := rows(w.stateDB(), `SELECT session || ' is blamed for file ' || path || ' ' || latest FROM tasks JOIN changes ON task = id
		WHERE certain AND path NOT GLOB substr(session, 1, instr(session, '-') - 1) || '/*'`)
	for _, text := range slices.Concat(scopes, changes) {
		if _, change, _ := strings.Cut(text, " is blamed for "); !w.unseen[fact(change)] {
			faults = append(faults, "sessions were mixed up: "+text)
		}
	}
	if err := errors.Join(scopesErr, changesErr); err != nil {
		faults = append(faults, "mix-ups could not be looked for: "+err.Error())
	}
	return faults
}

// leftovers finds what must be gone once every session has ended. Drafts in the
// project's state and the caches go by age, so growth judges those.
func (w *world) leftovers() (faults []string) {
	state := w.stateDir()
	w.eachFile(func(path string, _ int64) {
		switch class := classOf(path); {
		case strings.Contains(path, ".damaged-"):
			faults = append(faults, "a file is damaged: "+path)
		case class == spoolFiles, class == callRecords, class == drafts && !strings.HasPrefix(path, state) && !strings.HasPrefix(path, w.home+"/cache"):
			faults = append(faults, "a file was left: "+path)
		}
	})
	return faults
}

func (w *world) eachFile(visit func(path string, size int64)) {
	_ = filepath.WalkDir(w.disk.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // a server has just removed it
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			visit(path, info.Size())
		}
		return nil
	})
}
