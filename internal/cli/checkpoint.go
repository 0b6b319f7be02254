package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chainguard/internal/base/words"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/tools/checkpoint"
)

func (a *app) checkpoint() *cobra.Command {
	command := &cobra.Command{
		Use: "checkpoint", Short: "List the checkpoints, or save, compare, restore or delete one", Args: cobra.NoArgs,
		Example: "  chainguard checkpoint\n  chainguard checkpoint save before-tls nginx/\n  chainguard checkpoint restore before-tls",
		RunE:    a.inProject((*invocation).listCheckpoints),
	}
	command.AddCommand(
		a.checkpointAction("save", " [PATH...]", cobra.MinimumNArgs(1), "Copy files, folders or globs; by default the task's"),
		a.checkpointAction("diff", " [PATH...]", cobra.MinimumNArgs(1), "Show what has changed since, without secrets"),
		a.checkpointAction("restore", " [PATH...]", cobra.MinimumNArgs(1), "Put files back, after saving what that replaces"),
		a.checkpointAction("delete", "", cobra.ExactArgs(1), "Delete a checkpoint and its copies"),
	)
	return command
}

func (a *app) checkpointAction(action, operands string, args cobra.PositionalArgs, short string) *cobra.Command {
	return &cobra.Command{
		Use: action + " NAME" + operands, Short: short, Args: args, Example: "  chainguard checkpoint " + action + " before-tls",
		RunE: a.inProject(func(in *invocation) error {
			order := checkpoint.Order{Action: action, Name: in.args[0], Files: in.args[1:]}
			if call := approval.RunningShellCall(in.Session); call != nil {
				in.Session.ID = call.Session
			} else if t, _ := task.Current(in.Session); t != nil {
				in.Session.ID = t.Session
			}
			plan, err := checkpoint.Prepare(in.ctx, in.Session, order, atTerminal())
			if err != nil {
				return err
			}
			if err := in.approve(plan.Requests); err != nil {
				return err
			}
			outcome, err := plan.Run()
			if err != nil {
				return err
			}
			return in.print(map[string]string{"outcome": outcome}, outcome)
		}),
	}
}

func (in *invocation) listCheckpoints() error {
	checkpoints, err := checkpoint.List(in.Session)
	if err != nil {
		return err
	}
	type row struct {
		ID    string    `json:"id"`
		Name  string    `json:"name"`
		At    time.Time `json:"at"`
		Files []string  `json:"files"`
	}
	rows := []row{}
	lines := []string{}
	for _, c := range checkpoints {
		var paths []string
		for _, file := range c.Files {
			paths = append(paths, file.Path)
		}
		rows = append(rows, row{c.ID, c.Name, c.At, paths})
		lines = append(lines, fmt.Sprintf("%s  %s  %s: %s", c.ID, c.At.Format(time.DateTime), c.Name,
			words.Line(words.Some(paths, 3, ", "), 200)))
	}
	return in.print(map[string]any{"checkpoints": rows}, cmp.Or(strings.Join(lines, "\n"), "No checkpoint yet."))
}
