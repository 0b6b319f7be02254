package task

import (
	"slices"

	"chainguard/internal/project"
	"chainguard/internal/task/session"
)

// FollowAgentFor is [FollowAgent] for a call of one of Chainguard's tools. Tests
// always run where the agent works, even if its scope was set in another worktree.
func FollowAgentFor(s *session.Session, dir, tool string) {
	if !slices.Contains([]string{"chainguard_run_tests", "chainguard_test_status", "chainguard_test_config"}, tool) {
		FollowAgent(s, dir, tool == "chainguard_set_scope")
	} else if tree, _, inside := s.Project.Locate(project.Resolve(dir)); dir != "" && inside && tree.Root != s.Project.Tree.Root {
		s.Project.Enter(tree)
	}
}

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
