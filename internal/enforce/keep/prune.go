package keep

import (
	"time"

	"chainguard/internal/project/journal"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// Prune applies undo.keep_days and undo.max_mb, unless that was done recently.
func Prune(s *session.Session) error {
	log := journal.Of(s.Project)
	if !log.Store.PruneIsDue() {
		return nil
	}
	settings := s.Project.Config.Undo
	cutoff := time.Now().AddDate(0, 0, -settings.KeepDays)
	maxBytes := int64(settings.MaxMB) << 20
	const journalsShare = 10
	journalBytes := log.Forget(cutoff, maxBytes/journalsShare)
	needed, err := Needed(s)
	if err != nil {
		return err
	}
	return log.Store.Prune(cutoff, maxBytes-journalBytes, needed)
}

// Needed returns when each copy was last needed by the journal or by a running call.
func Needed(s *session.Session) (map[worktree.Version]time.Time, error) {
	// The calls are read first: one that ends meanwhile has written its record by then.
	calls := s.Calls.All()
	needed, err := journal.Of(s.Project).Needed()
	now := time.Now()
	for _, call := range calls {
		for _, step := range pending(call).Steps {
			needed[step.Before.Version] = now
		}
		if snapshot, err := s.Project.Tree.Load(call.Snapshot); err == nil {
			for _, entry := range snapshot.Entries() {
				needed[entry.Version] = now
			}
		}
	}
	return needed, err
}
