package undo_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
	"chainguard/internal/enforce"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/permissions"
	"chainguard/internal/tools/undo"
)

// reporter is what a test and a property's case have in common.
type reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// A world is a real folder in which a user and an agent work, with the policy between the agent and a real shell.
type world struct {
	t     reporter
	root  string
	calls int
}

func isolate(t *testing.T) {
	t.Helper()
	testenv.Need(t, "git")
	testenv.Need(t, "bash")
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "CHAINGUARD_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	for _, variable := range testenv.GitEnvironment() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

const fiveLines = "one\ntwo\nthree\nfour\nfive\n"

func files() map[string]string {
	return map[string]string{"a.txt": fiveLines, "b.txt": fiveLines, "src/c.txt": fiveLines, ".gitignore": "dist/\n.env\n*.log\ndata/\n"}
}

func newFolder(t *testing.T) *world {
	t.Helper()
	isolate(t)
	return &world{t: t, root: testenv.Tree(t, files())}
}

func newRepository(t *testing.T) *world {
	t.Helper()
	w := newFolder(t)
	w.user("git init -q -b main && git add -A && git commit -qm start")
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *world) bash(command string) (string, error) {
	shell := exec.Command("bash", "-c", command)
	shell.Dir = w.root
	output, err := shell.CombinedOutput()
	return string(output), err
}

// user runs a command that no hook sees.
func (w *world) user(command string) string {
	w.t.Helper()
	output, err := w.bash(command)
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return output
}

func (w *world) in(sessionID string, do func(*session.Session)) {
	w.t.Helper()
	p, err := project.Find(w.root)
	w.must(err)
	s := session.NewBlocking(p, sessionID)
	defer s.Close()
	do(s)
}

func (w *world) send(e event.Event) (decision event.Decision) {
	w.t.Helper()
	e.Dir = w.root
	policy := enforce.Policy{Checks: append(enforce.Checks(), permissions.Check())}
	w.in("session", func(s *session.Session) { w.must(policy.Handle(context.Background(), s, &e, &decision)) })
	return decision
}

func (w *world) call(call event.Call) event.Call {
	w.calls++
	call.ID = fmt.Sprint("call", w.calls)
	return call
}

func (w *world) shellCall(command string) event.Call {
	return w.call(event.Call{Kind: event.Shell, Tool: "Bash", Command: command})
}

func (w *world) writeCall(path, content string) event.Call {
	return w.call(event.Call{Kind: event.FileEdit, Tool: "Write", Path: filepath.Join(w.root, path), Content: event.Literal(content)})
}

func (w *world) before(call event.Call) event.Decision {
	w.t.Helper()
	return w.send(event.Event{Kind: event.BeforeCall, Call: call})
}

// around sends both events of a call, and returns what the user was asked and what the agent was told.
func (w *world) around(call event.Call, effect func()) (question, told string) {
	w.t.Helper()
	decision := w.before(call)
	if decision.Refusal != "" {
		w.t.Fatalf("refused: %s", decision.Refusal)
	}
	effect()
	return decision.Question, w.send(event.Event{Kind: event.AfterCall, Call: call, Result: event.Result{ExitKnown: true}}).Context
}

// agent runs a command, and returns the question that the user said yes to.
func (w *world) agent(command string) string {
	w.t.Helper()
	return w.agentWhile(command, command)
}

// agentWhile shows the hooks one command, while effect is what happens.
func (w *world) agentWhile(command, effect string) string {
	w.t.Helper()
	question, _ := w.around(w.shellCall(command), func() { w.user(effect) })
	return question
}

func (w *world) write(path, content string) string {
	w.t.Helper()
	question, _ := w.around(w.writeCall(path, content), func() {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(w.root, path)), 0o755))
		w.must(os.WriteFile(filepath.Join(w.root, path), []byte(content), 0o644))
	})
	return question
}

func (w *world) edit(path, old, replacement string) string {
	w.t.Helper()
	file := filepath.Join(w.root, path)
	call := w.call(event.Call{Kind: event.FileEdit, Tool: "Edit", Path: file,
		Replacements: []event.Replacement{{Old: event.Literal(old), New: event.Literal(replacement)}}})
	question, _ := w.around(call, func() { w.must(os.WriteFile(file, []byte(strings.Replace(w.read(path), old, replacement, 1)), 0o644)) })
	return question
}

func (w *world) read(path string) string {
	content, _ := os.ReadFile(filepath.Join(w.root, path))
	return string(content)
}

// undo runs an order as a user at a terminal, with no session.
func (w *world) undo(order undo.Order) (result undo.Result) {
	w.t.Helper()
	w.in("", func(s *session.Session) {
		var err error
		result, err = undo.Run(context.Background(), s, w.root, order, func([]approval.Request) error { return nil })
		w.must(err)
	})
	return result
}

func (w *world) changedFiles() (paths []string) {
	w.t.Helper()
	w.in("session", func(s *session.Session) {
		t, err := task.Current(s)
		w.must(err)
		if t != nil {
			paths = t.ChangedFiles()
		}
	})
	return paths
}

// state describes every file, link and folder outside .git.
func (w *world) state() string {
	w.t.Helper()
	var lines []string
	w.must(filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		name, _ := filepath.Rel(w.root, path)
		info, err := entry.Info()
		if err == nil {
			target, _ := os.Readlink(path)
			lines = append(lines, fmt.Sprintf("%s %v %s %.200q", name, info.Mode(), target, w.read(name)))
		}
		return err
	}))
	return strings.Join(lines, "\n")
}

func (w *world) want(what, got, wanted string) {
	w.t.Helper()
	if got != wanted {
		w.t.Errorf("%s:\n%s", what, diff.Diff("wanted", []byte(wanted+"\n"), "got", []byte(got+"\n")))
	}
}

func summary(r undo.Result) string { return fmt.Sprint(r.Restored, r.Removed, r.Kept) }
