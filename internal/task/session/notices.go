package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/sqlite"
)

// A disk may fill again in a long session, and silence would then hide a loss.
const (
	diskFull      = "the disk is full, so changes and test runs go unrecorded until there is room again"
	diskFullAgain = time.Hour
)

// Warn queues a notice about a broken or missing part for the user.
func (s *Session) Warn(notice string) {
	// A full disk breaks every part, each in its own words; the second spelling is Windows'.
	if strings.Contains(notice, sqlite.ErrFull.Error()) || strings.Contains(notice, "not enough space on the disk") {
		notice = diskFull
	}
	if !slices.Contains(s.notices, notice) {
		s.notices = append(s.notices, notice)
	}
}

// Notices returns all that the user should know.
func (s *Session) Notices() []string {
	notices := slices.Concat(s.Project.Problems, s.notices)
	if s.db != nil && s.db.SetAside != "" {
		notices = append(notices, "the task database was damaged. It is kept as "+s.db.SetAside+", and tracking starts afresh")
	}
	return notices
}

// NewNotices returns the notices that this session has not shown yet. Where
// that cannot be noted, a notice is rather repeated than never given.
func (s *Session) NewNotices() []string {
	return slices.DeleteFunc(s.Notices(), func(notice string) bool {
		if notice == diskFull {
			s.forgetMark(notice, diskFullAgain)
		}
		return errors.Is(s.mark(notice), fs.ErrExist)
	})
}

// FirstTime is true once a session for each key, even among parallel hooks. It
// needs neither the database nor a writable home, which may be what is broken.
func (s *Session) FirstTime(key string) bool { return s.mark(key) == nil }

func (s *Session) toldDir() string { return filepath.Join(s.Project.Tree.StateDir, "told") }

func (s *Session) markers(key string) []string {
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(s.Project.Tree.Root+"\x00"+s.ID+"\x00"+key)))[:24]
	return []string{filepath.Join(s.toldDir(), name), filepath.Join(os.TempDir(), fmt.Sprintf("chainguard-told-%d", os.Getuid()), name)}
}

// mark fails with fs.ErrExist for a key that was marked before.
func (s *Session) mark(key string) (err error) {
	for _, path := range s.markers(key) {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		var marker *os.File
		if marker, err = os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			return marker.Close()
		} else if errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}

func (s *Session) forgetMark(key string, age time.Duration) {
	for _, path := range s.markers(key) {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(path)
		}
	}
}

// ForgetTold removes the marks made before cutoff.
func (s *Session) ForgetTold(cutoff time.Time) {
	markers, _ := os.ReadDir(s.toldDir())
	for _, marker := range markers {
		if info, err := marker.Info(); err == nil && info.ModTime().Before(cutoff) {
			_ = os.Remove(filepath.Join(s.toldDir(), marker.Name()))
		}
	}
}
