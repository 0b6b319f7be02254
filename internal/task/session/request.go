package session

import (
	"os"

	"chainguard/internal/base/textfile"
)

// requestFile is pruned with the markers. It is not in the database, so that a prompt neither creates that nor waits for its lock.
func (s *Session) requestFile() string { return s.marker("request")[0] }

// SetRequest keeps the title of the session's latest request. The caller has redacted it.
func (s *Session) SetRequest(title string) {
	_ = textfile.Write(s.requestFile(), []byte(title), 0o600) // without it, a task has a placeholder as its title
}

// Request returns what [Session.SetRequest] kept, or "".
func (s *Session) Request() string {
	title, _ := os.ReadFile(s.requestFile())
	return string(title)
}
