package session

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/project"
	"chainguard/internal/task/internal/statedb"
)

// The notice about a full disk is repeated: the disk may fill again in a long session, and silence would hide a loss.
const (
	diskFull      = "the disk is full, so changes and test runs go unrecorded until there is room again"
	diskFullAgain = time.Hour
)

// Notices collects messages for the user about broken or missing parts.
type Notices struct {
	project *project.Project
	db      *statedb.DB
	queued  []string
}

// Add queues a notice, unless it is queued already.
func (n *Notices) Add(notice string) {
	// A full disk breaks every part, each with its own message. The second wording is from Windows.
	if strings.Contains(notice, sqlite.ErrFull.Error()) || strings.Contains(notice, "not enough space on the disk") {
		notice = diskFull
	}
	if !slices.Contains(n.queued, notice) {
		n.queued = append(n.queued, notice)
	}
}

// All returns the problems in the config, the queued notices and any damage to the database.
func (n *Notices) All() []string {
	notices := slices.Concat(n.project.Problems, n.queued)
	if notice := n.project.UnapprovedNotice(); notice != "" {
		notices = append(notices, notice)
	}
	if path := n.db.DamagedCopy(); path != "" {
		notices = append(notices, "the task database was damaged. It is kept as "+path+", and tracking starts afresh")
	}
	return notices
}

// NewNotices returns the notices that this session has not shown yet, and marks them as shown.
// If the mark cannot be stored, the notice is repeated rather than lost.
func (s *Session) NewNotices() []string {
	return slices.DeleteFunc(s.Notices.All(), func(notice string) bool {
		if notice == diskFull {
			s.marker(notice).expire(diskFullAgain)
		}
		return errors.Is(s.marker(notice).create(), fs.ErrExist)
	})
}
