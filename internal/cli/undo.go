package cli

import (
	"math"

	"github.com/spf13/cobra"

	"chainguard/internal/tools/undo"
)

func (a *app) undo() *cobra.Command {
	var order undo.Order
	command := &cobra.Command{
		Use: "undo [PATH...]", Short: "Take the task's changes back, and keep yours",
		Long:    "It changes only the working tree, and saves what it replaces. --redo also brings back what a command discarded.",
		Example: "  chainguard undo --dry-run\n  chainguard undo\n  chainguard undo src/cart.py\n  chainguard undo --redo",
		RunE: a.inProject(func(in *invocation) error {
			order.Paths = in.args
			result, err := undo.Run(in.ctx, in.Session, in.Session.Project.Start, order, in.approve)
			if err != nil {
				return err
			}
			return in.print(result, result.Text(math.MaxInt))
		}),
	}
	flags := command.Flags()
	flags.BoolVar(&order.DryRun, "dry-run", false, "show the diff, and change nothing")
	flags.BoolVar(&order.Redo, "redo", false, "bring back what the last undo replaced or a command discarded")
	flags.BoolVar(&order.Force, "force", false, "also overwrite edits that cannot be merged or may be yours; they are saved")
	flags.StringVar(&order.Task, "task", "", "the id of the task (default: the one last worked on)")
	command.MarkFlagsMutuallyExclusive("redo", "task")
	return command
}
