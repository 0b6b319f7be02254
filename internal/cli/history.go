package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chainguard/internal/base/words"
	"chainguard/internal/task/history"
)

func (a *app) why() *cobra.Command {
	return a.events(&cobra.Command{Use: "why", Short: "Explain the latest refusals, questions and continued turns",
		Example: "  chainguard why --limit 1"},
		history.Filter{Limit: 5, Kinds: []history.Kind{history.Refused, history.Asked, history.Continued, history.Observed}},
		"Chainguard has blocked nothing.")
}

func (a *app) history() *cobra.Command {
	return a.events(&cobra.Command{Use: "history", Short: "List what happened, the latest first",
		Example: "  chainguard history --limit 200 --json"},
		history.Filter{Limit: 30}, "Nothing has happened yet.")
}

func (a *app) events(command *cobra.Command, filter history.Filter, ifNone string) *cobra.Command {
	command.Args = cobra.NoArgs
	command.Flags().IntVar(&filter.Limit, "limit", filter.Limit, "how many")
	command.RunE = a.inProject(func(in *invocation) error {
		filter.Session = a.sessionID
		events, err := history.List(in.Session, filter)
		if err != nil {
			return err
		}
		var lines []string
		for _, event := range events {
			heading := fmt.Sprintf("%s  %s  %s", event.At.Format(time.DateTime), event.Kind, event.Subject)
			lines = append(lines, strings.TrimSpace(heading+"\n"+words.Block(event.Text, 2500)))
		}
		return in.print(map[string]any{"events": events}, cmp.Or(strings.Join(lines, "\n"), ifNone))
	})
	return command
}
