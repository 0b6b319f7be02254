package task

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// A Change is what a task did to one file.
type Change struct {
	Path string `json:"-"`

	// Origin is the file before the task touched it, and Latest as the task left it.
	Origin worktree.Version `json:"-"`
	Latest worktree.Version `json:"-"`

	// Certain is set if the task answers for the change, and false if someone else is as likely to have made it.
	Certain bool      `json:"-"`
	At      time.Time `json:"-"`

	// Made is set if every step of the change came from a call that named the file. Otherwise it was, at least in part,
	// only seen during a call: even if Certain is set, it may hold what the user saved meanwhile.
	Made bool `json:"made,omitempty"`

	// Merged is set if a merge changed the file, or left a conflict in it.
	Merged bool `json:"merged,omitempty"`

	// Base is what findings are compared with: Origin, or the file as it was
	// after someone else's edit.
	Base worktree.Version `json:"base"`

	// Outside is set if the file was out of scope when it changed, and Protected
	// if it needed an approval that was not given.
	Outside   bool `json:"outside,omitempty"`
	Protected bool `json:"protected,omitempty"`

	// Exempt is set if the file changed only in modes that do not check code.
	Exempt bool `json:"exempt,omitempty"`

	// Findings are the task's own problems in the version Checked.
	Checked  worktree.Version     `json:"checked,omitempty"`
	Findings []diagnostic.Finding `json:"findings,omitempty"`

	// Depth says what the checks of that version left for the end of the turn.
	Depth Depth `json:"depth,omitzero"`
}

// A Depth says how far the checks of a file got. The zero value is all the way.
type Depth struct {
	// Screened is set if the exact parser has not seen the file, and Partial if some names were not looked up.
	Screened bool `json:"screened,omitempty"`
	Partial  bool `json:"partial,omitempty"`

	// StaleSchema is set if its queries were not checked, because the schema snapshot is out of date.
	StaleSchema bool `json:"stale_schema,omitempty"`
}

// Undone reports whether the task put the file back as it was.
func (c Change) Undone() bool { return c.Origin == c.Latest && c.Origin != worktree.Unknown }

// Change returns what the task did to one file, or nil. t may be nil.
func (t *Task) Change(s *session.Session, path string) *Change {
	if t == nil {
		return nil
	}
	changes, err := t.changes(s, " AND path = ?", path)
	if err != nil || len(changes) == 0 {
		return nil
	}
	return &changes[0]
}

func (t *Task) changes(s *session.Session, condition string, args ...any) ([]Change, error) {
	var changes []Change
	err := statedb.Each(s.DB, func(rows *sql.Rows) error {
		var change Change
		var at int64
		var detail []byte
		if err := rows.Scan(&change.Path, &change.Origin, &change.Latest, &change.Certain, &at, &detail); err != nil {
			return err
		}
		change.At = time.UnixMilli(at)
		err := json.Unmarshal(detail, &change)
		changes = append(changes, change)
		return err
	}, "SELECT path, origin, latest, certain, at, detail FROM changes WHERE task = ?"+condition, append([]any{t.ID}, args...)...)
	return changes, err
}

// ChangedFiles lists the paths that differ from before the task, according to the stored changes.
func (t *Task) ChangedFiles() []string {
	paths := []string{}
	for _, change := range t.Changes {
		if !change.Undone() {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// A Fingerprint is a hash of the changes that are certainly a task's own.
type Fingerprint string

// Fingerprint identifies a loaded task's own changes. Edits by anyone else do not alter it.
func (t *Task) Fingerprint() Fingerprint {
	var state []byte
	for _, change := range t.Changes {
		if change.Certain && !change.Undone() {
			state = fmt.Appendf(state, "%s\x00%s\x00", change.Path, change.Latest)
		}
	}
	return Fingerprint(worktree.VersionOf(state))
}

// CountChanges is the length of ChangedFiles, for a task that is not loaded.
func (t *Task) CountChanges(s *session.Session) (count int, err error) {
	err = statedb.Each(s.DB, func(rows *sql.Rows) error { return rows.Scan(&count) },
		"SELECT count(*) FROM changes WHERE task = ? AND origin != latest", t.ID)
	return count, err
}

// LastChange returns when a file of any open task last changed. With no change, it returns the Unix epoch.
func LastChange(s *session.Session) (time.Time, error) {
	var at sql.NullInt64
	err := statedb.Each(s.DB, func(rows *sql.Rows) error { return rows.Scan(&at) },
		"SELECT max(at) FROM changes WHERE task IN (SELECT id FROM tasks WHERE state = 'open')")
	return time.UnixMilli(at.Int64), err
}

// Record stores a change. If the file already has a change that is not undone, its origin is kept.
func (r Ref) Record(change Change) session.Op {
	return r.do(`INSERT INTO changes SELECT id, ?3, ?4, ?5, ?6, ?7, ?8`+ofOpenTask+
		`ON CONFLICT DO UPDATE SET origin = iif(origin = latest, ?4, origin), latest = ?5, certain = ?6, at = ?7, detail = ?8`,
		statedb.Key(change.Path), string(change.Origin), string(change.Latest), change.Certain, change.At.UnixMilli(), encode(change))
}

// Recheck stores a change's new findings, unless the file has changed again since.
func (r Ref) Recheck(change Change) session.Op {
	return r.do("UPDATE changes SET detail = ?3 WHERE path = ?4 AND latest = ?5 AND task IN (SELECT id"+ofOpenTask+")",
		encode(change), statedb.Key(change.Path), string(change.Latest))
}

// Forget removes a file from the task's changes.
func (r Ref) Forget(path string) session.Op {
	return r.do("DELETE FROM changes WHERE path = ?3 AND task IN (SELECT id"+ofOpenTask+")", path)
}

// ChangedElsewhere maps each file that the session changed in a worktree other than root to that worktree.
func ChangedElsewhere(s *session.Session, root string) (map[string]string, error) {
	worktrees := map[string]string{}
	err := statedb.Each(s.DB, func(rows *sql.Rows) error {
		var path, other string
		err := rows.Scan(&path, &other)
		worktrees[path] = other
		return err
	}, `SELECT path, worktree FROM tasks CROSS JOIN changes ON task = id
		WHERE session = ? AND worktree != ? AND certain AND origin != latest ORDER BY at`, s.ID, root)
	return worktrees, err
}

// ByOthers returns the files that other sessions changed in a worktree since the given time.
// Each has the version that they left, or Unknown if it is not certain that they changed it.
func ByOthers(s *session.Session, root string, since time.Time) (map[string]worktree.Version, error) {
	versions := map[string]worktree.Version{}
	err := statedb.Each(s.DB, func(rows *sql.Rows) error {
		var path string
		var version worktree.Version
		err := rows.Scan(&path, &version)
		versions[path] = version
		return err
	}, `SELECT path, iif(certain, latest, '') FROM tasks CROSS JOIN changes ON task = id
		WHERE worktree = ?1 AND session != ?2 AND updated >= ?3 AND at >= ?3 ORDER BY certain, at`, root, s.ID, since.UnixMilli())
	return versions, err
}
