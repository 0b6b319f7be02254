package session

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/project"
)

// The notice about a full disk is repeated: the disk may fill again in a long session, and silence would hide a loss.
const (
	diskFull      = "the disk is full, so changes and test runs go unrecorded until there is room again"
	diskFullAgain = time.Hour
)

// Notices collects messages for the user about broken or missing parts.
type Notices struct {
	project *project.Project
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
	return append(notices, sqlite.DamageReports(n.project.Tree.StateDir)...)
}

// NewNotices returns the notices that this session has not shown yet, and marks them as shown.
// If the mark cannot be stored, the notice is repeated rather than lost.
func (s *Session) NewNotices() []string {
	notices := s.Notices.All()
	// Only a hook speaks to the user. A tool's notices go to the model.
	if s.InHook {
		sqlite.ForgetDamageReports(s.Project.Tree.StateDir, notices)
	}
	return slices.DeleteFunc(notices, func(notice string) bool {
		if notice == diskFull {
			s.marker(notice).expire(diskFullAgain)
		}
		return errors.Is(s.marker(notice).create(), fs.ErrExist)
	})
}
