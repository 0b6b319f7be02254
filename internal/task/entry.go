package task

import (
	"database/sql"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// An EntryKind is a class of things that are recorded about a task.
type EntryKind string

// The kinds of entry, with what their key and value hold.
const (
	Alert     EntryKind = "alert"     // any key; the message
	Amendment EntryKind = "amendment" // any key; how the terms of the task changed
	Claim     EntryKind = "claim"     // the criterion that the agent ticked
	Waiver    EntryKind = "waiver"    // an open item's id; the reason
	Breach    EntryKind = "breach"    // the id of an open item about a rule that the agent broke; its text
	Allowed   EntryKind = "allowed"   // a path outside the scope that the user allowed
	Request   EntryKind = "request"   // a hash of the routes and of the request; the result in one line
	Crash     EntryKind = "crash"     // a hash of a route that met a server error and has not passed since; the result in one line
	Elsewhere EntryKind = "elsewhere" // the path of a changed file outside the project; the same
	Prompt    EntryKind = "prompt"    // a hash of the value; the start of a prompt for which files were changed
	markEntry EntryKind = "mark"      // the name of a Mark; its value
)

const maxEntryText = 1000

// An Entry is one thing recorded about a task.
type Entry struct {
	Kind       EntryKind
	Key, Value string
}

func (t *Task) loadEntries(s *session.Session) error {
	t.Entries = nil
	return statedb.Each(s.DB, func(rows *sql.Rows) error {
		var entry Entry
		err := rows.Scan(&entry.Kind, &entry.Key, &entry.Value)
		t.Entries = append(t.Entries, entry)
		return err
	}, "SELECT kind, key, value FROM entries WHERE task = ? ORDER BY at", t.ID)
}

// Entry returns the value of a loaded entry, or "".
func (t *Task) Entry(kind EntryKind, key string) string {
	for _, entry := range t.Entries {
		if entry.Kind == kind && entry.Key == key {
			return entry.Value
		}
	}
	return ""
}

// StoredEntry is like [Task.Entry] for a task that is not loaded. t may be nil.
func (t *Task) StoredEntry(s *session.Session, kind EntryKind, key string) (value string) {
	if t != nil {
		_ = statedb.Each(s.DB, func(rows *sql.Rows) error { return rows.Scan(&value) },
			"SELECT value FROM entries WHERE task = ? AND kind = ? AND key = ?", t.ID, string(kind), key)
	}
	return value
}

// Values returns the values of all loaded entries of a kind, oldest first.
func (t *Task) Values(kind EntryKind) []string {
	var values []string
	for _, entry := range t.Entries {
		if entry.Kind == kind {
			values = append(values, entry.Value)
		}
	}
	return values
}

// Set stores an entry, replacing one with the same key.
func (r Ref) Set(kind EntryKind, key, value string) session.Op {
	return r.do("INSERT OR REPLACE INTO entries SELECT id, ?3, ?4, ?5, ?6"+ofOpenTask,
		string(kind), statedb.Key(key), words.Line(value, maxEntryText), time.Now().UnixNano())
}

// Add stores one more entry of a kind.
func (r Ref) Add(kind EntryKind, value string) session.Op { return r.Set(kind, newID(), value) }

// Clear removes the entry with a key or, for "", all of the kind.
func (r Ref) Clear(kind EntryKind, key string) session.Op {
	return r.do("DELETE FROM entries WHERE kind = ?3 AND ?4 IN ('', key) AND task IN (SELECT id"+ofOpenTask+")",
		string(kind), statedb.Key(key))
}
