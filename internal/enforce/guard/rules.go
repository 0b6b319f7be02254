// Package guard says which files a session may change. The same rules judge a
// write before it happens and a change that is found afterwards.
package guard

import (
	"path/filepath"
	"slices"

	"chainguard/internal/project"
	"chainguard/internal/project/scope"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// Rules are a session's scope and protected paths at one moment.
type Rules struct {
	session *session.Session
	tasks   []*task.Task
	loaded  bool // false if the tasks could not be read
}

// Load reads the session's rules. They are usable even with an error: they
// then protect paths but enforce no scope.
func Load(s *session.Session) (*Rules, error) {
	tasks, err := task.AllOpen(s)
	return &Rules{session: s, tasks: tasks, loaded: err == nil}, err
}

// For returns the rules of the session that owns a task, even if the task is closed.
func For(s *session.Session, t *task.Task) (*Rules, error) {
	tasks, err := task.OpenIn(s, t.Session)
	return &Rules{session: s, tasks: append([]*task.Task{t}, tasks...), loaded: err == nil}, err
}

// Task returns the session's open task in a worktree, or nil.
func (r *Rules) Task(tree worktree.Tree) *task.Task { return task.In(r.tasks, tree.Root) }

// Scope returns the scope that applies in a worktree. A sub-agent's worktree
// has no task of its own at first, and works under the session's.
func (r *Rules) Scope(tree worktree.Tree) task.Scope {
	for _, t := range []*task.Task{r.Task(tree), r.Task(r.session.Project.Tree)} {
		if t.Explicit() {
			return t.Scope
		}
	}
	bound := task.BoundAfterClose(r.session)
	return task.Scope{Modules: bound, Bound: bound}
}

// Undeclared reports whether the config requires a scope and none is set.
func (r *Rules) Undeclared(tree worktree.Tree) bool {
	return r.session.Project.Config.Scope.Required && r.loaded && r.Scope(tree).Description == "" && !r.session.CannotStore()
}

// Outside reports whether a path is outside the scope.
func (r *Rules) Outside(tree worktree.Tree, path string) bool {
	if scope.MatchListed(r.session.Project.Config.Scope.AlwaysInside, path) {
		return false
	}
	if !r.Undeclared(tree) && scope.Covers(tree.Root, r.Scope(tree).Modules, path) {
		return false
	}
	// The agent's own scope does not overrule the user's request.
	if !r.Undeclared(tree) && len(r.Scope(tree).Bound) == 0 && task.NamedByUser(r.session, path) {
		return false
	}
	return r.Task(tree).StoredEntry(r.session, task.Allowed, path) == ""
}

// Protected reports whether changing a path needs the user's approval.
func (r *Rules) Protected(path string) bool {
	settings := r.session.Project.Config
	if scope.MatchListed(settings.Trust.Paths, path) {
		return false
	}
	if filepath.IsAbs(path) {
		if _, ours := project.Within(project.Resolve(r.session.Project.Home), filepath.FromSlash(path)); ours {
			return true
		}
	}
	return scope.MatchListed(slices.Concat(settings.Protect, []string{project.ConfigPath, ".chainguard/**/*.instincts.yaml"}), path)
}

// Permission is the request to change one path in one call.
func Permission(path string) approval.Request { return approval.Request{Kind: "write", Subject: path} }
