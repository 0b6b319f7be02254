package note

import (
	"time"

	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// Shown returns the keys of what an agent has been given since the last compaction. The main agent is "".
func Shown(s *session.Session, agent string) map[string]bool {
	notes, _ := shownTo(agent).All(s) // at worst something is shown twice
	shown := make(map[string]bool, len(notes))
	for key := range notes {
		shown[key] = true
	}
	return shown
}

// MarkShown records that an agent has been given something.
func MarkShown(s *session.Session, agent, key string) session.Op {
	return shownTo(agent).At(key).Set(s, "yes")
}

// ForgetShown clears those records. After a compaction the model no longer has what it was given.
func ForgetShown(s *session.Session) session.Op {
	return statedb.Do("DELETE"+withPrefix, s.ID, shownPrefix)
}

// CountInjected adds to today's count of the characters that hooks gave the model.
func CountInjected(s *session.Session, characters int) session.Op {
	return Injected.Add(s, time.Now().Format(time.DateOnly), characters)
}
