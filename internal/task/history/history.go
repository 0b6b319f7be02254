// Package history is the project's record of what happened. All of it is redacted.
package history

import (
	"database/sql"
	"encoding/json"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// A Kind is the class of an event.
type Kind string

// The kinds of event.
const (
	Refused   Kind = "refused"   // a tool call or a finish was refused
	Asked     Kind = "asked"     // the user was asked
	Continued Kind = "continued" // the gate kept a turn going
	Observed  Kind = "observed"  // observe-only mode allowed what would have been blocked
	Changed   Kind = "changed"
	Found     Kind = "found"
	Ran       Kind = "ran"
	Requested Kind = "requested"
	Failed    Kind = "failed" // a command that ran no tests
	Scoped    Kind = "scope"
	Waived    Kind = "waived"
	Closed    Kind = "closed"
	Approved  Kind = "approved"
	Switched  Kind = "switched"
)

const maxSubject, maxText = 300, 2000

// An Event is one line of the history.
type Event struct {
	At      time.Time `json:"at"`
	Session string    `json:"session"`
	Task    string    `json:"task"`
	Kind    Kind      `json:"kind"`

	// Subject is the file, command or tool concerned.
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

// Add records an event under the session's open task, if it has one.
func Add(s *session.Session, kind Kind, subject, text string) session.Op {
	// The texts are redacted before they are cut, because half a secret may not be recognised.
	text = redact.In(subject).Hide(text)
	return statedb.Do(`INSERT INTO events(at, session, task, kind, subject, text) VALUES(?1, ?2,
		coalesce((SELECT id FROM tasks WHERE session = ?2 AND state = 'open' ORDER BY updated DESC LIMIT 1), ''), ?3, ?4, ?5)`,
		time.Now().UnixMilli(), s.ID, string(kind),
		words.Line(s.Project.Redact(subject), maxSubject), words.Clip(s.Project.Redact(text), maxText))
}

// A Filter selects events. An empty field matches all of them.
type Filter struct {
	Session, Task string
	Kinds         []Kind
	Limit         int
}

// List returns the latest events, newest first.
func List(s *session.Session, filter Filter) ([]Event, error) {
	kinds, err := json.Marshal(filter.Kinds)
	if err != nil {
		return nil, err
	}
	events := []Event{}
	err = statedb.Each(s.DB, func(rows *sql.Rows) error {
		var event Event
		var at int64
		err := rows.Scan(&at, &event.Session, &event.Task, &event.Kind, &event.Subject, &event.Text)
		event.At = time.UnixMilli(at)
		events = append(events, event)
		return err
	}, `SELECT at, session, task, kind, subject, text FROM events
		WHERE ?1 IN ('', session) AND ?2 IN ('', task) AND (?3 = 'null' OR kind IN (SELECT value FROM json_each(?3)))
		ORDER BY id DESC LIMIT ?4`, filter.Session, filter.Task, string(kinds), filter.Limit)
	return events, err
}

// TasksBySubject counts, for each subject of a kind of event, the tasks that had one.
func TasksBySubject(s *session.Session, kind Kind) map[string]int {
	counts := map[string]int{}
	_ = statedb.Each(s.DB, func(rows *sql.Rows) error {
		var subject string
		var tasks int
		err := rows.Scan(&subject, &tasks)
		counts[subject] = tasks
		return err
	}, "SELECT subject, count(DISTINCT task) FROM events WHERE kind = ? GROUP BY subject", string(kind))
	return counts
}

// Prune drops the events that exceed the config's limits on age and count.
func Prune(s *session.Session) session.Op {
	limits := s.Project.Config.History
	return statedb.Do("DELETE FROM events WHERE at < ? OR id <= (SELECT max(id) FROM events) - ?",
		time.Now().AddDate(0, 0, -limits.KeepDays).UnixMilli(), limits.MaxEvents)
}

// Excess returns how many events exceed the config's limit, and when the latest of them was.
func Excess(s *session.Session) (count int, latest time.Time, err error) {
	err = statedb.Each(s.DB, func(rows *sql.Rows) error {
		var at int64
		err := rows.Scan(&count, &at)
		latest = time.UnixMilli(at)
		return err
	}, `SELECT id + 1 - (SELECT min(id) FROM events), at FROM events
		WHERE id <= (SELECT max(id) FROM events) - ? ORDER BY id DESC LIMIT 1`, s.Project.Config.History.MaxEvents)
	return count, latest, err
}
