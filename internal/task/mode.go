package task

import "chainguard/internal/task/session"

// CurrentMode is the mode of the task that Current would return, or "". It loads nothing else.
func CurrentMode(s *session.Session) string {
	t, _ := first(query(s, "state = 'open' AND worktree = ?1 AND ?2 IN ('', session) ORDER BY updated DESC LIMIT 1", s.Project.Tree.Root, s.ID))
	if t == nil {
		return ""
	}
	return t.Mode
}
