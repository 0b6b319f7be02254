package task

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/textfile"
	"chainguard/internal/task/history"
	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// Baselines, snapshots and runs are kept as long as their task's events are, within these limits.
// The minimum protects a file that a hook has written but not referred to yet.
const (
	maxKeepTime = 14 * 24 * time.Hour
	minKeepTime = 10 * time.Second
)

// Prune removes old state, once a day and whenever the history is 10% over its limit.
// Tasks and their receipts are kept.
func Prune(s *session.Session) error {
	if err := prune(s); !errors.Is(err, sqlite.ErrLocked) {
		return err
	}
	return nil // the next caller does it
}

func prune(s *session.Session) error {
	now := time.Now()
	today := now.Format(time.DateOnly)
	idle := now.Add(-maxKeepTime)
	expired := now.AddDate(0, 0, -s.Project.Config.History.KeepDays)
	excess, forgotten, err := history.Excess(s)
	if err != nil || !s.DB.Exists() {
		return err
	}
	if note.PrunedOn.Get(s) == today && excess <= s.Project.Config.History.MaxEvents/10 {
		return nil
	}
	cutoff := min(max(idle.UnixMilli(), expired.UnixMilli(), forgotten.UnixMilli()), now.Add(-minKeepTime).UnixMilli())
	err = s.DB.WriteNow(note.PrunedOn.Set(s, today), history.Prune(s),
		// A session that was killed never said that it ended.
		statedb.Do("UPDATE tasks SET state = 'ended' WHERE state = 'open' AND scope = '' AND updated < ?", idle.UnixMilli()),
		statedb.Do("DELETE FROM runs WHERE at < ? AND task NOT IN (SELECT id FROM tasks WHERE state = 'open')", cutoff),
		statedb.Do(`DELETE FROM runs WHERE task != '' AND id IN (SELECT id FROM
			(SELECT id, row_number() OVER (PARTITION BY task ORDER BY id DESC) AS age FROM runs) WHERE age > ?)`, maxRuns),
		statedb.Do("DELETE FROM runs WHERE at < ?", expired.UnixMilli()),
		// A closed task's findings quote source lines. Its receipt has all that is shown of them.
		statedb.Do(`UPDATE changes SET detail = json_remove(detail, '$.findings', '$.checked') WHERE detail ->> 'findings' IS NOT NULL
			AND task IN (SELECT id FROM tasks WHERE state != 'open' AND updated < ?)`, expired.UnixMilli()),
		note.Prune(idle, time.UnixMilli(cutoff)))
	if err != nil {
		return err
	}
	session.PruneMarkers(s.Project.Tree.StateDir, idle)
	textfile.SweepTempFiles(s.Project.Tree.StateDir, time.UnixMilli(cutoff))
	textfile.SweepTempFiles(s.Project.SharedCacheDir(), time.UnixMilli(cutoff))
	return errors.Join(pruneBaselines(s, time.UnixMilli(cutoff)), pruneCaches(s))
}

func pruneBaselines(s *session.Session, cutoff time.Time) error {
	// The calls are read first: one that ends meanwhile has stored its changes by then.
	var inUse, starts []string
	for _, call := range s.Calls.All() {
		starts = append(starts, call.Snapshot)
		for _, version := range call.Files {
			inUse = append(inUse, string(version))
		}
		for _, version := range call.Watched {
			inUse = append(inUse, string(version))
		}
	}
	stored, storedErr := column(s, `WITH live AS
		(SELECT origin, detail FROM tasks CROSS JOIN changes ON id = task WHERE state = 'open' OR updated >= ?)
		SELECT origin FROM live UNION SELECT detail ->> 'base' FROM live UNION SELECT snapshot FROM runs`, cutoff.UnixMilli())
	hookless, err := column(s, "SELECT scope ->> 'snapshot' FROM tasks WHERE state = 'open' AND scope != ''")
	if err = errors.Join(err, storedErr); err != nil || s.DB.Behind() {
		return err
	}
	s.Project.Tree.Prune(cutoff, append(inUse, stored...), append(starts, hookless...))
	return nil
}

// pruneCaches removes the indexes of worktrees that are gone.
func pruneCaches(s *session.Session) error {
	roots, err := column(s, "SELECT DISTINCT worktree FROM tasks")
	for _, root := range roots {
		if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
			_ = os.RemoveAll(s.Project.CacheDir(s.Project.TreeAt(root))) // what stays is only wasted space
		}
	}
	return err
}

func column(s *session.Session, query string, args ...any) (values []string, err error) {
	err = statedb.Each(s.DB, func(rows *sql.Rows) error {
		var value sql.NullString
		err := rows.Scan(&value)
		values = append(values, value.String)
		return err
	}, query, args...)
	return values, err
}
