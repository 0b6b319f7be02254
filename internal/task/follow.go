package task

import (
	"chainguard/internal/project"
	"chainguard/internal/task/session"
)

// FollowAgent switches a session to the worktree that the agent is in, if it
// has a task there or is about to declare its first. The client's project
// folder stays the same when the agent enters a worktree.
func FollowAgent(s *session.Session, dir string, declaring bool) {
	tree, _, inside := s.Project.Locate(project.Resolve(dir))
	if dir == "" || !inside || tree.Root == s.Project.Tree.Root {
		return
	}
	tasks, _ := AllOpen(s) // the caller's own read reports a failure
	here := In(tasks, tree.Root)
	explicitAtHome := In(tasks, s.Project.Tree.Root).Explicit()
	if here.Explicit() || (!explicitAtHome && (here != nil || declaring)) {
		s.Project.Enter(tree)
	}
}
