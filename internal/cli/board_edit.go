package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"chainguard/internal/task/approval"
	"chainguard/internal/tools/kanban"
	"chainguard/internal/tools/kanban/cardtask"
)

func (in *invocation) printResult(verb string, result kanban.Result, err error) error {
	if err != nil {
		return err
	}
	return in.print(map[string]any{"card": listed(result.Board, []*kanban.Card{result.Card})[0]}, verb+" "+result.Text())
}

func (a *app) boardInit() *cobra.Command {
	var preset string
	var columns []string
	var here bool
	command := &cobra.Command{
		Use: "init", Short: "Start a board, or change its columns", Args: cobra.NoArgs,
		Example: "  chainguard board init --preset agile\n  chainguard board init --columns todo,doing,shipped",
		RunE: a.inProject(func(in *invocation) error {
			store := in.board()
			if here {
				store = kanban.At(in.Session.Project, in.Session.Project.Start)
			}
			layout, err := store.Init(preset, columns)
			if err != nil {
				return err
			}
			return in.print(layout, layout.Text())
		}),
	}
	command.Flags().StringVar(&preset, "preset", "", "one of "+strings.Join(kanban.Presets(), ", "))
	command.Flags().StringSliceVar(&columns, "columns", nil, "the columns from left to right; the last means done")
	command.Flags().BoolVar(&here, "here", false, "give the current folder a board of its own")
	return command
}

func fieldFlags(command *cobra.Command, fields *kanban.Fields) {
	command.Flags().StringVar(&fields.Priority, "priority", "", "one of "+strings.Join(kanban.Priorities(), ", "))
	command.Flags().StringSliceVar(&fields.Tags, "tags", nil, "labels")
	command.Flags().StringSliceVar(&fields.DependsOn, "depends-on", nil, "ids of the cards that must be done first")
	command.Flags().StringVar(&fields.Detail, "detail", "", "Markdown for the card's own file")
}

func (a *app) boardAdd() *cobra.Command {
	var fields kanban.Fields
	command := &cobra.Command{
		Use: "add TITLE", Short: "Add a card", Args: cobra.MinimumNArgs(1),
		Example: "  chainguard board add 'Checkout endpoint' --priority high --tags api,backend --depends-on 3fa",
		RunE: a.inProject(func(in *invocation) error {
			fields.Title = strings.Join(in.args, " ")
			result, err := in.board().Add(fields)
			return in.printResult("Added", result, err)
		}),
	}
	command.Flags().StringVar(&fields.Column, "column", "", "the column (default: the first)")
	fieldFlags(command, &fields)
	return command
}

func (a *app) boardUpdate() *cobra.Command {
	var fields kanban.Fields
	command := &cobra.Command{
		Use: "update ID", Short: "Replace a card's fields", Args: cobra.ExactArgs(1),
		Example: "  chainguard board update 3fa --priority critical\n  chainguard board update 3fa --depends-on ''",
		RunE: a.inProject(func(in *invocation) error {
			result, err := in.board().Update(in.args[0], fields)
			return in.printResult("Updated", result, err)
		}),
	}
	command.Flags().StringVar(&fields.Title, "title", "", "the new title")
	fieldFlags(command, &fields)
	return command
}

func (a *app) boardMove() *cobra.Command {
	return &cobra.Command{
		Use: "move ID COLUMN", Short: "Move a card", Args: cobra.MinimumNArgs(2), Example: "  chainguard board move 3fa review",
		RunE: a.inProject(func(in *invocation) error {
			approve := func(requests ...approval.Request) error { return in.approve(requests) }
			result, err := cardtask.Move(in.Session, in.board(), in.args[0], strings.Join(in.args[1:], " "), approve)
			return in.printResult("Moved", result, err)
		}),
	}
}

func boardMerge() *cobra.Command {
	return &cobra.Command{
		Use: "merge BASE OURS THEIRS", Short: "Merge three versions of a board into OURS; git calls this", Args: cobra.ExactArgs(3),
		Example: "  chainguard board merge base.yaml .claude/kanban.yaml theirs.yaml",
		RunE:    func(_ *cobra.Command, args []string) error { return kanban.Merge(args[0], args[1], args[2]) },
	}
}

func (a *app) onCard(name, short, verb string, change func(kanban.Store, string) (kanban.Result, error)) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID", Short: short, Args: cobra.ExactArgs(1), Example: "  chainguard board " + name + " 3fa",
		RunE: a.inProject(func(in *invocation) error {
			result, err := change(in.board(), in.args[0])
			return in.printResult(verb, result, err)
		}),
	}
}
