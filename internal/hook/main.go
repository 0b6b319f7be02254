package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"chainguard/internal/base/version"
	"chainguard/internal/project"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// EventBudget is the most characters that all hooks together inject for one event.
const EventBudget = 2500

// A Program is one hook executable.
type Program struct {
	// Handle answers an event. An error is told to the user once; the work goes on.
	Handle func(ctx context.Context, s *session.Session, event *Event, reply *Reply) error

	// Budget is the program's share of EventBudget for an event.
	Budget func(event string) int

	// Limit is how long the program may run, whatever happens.
	Limit time.Duration
}

// Main runs the program on standard input and exits 0.
func (p Program) Main() {
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		_, _ = os.Stdout.WriteString("chainguard version " + version.Number + "\n")
		os.Exit(0)
	}
	surviveCrashes()
	// A hook is gone before collecting pays off, unless its input is large.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(20 << 20)
	time.AfterFunc(p.Limit, func() { os.Exit(0) })
	p.Serve(os.Stdin, os.Stdout)
	os.Exit(0)
}

// Serve answers one event.
func (p Program) Serve(input io.Reader, output io.Writer) {
	defer func() { _ = recover() }() // outside Handle there is no session to tell once
	event := Read(input)
	if event == nil || project.SwitchedOff() {
		return
	}
	found, err := project.Find(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), event.Cwd, "."))
	if err != nil {
		return
	}
	s, reply := session.New(found, event.Session), &Reply{}
	defer s.DB.Abandon()
	if err := p.handle(s, event, reply); err != nil {
		s.Warn(explain(s, err))
	}
	// Nobody sees what a hook says as the session ends.
	if event.Name != "SessionEnd" && !s.Project.Paused() {
		for _, notice := range s.NewNotices() {
			reply.Notify("Chainguard: " + notice)
		}
	}
	encoded, injected := reply.encode(event.Name, p.Budget(event.Name))
	if encoded != nil {
		_, _ = output.Write(encoded)
	}
	if injected > 0 {
		_ = s.Write(note.CountInjected(s, injected)) // only a statistic
	}
}

func (p Program) handle(s *session.Session, event *Event, reply *Reply) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			*reply, err = Reply{}, fmt.Errorf("internal error on %s: %v", event.Name, cause)
		}
	}()
	// The margin leaves time to store and report what was found.
	ctx, cancel := context.WithTimeout(context.Background(), p.Limit*4/5)
	defer cancel()
	return p.Handle(ctx, s, event, reply)
}

// explain words an error so that one cause always reads the same, and is told once.
func explain(s *session.Session, err error) string {
	var failure *fs.PathError
	if errors.As(err, &failure) {
		if _, inHome := project.Within(s.Project.Home, failure.Path); inHome || !s.DB.Exists() {
			return fmt.Sprintf("cannot keep its state under %s (%v), so work goes on untracked. Make it writable or set CHAINGUARD_HOME", s.Project.Home, failure.Err)
		}
	}
	return err.Error() + ". The work goes on without this part"
}
