package note

import (
	"database/sql"
	"encoding/json"
	"strconv"
	"time"

	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// A key names a note. A note that is unset, or in a database that cannot be read, has its type's zero value.
type key struct {
	name string

	// shared is set if the note belongs to the project and not to one session.
	shared bool
}

func (k key) owner(s *session.Session) string {
	if k.shared {
		return ""
	}
	return s.ID
}

func (k key) child(name string) key { return key{name: k.name + name, shared: k.shared} }

func (k key) get(s *session.Session) string { return k.getFor(s, k.owner(s)) }

func (k key) getFor(s *session.Session, owner string) (value string) {
	_ = statedb.Each(s.DB, func(rows *sql.Rows) error { return rows.Scan(&value) },
		"SELECT value FROM notes WHERE session = ? AND key = ?", owner, k.name)
	return value
}

func (k key) set(s *session.Session, value string) session.Op {
	if value == "" {
		return statedb.Do("DELETE FROM notes WHERE session = ? AND key = ?", k.owner(s), statedb.Key(k.name))
	}
	return statedb.Do("INSERT OR REPLACE INTO notes VALUES(?, ?, ?, ?)", k.owner(s), statedb.Key(k.name), value, time.Now().UnixMilli())
}

// withPrefix selects the notes of owner ?1 whose names start with ?2. It is a range, so it uses the index.
const withPrefix = " FROM notes WHERE session = ?1 AND key >= ?2 AND key < ?2 || char(1114111)"

// children returns the notes whose names start with k's, keyed by the rest of the name.
func (k key) children(s *session.Session) (map[string]string, error) {
	values := map[string]string{}
	err := statedb.Each(s.DB, func(rows *sql.Rows) error {
		var name, value string
		if err := rows.Scan(&name, &value); err != nil {
			return err
		}
		values[name[len(k.name):]] = value
		return nil
	}, "SELECT key, value"+withPrefix, k.owner(s), k.name)
	return values, err
}

// A Text is a note that holds a string.
type Text struct{ key key }

// Get returns the text, or "".
func (n Text) Get(s *session.Session) string { return n.key.get(s) }

// Set stores the text. An empty text removes the note.
func (n Text) Set(s *session.Session, text string) session.Op { return n.key.set(s, text) }

// A Flag is a note that is set or not.
type Flag struct{ key key }

// IsSet reports whether the flag is set.
func (n Flag) IsSet(s *session.Session) bool { return n.key.get(s) != "" }

// IsSetFor reports whether the flag is set for the session with the given id.
func (n Flag) IsSetFor(s *session.Session, id string) bool { return n.key.getFor(s, id) != "" }

// Set sets the flag.
func (n Flag) Set(s *session.Session) session.Op { return n.key.set(s, "yes") }

// Clear clears the flag.
func (n Flag) Clear(s *session.Session) session.Op { return n.key.set(s, "") }

// A Time is a note that holds when something last happened.
type Time struct{ key key }

// Get returns the time, or the zero time.
func (n Time) Get(s *session.Session) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, n.key.get(s))
	return at
}

// SetNow stores the current time.
func (n Time) SetNow(s *session.Session) session.Op {
	return n.key.set(s, time.Now().Format(time.RFC3339Nano))
}

// DueAgain reports whether coolDown has passed since the stored time. If so, it stores the current time.
func (n Time) DueAgain(s *session.Session, coolDown time.Duration) bool {
	return time.Since(n.Get(s)) >= coolDown && s.Write(n.SetNow(s)) == nil
}

// A JSON is a note that holds an encoded value.
type JSON struct{ key key }

// Load decodes the note into value, and reports whether there was one.
func (n JSON) Load(s *session.Session, value any) bool {
	return json.Unmarshal([]byte(n.key.get(s)), value) == nil
}

// Set stores value, which must be of a type that always marshals.
func (n JSON) Set(s *session.Session, value any) session.Op {
	encoded, _ := json.Marshal(value)
	return n.key.set(s, string(encoded))
}

// Clear removes the note.
func (n JSON) Clear(s *session.Session) session.Op { return n.key.set(s, "") }

// A Map is a family of text notes.
type Map struct{ prefix key }

// At returns the note with the given name.
func (n Map) At(name string) Text { return Text{n.prefix.child(name)} }

// All returns every text by its name.
func (n Map) All(s *session.Session) (map[string]string, error) { return n.prefix.children(s) }

// Counters is a family of numbers that parallel hooks can add to.
type Counters struct{ prefix key }

// Add adds amount to the counter with the given name.
func (n Counters) Add(s *session.Session, name string, amount int) session.Op {
	return statedb.Do("INSERT INTO notes VALUES(?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET value = value + ?3",
		n.prefix.owner(s), statedb.Key(n.prefix.child(name).name), amount, time.Now().UnixMilli())
}

// All returns every counter by its name.
func (n Counters) All(s *session.Session) (map[string]int, error) {
	texts, err := n.prefix.children(s)
	counts := make(map[string]int, len(texts))
	for name, text := range texts {
		counts[name], _ = strconv.Atoi(text) // only Add writes them
	}
	return counts, err
}

// Prune removes the session notes last written before idle, and those of sessions that ended before ended.
func Prune(idle, ended time.Time) session.Op {
	return statedb.Do(`DELETE FROM notes WHERE (session != '' AND at < ?1)
		OR (key != ?2 AND session IN (SELECT session FROM notes WHERE key = ?2 AND at < ?3))`,
		idle.UnixMilli(), Ended.key.name, ended.UnixMilli())
}
