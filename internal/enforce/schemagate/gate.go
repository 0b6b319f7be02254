// Package schemagate makes the agent see the real database schema before it changes
// that schema, and notices the commands that make the snapshot stale.
package schemagate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/workspace"
	"chainguard/internal/task"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const (
	// liveFor is how long a look at the schema counts under `gate: live`.
	liveFor = 10 * time.Minute

	// maxRefusal is the most characters in a refusal.
	maxRefusal = 980
)

// MarkSeen notes that the session's agent has asked the database for its schema.
// An attempt that failed counts too, or a server that is down would stop all work.
func MarkSeen(s *session.Session) error {
	return s.Write(note.SchemaSeen.SetNow(s), note.LiveSchemaSeen.SetNow(s))
}

// hasSeenSchema reports whether the agent's last look at the schema still counts. By default it counts until its task ends.
func hasSeenSchema(s *session.Session) bool {
	if s.Project.Config.Database.Gate == "live" {
		return time.Since(note.LiveSchemaSeen.Get(s)) < liveFor
	}
	at := note.SchemaSeen.Get(s)
	tasks, _ := task.Recent(s, 10)
	return !at.IsZero() && !slices.ContainsFunc(tasks, func(t *task.Task) bool { return t.State != task.Open && t.Updated.After(at) })
}

// Refusal returns why the writes must wait, or "". incoming returns the text of the edit or command.
func Refusal(s *session.Session, writes []shell.Write, incoming func() string) string {
	if len(writes) == 0 || s.Project.Config.Database.Gate == "off" || !dbschema.Exists(s.Project.Tree.StateDir) {
		return ""
	}
	for _, write := range writes {
		tree, path, inside := s.Project.Locate(project.Resolve(write.Path))
		byName := dbschema.IsSQL(path) || dbschema.IsMigration(path)
		if !inside || write.Remove || write.Tree || (!byName && !dbschema.MayDefineTables(path)) {
			continue
		}
		present, _ := textfile.Read(tree.Abs(path), workspace.MaxFileSize) // it may be new
		if !byName && !dbschema.DefinesTables(path, incoming()+string(present)) {
			continue
		}
		if hasSeenSchema(s) {
			return ""
		}
		return explain(s, path, incoming(), string(present))
	}
	return ""
}

// explain returns the refusal for a path, with the tables that the change concerns.
func explain(s *session.Session, path, incoming, present string) string {
	if s.Project.Config.Database.Gate == "live" {
		if s.CannotStore() {
			return ""
		}
		return fmt.Sprintf("This project requires a look at the live schema within 10 minutes before %s is changed. "+
			"Call chainguard_db_schema or chainguard_db_table, then try again.", words.Line(path, 200))
	}
	inEdit := dbschema.MentionsIn(incoming + " " + strings.ReplaceAll(path, "_", " "))
	inFile := dbschema.MentionsIn(present + " " + path + " " + incoming)
	snapshot, err := dbschema.Load(s.Project.Tree.StateDir, func(name string) bool { return inEdit.HasTable(name) || inFile.HasTable(name) })
	if err != nil {
		s.Warn(err.Error())
		return ""
	}
	// Without the note, the next try would be refused again.
	if s.DB.WriteNow(note.SchemaSeen.SetNow(s)) != nil {
		return ""
	}
	var first, second []*dbschema.Table
	for _, t := range snapshot.Tables {
		if inEdit.HasTable(t.Name) {
			first = append(first, t)
		} else if inFile.HasTable(t.Name) {
			second = append(second, t)
		}
	}
	text := fmt.Sprintf("Blocked once, so that you see the real schema before changing %s. "+
		"Check your edit against it and try again; it will pass.", words.Line(path, 120))
	if snapshot.Stale {
		text += " This snapshot is stale; chainguard_db_schema refreshes it."
	}
	return text + show(snapshot, append(first, second...), maxRefusal-len(text))
}

// show writes as many tables as fit, and names the rest.
func show(snapshot *dbschema.Snapshot, tables []*dbschema.Table, room int) string {
	const more = "\nchainguard_db_table shows any table in full."
	const forNames = 150
	var text string
	label := "\nAlso concerned: "
	rest := tables
	for len(rest) > 0 {
		line := "\n" + snapshot.Brief(rest[0])
		left := room - len(text) - len(more) - forNames
		if text != "" && len(line) > left {
			break
		}
		text += words.Clip(line, left)
		rest = rest[1:]
	}
	if len(tables) == 0 {
		label = "\nIt names no existing table. The database has: "
		rest = snapshot.Tables
	}
	if len(rest) > 0 {
		var names []string
		for _, t := range rest {
			names = append(names, snapshot.FullName(t.Schema, t.Name))
		}
		text += label + words.Line(words.Some(names, 30, ", "), room-len(text)-len(more)-len(label)-20)
	}
	return text + more
}
