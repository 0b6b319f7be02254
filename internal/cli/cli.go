// Package cli is the command line, for people and CI.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/version"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/upkeep"
)

// Exit statuses beside 0.
const (
	exitFindings    = 1
	exitCouldNotRun = 2
)

// These end a command that has printed its result, with no further message.
var (
	errFindings   = errors.New("certain findings")
	errIncomplete = errors.New("incomplete")
)

// A Server is the MCP server, which is a front of its own.
type Server func(ctx context.Context, input io.Reader, output io.Writer, toolsets []string) error

// An app is one run of the command line.
type app struct {
	serve     Server
	serveHTTP HTTPServer
	asJSON    bool
	sessionID string

	// redactor is nil until the project is found.
	redactor *redact.Redactor
}

// Main runs the command line and returns its exit status.
func Main(serve Server, serveHTTP HTTPServer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal cancels the work; a second one exits even while waiting for input.
	context.AfterFunc(ctx, stop)
	a := &app{serve: serve, serveHTTP: serveHTTP}
	switch err := a.root().ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.Is(err, errIncomplete):
		return exitCouldNotRun
	case ctx.Err() != nil:
		// After an interrupt, the error is only a cancelled context or a killed child.
		if atTerminal() {
			fmt.Fprintln(os.Stderr) // after the echoed ^C
		}
		a.fail("interrupted")
		return exitCouldNotRun
	default:
		a.fail(err.Error())
		return exitCouldNotRun
	}
}

func (a *app) fail(message string) {
	fmt.Fprintln(os.Stderr, "chainguard:", a.redactor.Text(message))
	// A bad command or flag ends the parsing before --json is seen.
	if a.asJSON || slices.Contains(os.Args, "--json") {
		_ = printJSON(a.redactor, map[string]string{"error": message})
	}
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "chainguard", Short: "Makes a coding agent's \"done\" mean something",
		Version: version.Number, SilenceErrors: true, SilenceUsage: true,
		Example: "  chainguard init\n  chainguard status\n  chainguard check --diff origin/main\n  chainguard board --help",
	}
	root.PersistentFlags().BoolVar(&a.asJSON, "json", false, "print one JSON value")
	root.PersistentFlags().StringVar(&a.sessionID, "session", "", "the Claude Code session (default: the one last active)")
	root.AddCommand(
		a.init(),
		a.status(),
		a.statusline(),
		a.receipt(),
		a.tasks(),
		a.check(),
		a.verify(),
		a.audit(),
		a.board(),
		a.db(),
		a.why(),
		a.history(),
		a.commands(),
		a.undo(),
		a.checkpoint(),
		a.words(),
		a.research(),
		a.report(),
		a.memory(),
		a.waive(),
		a.trust(),
		a.instinct(),
		a.off(),
		a.on(),
		a.purge(),
		a.doctor(),
		a.setup(),
		a.mcp(),
		a.install(),
	)
	guide(root)
	return root
}

// An invocation is one command running in the project around the current folder.
type invocation struct {
	Session *session.Session
	ctx     context.Context
	args    []string
	asJSON  bool
}

// inProject wraps a command's function so that it runs in the current project.
func (a *app) inProject(run func(*invocation) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		p, err := project.Around(".")
		if err != nil {
			return err
		}
		a.redactor = p.Redactor()
		debuglog.RedactWith(a.redactor)
		s := session.NewBlocking(p, a.sessionID)
		if p.StateIsReadOnly() {
			s = session.NewReadOnly(p, a.sessionID)
		}
		defer s.Close()
		upkeep.Upgrade(command.Context(), s)
		if s.ID == "" {
			adoptAgentSession(s)
		}
		started := time.Now()
		in := &invocation{Session: s, ctx: command.Context(), args: args, asJSON: a.asJSON}
		if err = run(in); sqlite.IsReadOnly(err) {
			err = fmt.Errorf("%s cannot be written from here. If this is the client's sandbox, run the command outside it", p.Home)
		}
		debuglog.Log("command", "name", command.CommandPath(), "session", s.ID, "took", time.Since(started), "failed", err != nil)
		in.warn(s.Notices.All()...)
		return err
	}
}

// adoptAgentSession takes the session from the agent's shell, if it has worked in this project.
func adoptAgentSession(s *session.Session) {
	if s.ID = os.Getenv("CLAUDE_CODE_SESSION_ID"); s.ID == "" {
		return
	}
	s.InAgentsShell = true
	tasks, _ := task.Recent(s, 1)
	if len(tasks) == 0 && !slices.ContainsFunc(s.Calls.All(), func(call *session.Call) bool { return call.Session == s.ID }) {
		s.ID = ""
	}
}

// redactor is nil for a command that works without a project.
func (in *invocation) redactor() *redact.Redactor {
	if in.Session == nil {
		return nil
	}
	return in.Session.Project.Redactor()
}

// print writes value with --json, and otherwise text. Both are redacted.
func (in *invocation) print(value any, text string) error {
	if in.asJSON {
		return printJSON(in.redactor(), value)
	}
	_, err := fmt.Println(in.redactor().Text(text))
	return err
}

func (in *invocation) warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "chainguard:", in.redactor().Text(warning))
	}
}

func printJSON(redactor *redact.Redactor, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := fmt.Print(redactor.Value(encoded.String()))
	return err
}
