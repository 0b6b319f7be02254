package activity

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/task/session"
)

// The trail is two files: when the newer is full it replaces the older. An
// append costs a hook a fraction of what a database write would.
const (
	trailFileSize = 2 << 20
	maxKeptText   = 2000
)

// A Record is a past activity.
type Record struct {
	At      time.Time `json:"at"`
	Session string    `json:"session"`
	Activity
}

func trailPaths(s *session.Session) (older, newer string) {
	return filepath.Join(s.Project.Tree.StateDir, "activity.old.jsonl"), filepath.Join(s.Project.Tree.StateDir, "activity.jsonl")
}

// Excerpt is the start of a text without its secrets. It is redacted before
// the last cut, which could leave half a secret unrecognised.
func Excerpt(text string, limit int) string {
	text = words.Clip(text, limit+4000)
	// A secret that the text names once may appear in it again without its name.
	return words.Clip(redact.Text(redact.In(text).Hide(text)), limit)
}

// Public is Text without what may be a secret file's content. Of a command that
// redirects into such a file, only the file's name is left.
func (a Activity) Public() string {
	if a.Path != "" && redact.SecretFile(a.Path) {
		return ""
	}
	if a.IsShell() {
		return redact.SecretRedirect(a.Text)
	}
	return a.Text
}

// Keep appends an activity to the project's trail, redacted and cut short.
func Keep(s *session.Session, a Activity) error {
	a.Path = Excerpt(a.Path, maxKeptText)
	a.Text = Excerpt(s.Project.Secrets().Hide(a.Public()), maxKeptText)
	line, err := json.Marshal(Record{At: time.Now().Truncate(time.Second), Session: s.ID, Activity: a})
	if err != nil {
		return err
	}
	older, newer := trailPaths(s)
	if info, err := os.Stat(newer); err != nil {
		_ = os.MkdirAll(s.Project.Tree.StateDir, 0o700) // if this fails, so does OpenFile
	} else if info.Size() > trailFileSize {
		_ = os.Rename(newer, older) // a parallel hook may have been first
	}
	file, err := os.OpenFile(newer, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// LastKept is when a hook last added to the trail, or zero.
func LastKept(s *session.Session) time.Time {
	_, newer := trailPaths(s)
	info, err := os.Stat(newer)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Trail returns the kept activities within the history's age limit, oldest first.
func Trail(s *session.Session) ([]Record, error) {
	var records []Record
	cutoff := time.Now().AddDate(0, 0, -s.Project.Config.History.KeepDays)
	older, newer := trailPaths(s)
	for _, path := range []string{older, newer} {
		text, err := textfile.ReadRaw(path, 4*trailFileSize)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range bytes.Lines(text) {
			// A kill may have cut a line short.
			if record := (Record{}); json.Unmarshal(line, &record) == nil && record.At.After(cutoff) {
				records = append(records, record)
			}
		}
	}
	return records, nil
}
