package task

import (
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// BeginTurn resets what is kept for one turn. Call it when the user sends a prompt.
func BeginTurn(s *session.Session) error {
	s.Calls.StopWatchingJobs(s.ID)
	// When the user refuses a call at the permission prompt, the turn ends without a Stop.
	s.Calls.Drop(s.ID, func(call *session.Call) bool { return call.Agent == "" && call.AwaitsAnswer() })
	return note.ClearTurn(s)
}

// ProlongTurn carries the count of continuations over to a prompt that the client wrote itself.
func ProlongTurn(s *session.Session, promptID string) error {
	if used := note.Continuations(s, promptID, true); used > 0 {
		return s.Write(note.SetContinuations(s, promptID, used))
	}
	return nil
}
