package session

import (
	"os"
	"path/filepath"
	"time"

	"chainguard/internal/base/textfile"
)

func (s *Session) firedPath() string { return filepath.Join(s.Project.Tree.StateDir, "fired") }

// MarkHookFired notes the time, and nothing else, of a prompt or tool call.
func (s *Session) MarkHookFired() error {
	if os.Chtimes(s.firedPath(), time.Time{}, time.Now()) == nil {
		return nil
	}
	return textfile.Write(s.firedPath(), nil, 0o600)
}

// LastHookFired returns the time of the latest MarkHookFired in the project, or zero.
func (s *Session) LastHookFired() time.Time {
	info, err := os.Stat(s.firedPath())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
