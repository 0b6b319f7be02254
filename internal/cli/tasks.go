package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chainguard/internal/base/words"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/note"
)

func (a *app) status() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the open task: what changed, what is proven, what is open", Args: cobra.NoArgs,
		Example: "  chainguard status --json",
		RunE: a.inProject(func(in *invocation) error {
			state := struct {
				Task        *task.Receipt `json:"task"`
				Paused      bool          `json:"paused"`
				ObserveOnly bool          `json:"observe_only"`
				Injected    int           `json:"characters_injected_today"`
			}{Paused: in.Session.Project.Paused() || project.SwitchedOff(), ObserveOnly: in.Session.Project.Config.ObserveOnly}
			injected, _ := note.Injected.All(in.Session) // an unreadable database is reported below
			state.Injected = injected[time.Now().Format(time.DateOnly)]
			text := "No open task."
			t, err := task.Current(in.Session)
			if t != nil && err == nil {
				if state.Task, err = gate.ReceiptOf(in.ctx, in.Session, t); err == nil {
					text = state.Task.Text(task.OneScreen())
				}
			}
			if err != nil {
				return err
			}
			if state.Paused {
				text += "\nChainguard is off here."
			} else if state.ObserveOnly {
				text += "\nChainguard only observes here; it refuses nothing."
			}
			return in.print(state, text)
		}),
	}
}

func (a *app) receipt() *cobra.Command {
	var markdown, all bool
	command := &cobra.Command{
		Use: "receipt [TASK]", Short: "Print a task's receipt; by default the latest task's", Args: cobra.MaximumNArgs(1),
		Example: "  chainguard receipt --markdown | gh pr comment --body-file -\n  chainguard receipt 3f2a --json",
		RunE: a.inProject(func(in *invocation) error {
			if markdown && in.asJSON {
				return errors.New("give --markdown or --json, not both")
			}
			t, err := in.namedOrLatestTask()
			if err != nil {
				return err
			}
			receipt, err := gate.ReceiptOf(in.ctx, in.Session, t)
			if err != nil {
				return err
			}
			if receipt.Superseded, err = gate.Superseded(in.ctx, in.Session, t, receipt); err != nil {
				return err
			}
			size := task.OneScreen()
			if all {
				size = task.Everything()
			}
			if markdown {
				return in.print(receipt, receipt.Markdown(size))
			}
			return in.print(receipt, receipt.Text(size))
		}),
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print Markdown, for a pull request")
	command.Flags().BoolVar(&all, "all", false, "print whole lists, instead of one screen")
	return command
}

func (in *invocation) namedOrLatestTask() (*task.Task, error) {
	if len(in.args) > 0 {
		return task.Find(in.Session, in.args[0])
	}
	recent, err := task.Recent(in.Session, 100)
	if err != nil {
		return nil, err
	}
	if len(recent) == 0 {
		return nil, errors.New("there is no task yet; the agent's first edit opens one")
	}
	t := cmp.Or(task.In(recent, in.Session.Project.Tree.Root), recent[0])
	return t, t.Load(in.Session)
}

func (a *app) tasks() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use: "tasks", Short: "List the project's tasks, the latest first", Args: cobra.NoArgs,
		Example: "  chainguard tasks --limit 50",
		RunE: a.inProject(func(in *invocation) error {
			in.Session.ID = a.sessionID
			tasks, err := task.Recent(in.Session, limit)
			if err != nil {
				return err
			}
			type row struct {
				ID          string     `json:"id"`
				State       task.State `json:"state"`
				Updated     time.Time  `json:"updated"`
				Description string     `json:"description"`
			}
			rows := []row{}
			lines := []string{}
			for _, t := range tasks {
				rows = append(rows, row{t.ID, t.State, t.Updated, t.Title()})
				lines = append(lines, fmt.Sprintf("%s  %-9s  %s  %s", t.ID, t.State, t.Updated.Format("2006-01-02 15:04"),
					words.Clip(t.Title(), 80)))
			}
			return in.print(map[string]any{"tasks": rows}, cmp.Or(strings.Join(lines, "\n"), "No task yet."))
		}),
	}
	command.Flags().IntVar(&limit, "limit", 20, "how many")
	return command
}

func (a *app) waive() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use: "waive ID|PATH... --reason TEXT", Short: "Let open findings pass; the receipt shows the reason", Args: cobra.MinimumNArgs(1),
		Example: `  chainguard waive tests/broken.json --reason "a fixture that must be invalid"`,
		RunE: a.inProject(func(in *invocation) error {
			t, err := task.Current(in.Session)
			if t == nil {
				return cmp.Or(err, errors.New("there is no open task"))
			}
			if err := in.approve(gate.WaiverRequests(t, in.args)); err != nil {
				return err
			}
			in.Session.ID = t.Session
			outcome, err := gate.Waive(in.ctx, in.Session, t, in.args, reason)
			if err != nil {
				return err
			}
			return in.print(map[string]any{"waived": in.args}, outcome)
		}),
	}
	command.Flags().StringVar(&reason, "reason", "", "why it may stay")
	return command
}
