package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/hook/claudecode"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

const (
	statusInputLimit = 1 << 20
	statusInputWait  = time.Second
	statusTime       = 2 * time.Second
)

func (a *app) statusline() *cobra.Command {
	return &cobra.Command{
		Use: "statusline", Short: "Print the open task in one line, for Claude Code's status bar", Args: cobra.NoArgs,
		Long:    "It reads the client's JSON on standard input, if there is any, and changes nothing.",
		Example: "  chainguard statusline\n  chainguard init --statusline   # sets it up",
		RunE: func(command *cobra.Command, _ []string) error {
			input := readStatusInput()
			input.Session = cmp.Or(a.sessionID, input.Session)
			ctx, cancel := context.WithTimeout(command.Context(), statusTime)
			defer cancel()
			line, err := statusOf(ctx, input)
			switch {
			case ctx.Err() != nil || errors.Is(err, sqlite.ErrLocked):
				line = "busy"
			case err != nil:
				line = "cannot tell; chainguard status says why"
			}
			line = "Chainguard: " + line
			return (&invocation{asJSON: a.asJSON}).print(map[string]string{"line": line}, line)
		},
	}
}

// readStatusInput ignores malformed input, and does not wait for a pipe that stays silent.
func readStatusInput() claudecode.StatusLine {
	if atTerminal() {
		return claudecode.StatusLine{}
	}
	read := make(chan claudecode.StatusLine, 1)
	go func() {
		var input claudecode.StatusLine
		_ = json.NewDecoder(io.LimitReader(os.Stdin, statusInputLimit)).Decode(&input)
		read <- input
	}()
	select {
	case input := <-read:
		return input
	case <-time.After(statusInputWait):
		return claudecode.StatusLine{}
	}
}

func statusOf(ctx context.Context, input claudecode.StatusLine) (string, error) {
	current := cmp.Or(input.Workspace.Current, input.Cwd)
	p, err := project.AroundReadOnly(cmp.Or(current, "."))
	if input.Workspace.Project != "" {
		p, err = project.FindReadOnly(input.Workspace.Project) // as the hooks do
	}
	if err != nil {
		return "", err
	}
	if p.Paused() || project.SwitchedOff() {
		return "off", nil
	}
	s := session.NewReadOnly(p, input.Session)
	defer s.Close()
	task.FollowAgent(s, current, false)
	t, err := task.Current(s)
	if err != nil {
		return "", err
	}
	line := "no open task"
	if t != nil {
		review, err := gate.ReviewCached(ctx, s, t)
		if err != nil {
			return "", err
		}
		line = p.Redact(review.Receipt.StatusLine())
	}
	if s.Project.Config.ObserveOnly {
		line += " · observing only"
	}
	return line, nil
}
