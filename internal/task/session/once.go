package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"chainguard/internal/project"
)

// FirstTime is true once per session for each key, even among parallel hooks. It needs neither
// the database nor a writable home, because the message that it guards may be that those are broken.
func (s *Session) FirstTime(key string) bool { return s.marker(key).create() == nil }

// A marker is an empty file that records that something has happened. It lists the paths to try, in order.
type marker []string

func markerDir(stateDir string) string { return filepath.Join(stateDir, "told") }

func (s *Session) marker(key string) marker {
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(s.Project.Tree.Root+"\x00"+s.ID+"\x00"+key)))[:24]
	return marker{
		filepath.Join(markerDir(s.Project.Tree.StateDir), name),
		filepath.Join(project.SpareDir(), name),
	}
}

// create fails with fs.ErrExist if the marker was created before.
func (m marker) create() (err error) {
	for _, path := range m {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		var file *os.File
		if file, err = os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			return file.Close()
		} else if errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}

// expire removes the marker if it is older than age.
func (m marker) expire(age time.Duration) {
	for _, path := range m {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(path)
		}
	}
}

// PruneMarkers removes the files that [Session.FirstTime] created in stateDir before cutoff.
func PruneMarkers(stateDir string, cutoff time.Time) {
	files, _ := os.ReadDir(markerDir(stateDir))
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.ModTime().Before(cutoff) {
			_ = os.Remove(filepath.Join(markerDir(stateDir), file.Name()))
		}
	}
}
