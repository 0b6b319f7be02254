// Package tasktest gives unit tests a real project, session and task, without a build or a hook.
package tasktest

import (
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// A Project is a temporary folder with its own Chainguard home and one session. Its methods fail the test on an error.
type Project struct {
	Session *session.Session
	t       *testing.T
}

// New creates a project with the given files.
func New(t *testing.T, files map[string]string) *Project {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	found, err := project.Find(testenv.Tree(t, files))
	p := &Project{t: t}
	p.Must(err)
	p.Session = session.NewBlocking(found, "one")
	t.Cleanup(p.Session.Close)
	return p
}

// Must fails the test if err is not nil.
func (p *Project) Must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// OtherSession returns a second session in the same project.
func (p *Project) OtherSession() *session.Session {
	other := session.NewBlocking(p.Session.Project, "two")
	p.t.Cleanup(other.Close)
	return other
}

// Task returns the session's open task, loaded, or nil.
func (p *Project) Task() *task.Task {
	p.t.Helper()
	current, err := task.Current(p.Session)
	p.Must(err)
	return current
}

// Declare sets the task's scope as the agent.
func (p *Project) Declare(declaration task.Declaration) {
	p.t.Helper()
	revision, err := task.Revise(p.Session, declaration, false)
	p.Must(err)
	p.Must(revision.Apply(p.Session))
}

// UserEdit writes a file without recording a change.
func (p *Project) UserEdit(path, content string) {
	p.t.Helper()
	testenv.Write(p.t, p.Session.Project.Tree.Root, path, content)
}

// AgentEdit writes a file and records the change with its baseline. It opens a task if there is none.
func (p *Project) AgentEdit(path, content string) {
	p.t.Helper()
	tree := p.Session.Project.Tree
	before, oldContent := tree.Read(path)
	tree.Keep(path, before, oldContent)
	p.UserEdit(path, content)

	change := task.Change{Path: path, Origin: before, Base: before, Certain: true, Made: true, At: time.Now()}
	change.Latest, _ = tree.Read(path)
	if earlier := p.Task().Change(p.Session, path); earlier != nil && earlier.Latest == before {
		change.Base = earlier.Base
	}
	ref := task.Ref{Session: p.Session.ID, Worktree: tree.Root}
	p.Must(p.Session.Write(ref.Touch(), ref.Record(change)))
}
