package session

import (
	"database/sql"
	"time"

	"chainguard/internal/base/sqlite"
)

// shownKey keeps agents apart: a sub-agent has not seen what its parent has.
func shownKey(agent, key string) string { return "shown:" + agent + ":" + key }

// Shown returns the keys of what an agent has been given since the last
// compaction. The main agent is "".
func (s *Session) Shown(agent string) map[string]bool {
	shown, prefix := map[string]bool{}, shownKey(agent, "")
	_ = s.Each(func(rows *sql.Rows) error {
		var key string
		err := rows.Scan(&key)
		shown[key[len(prefix):]] = true
		return err
	}, "SELECT key FROM notes WHERE session = ?1 AND key >= ?2 AND key < ?2 || char(1114111)", s.ID, prefix)
	return shown
}

// MarkShown notes that an agent has been given something.
func (s *Session) MarkShown(agent, key string) sqlite.Op {
	return s.SetNote(shownKey(agent, key), "yes")
}

// ForgetShown is for a compaction, after which the model has lost it all.
func (s *Session) ForgetShown() sqlite.Op {
	return sqlite.Do("DELETE FROM notes WHERE session = ? AND key GLOB 'shown:*'", s.ID)
}

const injectedPrefix = "injected:"

// CountInjected adds to the day's count of characters that hooks gave the model.
func (s *Session) CountInjected(characters int) sqlite.Op {
	now := time.Now()
	return sqlite.Do("INSERT INTO notes VALUES('', ?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = value + ?2",
		injectedPrefix+now.Format(time.DateOnly), characters, now.UnixMilli())
}

// Injected returns those counts by date.
func (s *Session) Injected() (map[string]int, error) {
	days := map[string]int{}
	err := s.Each(func(rows *sql.Rows) error {
		var key string
		var characters int
		err := rows.Scan(&key, &characters)
		days[key[len(injectedPrefix):]] = characters
		return err
	}, "SELECT key, value FROM notes WHERE session = '' AND key GLOB ?", injectedPrefix+"*")
	return days, err
}
