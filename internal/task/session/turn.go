package session

import (
	"strconv"
	"strings"

	"chainguard/internal/base/sqlite"
)

// TurnNotes is the prefix of the notes that last until the user's next prompt.
const TurnNotes = "turn:"

// The note holds a count and the id of the prompt that it belongs to.
const continuationsNote = TurnNotes + "continuations"

// Continuations is how often the gate has continued the turn since the user's
// last prompt. Within a continued turn the count holds whatever the prompt's id.
func (s *Session) Continuations(promptID string, continued bool) int {
	count, owner, _ := strings.Cut(s.Note(continuationsNote), " ")
	if owner != promptID && !continued {
		return 0
	}
	used, _ := strconv.Atoi(count)
	return used
}

// SetContinuations stores that count.
func (s *Session) SetContinuations(promptID string, count int) sqlite.Op {
	return s.SetNote(continuationsNote, strconv.Itoa(count)+" "+promptID)
}

// BeginTurn is for a user's prompt: it forgets the turn notes.
func (s *Session) BeginTurn() error {
	s.stopWatchingJobs()
	// A refusal at the prompt ends the turn without a Stop.
	s.DropCalls(func(call *Call) bool { return call.Agent == "" && call.AwaitsAnswer() })
	notes, err := s.notes()
	var ops []sqlite.Op
	for key := range notes {
		if strings.HasPrefix(key, TurnNotes) {
			ops = append(ops, s.SetNote(key, ""))
		}
	}
	if err != nil {
		return err
	}
	return s.Write(ops...)
}

// ProlongTurn is for a prompt that the client wrote, which buys no new continuations.
func (s *Session) ProlongTurn(promptID string) error {
	if used := s.Continuations(promptID, true); used > 0 {
		return s.Write(s.SetContinuations(promptID, used))
	}
	return nil
}
