package task

import (
	"database/sql"
	"time"

	"chainguard/internal/history"
	"chainguard/internal/session"
	"chainguard/internal/store"
)

// workingData is how long baselines and snapshots outlive their task.
const workingData = 14 * 24 * time.Hour

// Prune bounds what a project stores, at most once a day. Tasks and their receipts stay.
func Prune(s *session.Session) error {
	today := time.Now().Format(time.DateOnly)
	if !s.HasState() || s.Setting("pruned") == today {
		return nil
	}
	cutoff := time.Now().Add(-workingData)
	err := s.Write(s.SetSetting("pruned", today), history.Prune(s),
		// A session that was killed never said that it ended.
		store.Do("UPDATE tasks SET state = 'ended' WHERE state = 'open' AND scope = '' AND updated < ?", cutoff.UnixMilli()),
		store.Do("DELETE FROM runs WHERE at < ? AND task NOT IN (SELECT id FROM tasks WHERE state = 'open')", cutoff.UnixMilli()))
	if err != nil {
		return err
	}
	inUse := map[string]bool{}
	err = s.Each(func(rows *sql.Rows) error {
		var name sql.NullString
		err := rows.Scan(&name)
		inUse[name.String] = true
		return err
	}, `WITH live AS (SELECT origin, detail FROM changes JOIN tasks ON id = task WHERE state = 'open' OR updated >= ?)
		SELECT origin FROM live UNION SELECT detail ->> 'base' FROM live UNION SELECT snapshot FROM runs
		UNION SELECT scope ->> 'snapshot' FROM tasks WHERE state = 'open' AND scope != ''`, cutoff.UnixMilli())
	if err != nil {
		return err
	}
	s.Tree.Prune(cutoff, inUse)
	return s.Prune(cutoff)
}
