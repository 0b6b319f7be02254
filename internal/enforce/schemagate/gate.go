// Package schemagate shows the agent the real database schema when it changes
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

	// maxMessage is the most characters in a notice or a refusal.
	maxMessage = 980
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

// BeforeWrites returns, according to db.gate, the tables that the writes concern or the reason why they must wait.
func BeforeWrites(s *session.Session, agent string, writes []shell.Write, edit func() Edit) (notice, refusal string) {
	setting := s.Project.Config.Database.Gate
	if len(writes) == 0 || setting == "off" || !dbschema.Exists(s.Project.Tree.StateDir) {
		return "", ""
	}
	c, found := firstSchemaChange(s, writes, edit)
	switch {
	case !found || hasSeenSchema(s):
		return "", ""
	case setting == "show":
		return showOnce(s, agent, c), ""
	case setting == "once":
		return "", refuseOnce(s, c)
	case s.CannotStore():
		return "", ""
	}
	return "", fmt.Sprintf("This project requires a look at the live schema within 10 minutes before %s is changed. "+
		"Call chainguard_db_schema or chainguard_db_table, then try again.", words.Line(c.path, 200))
}

func firstSchemaChange(s *session.Session, writes []shell.Write, edit func() Edit) (change, bool) {
	for _, write := range writes {
		tree, path, inside := s.Project.Locate(project.Resolve(write.Path))
		byName := dbschema.IsSQL(path) || dbschema.IsMigration(path)
		if !inside || write.Remove || write.Tree || (!byName && !dbschema.MayDefineTables(path)) {
			continue
		}
		present, _ := textfile.Read(tree.Abs(path), workspace.MaxFileSize) // it may be new
		c := change{Edit: edit(), path: path, present: string(present)}
		if byName || dbschema.DefinesTables(path, c.Text+c.present) {
			return c, true
		}
	}
	return change{}, false
}

// showOnce returns the tables that a change concerns, unless the agent has been shown the most relevant one.
func showOnce(s *session.Session, agent string, c change) string {
	snapshot, tables := c.concerned(s)
	key := func(t *dbschema.Table) string { return "table:" + task.ItemID(snapshot.Brief(t)) }
	shown := note.Shown(s, agent)
	if len(tables) == 0 || shown[key(tables[0])] {
		return ""
	}
	tables = slices.DeleteFunc(tables, func(t *dbschema.Table) bool { return shown[key(t)] })
	text := withTables("the database has these tables now. Check your change to "+words.Line(c.path, 120)+" against them.", snapshot, tables)
	ops := []session.Op{note.MarkShown(s, agent, key(tables[0]))}
	for _, t := range tables[1:] {
		if strings.Contains(text, snapshot.Brief(t)) {
			ops = append(ops, note.MarkShown(s, agent, key(t)))
		}
	}
	_ = s.Write(ops...) // at worst they are shown again
	return text
}

func refuseOnce(s *session.Session, c change) string {
	snapshot, tables := c.concerned(s)
	// Without the note, the next try would be refused again.
	if snapshot == nil || s.DB.WriteNow(note.SchemaSeen.SetNow(s)) != nil {
		return ""
	}
	return withTables(fmt.Sprintf("Blocked once, so that you see the real schema before changing %s. "+
		"Check your edit against it and try again; it will pass.", words.Line(c.path, 120)), snapshot, tables)
}

func withTables(text string, snapshot *dbschema.Snapshot, tables []*dbschema.Table) string {
	if snapshot.Stale {
		text += " This snapshot is stale; chainguard_db_schema refreshes it."
	}
	return text + show(snapshot, tables, maxMessage-len(text))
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
