package note

import (
	"strconv"
	"strings"

	"chainguard/internal/task/session"
)

// Continuations returns how often the gate has continued the turn since the user's last prompt.
// Within a continued turn the count applies whatever the prompt's id is.
func Continuations(s *session.Session, promptID string, continued bool) int {
	count, owner, _ := strings.Cut(continuations.Get(s), " ")
	if owner != promptID && !continued {
		return 0
	}
	used, _ := strconv.Atoi(count)
	return used
}

// SetContinuations stores that count.
func SetContinuations(s *session.Session, promptID string, count int) session.Op {
	return continuations.Set(s, strconv.Itoa(count)+" "+promptID)
}

// ClearTurn removes the notes of the turn that has ended. If there are none, it writes nothing.
func ClearTurn(s *session.Session) error {
	turn := Map{key{name: turnPrefix}}
	notes, err := turn.All(s)
	if err != nil {
		return err
	}
	var ops []session.Op
	for name := range notes {
		ops = append(ops, turn.At(name).Set(s, ""))
	}
	return s.Write(ops...)
}
