// Package hook runs a hook program: it opens the session, calls the program's handler, and makes
// the decision safe to deliver. Whatever goes wrong, a hook exits 0 and does not block the agent by accident.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/event"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/version"
	"chainguard/internal/base/words"
	"chainguard/internal/hook/claudecode"
	"chainguard/internal/project"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// EventBudget is the most characters that all hooks together inject for one event.
const EventBudget = 2500

// A Program is one hook executable.
type Program struct {
	// Name is the executable's name, as in hooks.json.
	Name string

	// Handle adds to the decision on an event. An error is shown to the user once, and the decision still applies.
	Handle func(ctx context.Context, s *session.Session, e *event.Event, decision *event.Decision) error

	// AlsoAsk, if set, returns the name of another hook program whose answer to an event is added to this one's, or "".
	AlsoAsk func(s *session.Session, e *event.Event) string

	// Budget returns the program's share of EventBudget for a kind of event.
	Budget func(event.Kind) int

	// Limit is how long the program may run, whatever happens.
	Limit time.Duration
}

// Main answers the Claude Code event on standard input, and exits 0.
func (p Program) Main() {
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		_, _ = os.Stdout.WriteString("chainguard version " + version.Number + "\n")
		os.Exit(0)
	}
	surviveCrashes()
	// A hook exits before garbage collection pays off, unless its input is large.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(minMemory)
	keepRoomToGrow()
	time.AfterFunc(p.Limit, func() {
		debuglog.Log("timed out", "limit", p.Limit)
		os.Exit(0)
	})
	p.serve(os.Stdin, os.Stdout)
	os.Exit(0)
}

const minMemory = 20 << 20

// keepRoomToGrow raises the memory limit after each collection. Near a fixed limit, the collector would run all the time.
func keepRoomToGrow() {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(max(minMemory, int64(live[0].Value.Uint64())*3/2+minMemory/2))
		keepRoomToGrow()
	}, struct{}{})
}

func (p Program) serve(input io.Reader, output io.Writer) {
	// Outside Handle there may be no session through which to warn the user just once.
	defer func() { debuglog.Panic("running the hook", recover()) }()
	e, err := claudecode.Read(input)
	if err != nil {
		debuglog.Error("reading the event", err)
		return
	}
	if project.SwitchedOff() {
		debuglog.Log("switched off", "kind", e.Kind)
		return
	}
	found, err := project.Find(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), e.Dir, "."))
	if err != nil {
		debuglog.Error("finding the project", err)
		return
	}
	s := session.New(found, e.Session)
	defer s.DB.Abandon()
	other := p.otherAnswer(s, e)
	decision := p.decide(s, e)
	other.Inform(decision.Context)
	other.Notify(decision.Notice)
	other.Deny(decision.Refusal)
	other.Ask(decision.Question)
	other.Command = decision.Command
	debuglog.Error("answering", claudecode.Write(output, e, other))
	countInjected(s, decision)
}

func (p Program) otherAnswer(s *session.Session, e *event.Event) (decision event.Decision) {
	if p.AlsoAsk == nil {
		return decision
	}
	s.Project.Hurried = true
	if name := p.AlsoAsk(s, e); name != "" {
		var err error
		if decision, err = askSibling(name, e); err != nil {
			s.Warn(err.Error())
		}
	}
	return decision
}

// Answer handles one event in this process, as the executable would for a client that was started in projectDir.
// It returns an error only if there is no such project.
func (p Program) Answer(projectDir string, e *event.Event) (event.Decision, error) {
	found, err := project.Find(projectDir)
	if err != nil {
		return event.Decision{}, err
	}
	s := session.New(found, e.Session)
	defer s.Close()
	decision := p.decide(s, e)
	countInjected(s, decision)
	return decision, nil
}

func (p Program) decide(s *session.Session, e *event.Event) event.Decision {
	// A new .env file deep in a large tree matters where a command has printed something, or may have made the file.
	ranCommand := e.Kind == event.AfterCall && (e.Call.Kind == event.Shell || redact.EnvFile(filepath.Base(e.Call.Path)))
	s.Project.Hurried = !ranCommand && e.Kind != event.SessionStart && e.Kind != event.TurnEnd
	debuglog.RedactWith(s.Project.Redactor())
	logEvent(p.Name, s, e)
	started := time.Now()
	decision, err := p.handle(s, e)
	if err != nil {
		debuglog.Error("handling the event", err) // the user sees it only the first time
		s.Warn(explain(s, err))
	}
	// Nobody sees what a hook says as the session ends.
	if e.Kind != event.SessionEnd && !s.Project.Paused() {
		for _, notice := range s.NewNotices() {
			decision.Notify("Chainguard: " + notice)
		}
	}
	decision = finish(decision, p.Budget(e.Kind), s.Project.Redactor())
	if ranCommand {
		s.Project.ExpectNewSecrets()
	}
	logDecision(p.Name, e, decision, time.Since(started))
	return decision
}

func (p Program) handle(s *session.Session, e *event.Event) (decision event.Decision, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debuglog.Panic("handling the event", cause)
			decision = event.Decision{}
			err = fmt.Errorf("internal error on %s: %v", claudecode.EventName(e), cause)
		}
	}()
	// The margin leaves time to store and report what was found.
	ctx, cancel := context.WithTimeout(context.Background(), p.Limit*4/5)
	defer cancel()
	err = p.Handle(ctx, s, e, &decision)
	return decision, err
}

// finish redacts a decision and cuts it to the budget. A question is never cut, because the user approves its exact text.
func finish(decision event.Decision, budget int, redactor *redact.Redactor) event.Decision {
	finished := event.Decision{Notice: words.Clip(redactor.Text(decision.Notice), EventBudget)}
	if decision.Refusal != "" {
		finished.Refusal = words.Clip(redactor.Text(decision.Refusal), budget)
		return finished
	}
	finished.Context = words.Clip(redactor.Text(decision.Context), budget)
	if decision.Question != "" {
		finished.Question = redactor.Text(decision.Question)
		finished.Command = decision.Command
	}
	return finished
}

func countInjected(s *session.Session, decision event.Decision) {
	if injected := decision.Injected(); injected > 0 {
		debuglog.Error("counting injected characters", s.Write(note.CountInjected(s, injected)))
	}
}

// explain describes an error so that one cause always gives the same text, and is therefore shown once.
func explain(s *session.Session, err error) string {
	var failure *fs.PathError
	if errors.As(err, &failure) {
		if _, inHome := project.Within(s.Project.Home, failure.Path); inHome || !s.DB.Exists() {
			return fmt.Sprintf("cannot keep its state under %s (%v), so work goes on untracked. Make it writable or set CHAINGUARD_HOME",
				s.Project.Home, failure.Err)
		}
	}
	return err.Error() + ". The work goes on without this part"
}
