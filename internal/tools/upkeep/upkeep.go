// Package upkeep erases what must no longer be on the disk: what has aged out, and what release 0.2.0 stored in clear.
package upkeep

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// Run upgrades the project's state if that is due, and once a day erases what has aged out.
// What fails, as it does while another process holds a database, is done by a later call.
func Run(ctx context.Context, s *session.Session) {
	Upgrade(ctx, s)
	if last := s.DB.LastUpkeep(); !last.IsZero() && last.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		debuglog.Error("erasing old state", alone(s, func() error { return expire(s) }))
	}
}

// alone does work unless another process is at it, and notes its success.
func alone(s *session.Session, work func() error) error {
	lock := flock.New(filepath.Join(s.Project.Tree.StateDir, "upkeep.lock"))
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer lock.Close()
	if err := work(); err != nil {
		return err
	}
	return s.DB.MarkUpkeep()
}

func expire(s *session.Session) error {
	dir := s.Project.Tree.StateDir
	cutoff := time.Now().AddDate(0, 0, -s.Project.Config.History.KeepDays)
	isSetAside := func(name string) bool {
		return strings.Contains(name, ".damaged-") || strings.HasSuffix(name, ".rejected")
	}
	return errors.Join(removeActivityRecords(s.Project.Home),
		remove(dir, cutoff, func(name string) bool {
			// A damaged copy of the learnings or the research is the only copy of what the user wrote.
			return isSetAside(name) && (strings.HasPrefix(name, "state.db") || strings.HasPrefix(name, "errors.db"))
		}),
		remove(dir, cutoff, isReport),
		remove(filepath.Join(dir, "state.db.spool"), cutoff, isSetAside),
		remove(filepath.Join(dir, "errors.db.spool"), cutoff, isSetAside),
		fixes.Expire(s), task.Scrub(s))
}

// isReport matches the page that `chainguard report` writes by default, and can write again.
func isReport(name string) bool { return name == "report.html" }

// remove deletes the matching files of a folder that were last written before cutoff.
func remove(dir string, cutoff time.Time, matches func(name string) bool) (err error) {
	files, _ := os.ReadDir(dir) // there may be no such folder
	for _, file := range files {
		if info, statErr := file.Info(); statErr == nil && matches(file.Name()) && info.ModTime().Before(cutoff) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return err
}
