// Package approval knows what a user has approved.
//
// A hook is never told the answer to its question. So the hook stores the hash
// of what it showed in the call's record. If the call then runs, the user
// has approved it. The server and the command line look for that record.
package approval

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"chainguard/internal/project"
	"chainguard/internal/task/history"
	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// KindCommand is the kind of a request to let the server run a command.
const KindCommand = "command"

// KindHost is the kind of a request to let the server send to a host.
const KindHost = "host"

// A Request is one thing that only a user may allow.
type Request struct {
	// Kind and Subject name it, and Content is whatever else must stay the same
	// for the approval to stay valid, such as the script that a command resolves to.
	Kind, Subject, Content string

	// Question is what the user is shown.
	Question string

	// Lasting approvals are remembered; the others are valid for one call.
	Lasting bool
}

// Hash identifies the exact text that is approved.
func (r Request) Hash() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(r.Kind+"\x00"+r.Subject+"\x00"+r.Content)))[:32]
}

// Questions is the text of several requests.
func Questions(requests []Request) string {
	var questions []string
	for _, request := range requests {
		if request.Question != "" && !slices.Contains(questions, request.Question) {
			questions = append(questions, request.Question)
		}
	}
	return strings.Join(questions, "\n")
}

// Pause is the request to switch Chainguard off for the project.
func Pause(s *session.Session) Request {
	return Request{Kind: "pause", Subject: s.Project.Tree.StateDir,
		Question: "Switch Chainguard off for this project? Nothing is tracked or checked until it is switched on again."}
}

// Remembered reports whether the user approved this exact text before.
func Remembered(s *session.Session, request Request) (found bool) {
	if !request.Lasting || request.isAboutConfig() { // such a request is only made while it is unapproved
		return false
	}
	if request.Kind == KindCommand && slices.Contains(s.Project.Config.Trust.Commands, request.Subject) {
		return true
	}
	sameHost := func(host string) bool { return strings.EqualFold(host, request.Subject) }
	if request.Kind == KindHost && slices.ContainsFunc(s.Project.Config.Trust.Hosts, sameHost) {
		return true
	}
	_ = statedb.Each(s.DB, func(rows *sql.Rows) error { return rows.Scan(&found) },
		"SELECT 1 FROM approvals WHERE hash = ?", request.Hash())
	return found
}

// AskedIn reports whether the user was asked about request before call ran.
func AskedIn(call *session.Call, request Request) bool {
	return call != nil && slices.Contains(call.Asked, request.Hash())
}

// Missing returns the requests that were approved neither earlier nor for call. call may be nil.
func Missing(s *session.Session, call *session.Call, requests []Request) []Request {
	var missing []Request
	for _, request := range requests {
		if !slices.Contains(missing, request) && !AskedIn(call, request) && !Remembered(s, request) {
			missing = append(missing, request)
		}
	}
	return missing
}

// MarkVariable holds the Mark of the call that started a command.
const MarkVariable = "CHAINGUARD_CALL"

// RunningShellCall returns the shell call that a command may have been started
// by: the session's latest. An earlier one that never ended was refused.
func RunningShellCall(s *session.Session) *session.Call {
	for _, call := range slices.Backward(s.Calls.All()) {
		if call.Shell && (s.ID == "" || call.Session == s.ID) {
			if call.Ended.IsZero() && (call.Mark == "" || call.Mark == os.Getenv(MarkVariable)) {
				return call
			}
			break
		}
	}
	return nil
}

// Grant records that the user approved requests.
func Grant(s *session.Session, requests []Request) error {
	var ops []session.Op
	for _, request := range requests {
		if request.isAboutConfig() && slices.Contains(ForConfig(s), request) {
			if err := grantConfig(s); err != nil {
				return err
			}
		}
		if request.Lasting && !Remembered(s, request) {
			ops = append(ops, history.Add(s, history.Approved, request.Subject, request.Kind),
				statedb.Do("INSERT OR REPLACE INTO approvals VALUES(?, ?, ?, ?)",
					request.Hash(), request.Kind, request.Subject, time.Now().UnixMilli()))
		}
	}
	return s.Write(ops...)
}

// An Approval is a remembered request.
type Approval struct {
	Kind    string    `json:"kind"`
	Subject string    `json:"subject"`
	At      time.Time `json:"at"`
}

// List returns the remembered approvals, oldest first.
func List(s *session.Session) ([]Approval, error) {
	approvals := []Approval{}
	err := statedb.Each(s.DB, func(rows *sql.Rows) error {
		var approval Approval
		var at int64
		err := rows.Scan(&approval.Kind, &approval.Subject, &at)
		approval.At = time.UnixMilli(at)
		approvals = append(approvals, approval)
		return err
	}, "SELECT kind, subject, max(at) FROM approvals GROUP BY kind, subject ORDER BY 3")
	return approvals, err
}

// Revoke forgets every approval of a subject.
func Revoke(s *session.Session, subject string) error {
	approvals, err := List(s)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(approvals, func(approval Approval) bool { return approval.Subject == subject }) {
		return fmt.Errorf("%q is not approved; `chainguard trust --list` shows what is", subject)
	}
	if subject == project.ConfigPath {
		if err := s.Project.RevokeSettings(); err != nil {
			return err
		}
	}
	return s.Write(statedb.Do("DELETE FROM approvals WHERE subject = ?", subject))
}

// SetPaused switches the project off or on, and returns what to tell the user.
func SetPaused(s *session.Session, paused bool) (string, error) {
	if err := s.Project.Pause(paused); err != nil {
		return "", err
	}
	state := "on"
	message := "Chainguard is on for this project."
	if paused {
		state = "off"
		message = "Chainguard is off for this project. Switch it on with /chainguard:on or: " + s.Project.Command() + " on"
	}
	// The switch must work even when the database is what is broken.
	_ = s.Write(history.Add(s, history.Switched, state, ""))
	return message, nil
}
