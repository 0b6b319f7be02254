package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"chainguard/internal/base/words"
	"chainguard/internal/tools/kanban"
	"chainguard/internal/tools/kanban/draw"
)

func (a *app) board() *cobra.Command {
	command := a.boardShow()
	command.Use = "board"
	command.Aliases = []string{"kanban"}
	command.Short = "Draw the kanban board, or work on its cards"
	command.Example = "  chainguard board\n  chainguard board add 'Write the migration'\n  chainguard board move 3fa review"
	command.AddCommand(a.boardShow(), a.boardList(), a.boardReady(), a.boardCard(), a.boardHistory(),
		a.boardInit(), a.boardAdd(), a.boardMove(), a.boardUpdate(), boardMerge(),
		a.onCard("archive", "Move a card to the archive", "Archived", kanban.Store.Archive),
		a.onCard("restore", "Bring a card back from the archive, or after it was deleted", "Restored", kanban.Store.Restore),
		a.onCard("delete", "Delete a card and its detail", "Deleted", kanban.Store.Delete))
	return command
}

func (in *invocation) board() kanban.Store {
	return kanban.Nearest(in.Session.Project).WarningTo(in.Session.Warn)
}

// onBoard makes the function of a command that reads the board.
func (a *app) onBoard(run func(*invocation, *kanban.Board) error) func(*cobra.Command, []string) error {
	return a.inProject(func(in *invocation) error {
		b, err := in.board().Read()
		if err != nil {
			return err
		}
		return run(in, b)
	})
}

// A listedCard is a card as --json gives it.
type listedCard struct {
	*kanban.Card
	BlockedBy []string      `json:"blocked_by"`
	TakenBy   *kanban.Taker `json:"taken_by,omitempty"`
}

func listed(b *kanban.Board, cards []*kanban.Card) []listedCard {
	list := make([]listedCard, len(cards))
	for i, card := range cards {
		list[i] = listedCard{card, append([]string{}, b.Blockers(card)...), b.TakenBy(card)}
	}
	return list
}

func terminalWidth() int {
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return width
	}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func (a *app) boardShow() *cobra.Command {
	var width int
	var all bool
	command := &cobra.Command{
		Use: "show", Short: "Draw the board", Args: cobra.NoArgs, Example: "  chainguard board show --all --width 120",
		RunE: a.inProject(func(in *invocation) error {
			b, err := in.board().Read()
			if errors.Is(err, kanban.ErrNoBoard) {
				return in.print(map[string]any{"path": nil, "columns": []string{}, "cards": []listedCard{}, "done": 0},
					"There is no board yet. `chainguard board init` starts one.")
			} else if err != nil {
				return err
			}
			perLane := 15
			if all {
				perLane = 0
			}
			return in.print(map[string]any{"path": in.board().Name(), "columns": b.Columns, "cards": listed(b, b.Cards), "done": b.CountDone()},
				draw.Board(b, cmp.Or(width, terminalWidth()), perLane))
		}),
	}
	command.Flags().IntVar(&width, "width", 0, "the width in cells (default: the terminal's)")
	command.Flags().BoolVar(&all, "all", false, "draw every card, not only the first 15 of a column")
	return command
}

func (in *invocation) printCards(b *kanban.Board, cards []*kanban.Card, none string) error {
	var lines []string
	for _, card := range cards {
		line := fmt.Sprintf("%s  %s  %s  %s", words.Line(card.ID, 40), words.Line(card.Column, 60), words.Line(card.Priority, 20),
			words.Line(card.Title, 200))
		if holds := b.Holds(card); len(holds) > 0 {
			line += "  (" + strings.Join(holds, "; ") + ")"
		}
		lines = append(lines, line)
	}
	return in.print(map[string]any{"cards": listed(b, cards)}, cmp.Or(strings.Join(lines, "\n"), none))
}

func (a *app) boardList() *cobra.Command {
	var column, tag string
	command := &cobra.Command{
		Use: "list", Short: "List the cards, one a line", Args: cobra.NoArgs, Example: "  chainguard board list --column review --tag api",
		RunE: a.onBoard(func(in *invocation, b *kanban.Board) error {
			cards, err := b.Select(column, tag)
			if err != nil {
				return err
			}
			return in.printCards(b, cards, "No cards.")
		}),
	}
	command.Flags().StringVar(&column, "column", "", "only this column")
	command.Flags().StringVar(&tag, "tag", "", "only cards with this tag")
	return command
}

func (a *app) boardReady() *cobra.Command {
	return &cobra.Command{
		Use: "ready", Aliases: []string{"next"}, Short: "List what can be started, most urgent first", Args: cobra.NoArgs,
		Example: "  chainguard board ready",
		RunE:    a.onBoard(func(in *invocation, b *kanban.Board) error { return in.printCards(b, b.Ready(), "Nothing is ready.") }),
	}
}

func (a *app) boardCard() *cobra.Command {
	return &cobra.Command{
		Use: "detail ID", Short: "Show all about a card", Args: cobra.ExactArgs(1), Example: "  chainguard board detail 3fa",
		RunE: a.inProject(func(in *invocation) error {
			description, err := in.board().Describe(in.args[0])
			if err != nil {
				return err
			}
			return in.print(description, description.Text())
		}),
	}
}

func (a *app) boardHistory() *cobra.Command {
	var limit uint
	command := &cobra.Command{
		Use: "history", Short: "List the archived cards, the latest first", Args: cobra.NoArgs,
		Example: "  chainguard board history --limit 10",
		RunE: a.inProject(func(in *invocation) error {
			cards, err := in.board().History()
			if err != nil {
				return err
			}
			if limit > 0 {
				cards = cards[:min(limit, uint(len(cards)))]
			}
			var lines []string
			for _, card := range cards {
				lines = append(lines, card.ArchivedOn()+"  "+card.Label())
			}
			return in.print(map[string]any{"cards": cards}, cmp.Or(strings.Join(lines, "\n"), "The archive is empty."))
		}),
	}
	command.Flags().UintVar(&limit, "limit", 0, "list at most this many (default: all)")
	return command
}
