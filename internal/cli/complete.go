package cli

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/memory"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/project"
	"chainguard/internal/project/config"
	"chainguard/internal/project/mode"
	"chainguard/internal/rules"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/checkpoint"
	"chainguard/internal/tools/kanban"
)

// A source lists the values that an operand or a flag can have. If they cannot be read, it lists none.
type source func(s *session.Session) []cobra.Completion

// sourceOf finds a source by a flag's name or an operand's placeholder: first for the command, then for its family.
func sourceOf(command *cobra.Command, name string) source {
	toolsets, _ := reflect.TypeFor[config.Tools]().FieldByName("Toolsets")
	sources := map[string]source{
		"board ID": cardIDs, "board --depends-on": cardIDs, "board restore ID": archivedCardIDs,
		"board COLUMN": columnNames, "board --column": columnNames, "board --tag": tagNames, "board --tags": tagNames,
		"board --preset":   fixed(kanban.Presets()...),
		"board --priority": fixed(kanban.Priorities()...),
		"check --format":   fixed("text", "json", "sarif"),
		"checkpoint NAME":  checkpointNames,
		"db NAME":          tableNames, "db FILTER": tableNames,
		"init --mode":          fixed(mode.Names()...),
		"instinct ID":          instinctIDs,
		"instinct --action":    fixed("advise", "ask", "deny"),
		"instinct --active":    fixed("true", "false"),
		"instinct --scope":     fixed("project", "all"),
		"mcp --toolsets":       fixed(strings.Fields(toolsets.Tag.Get("oneof"))...),
		"memory --collections": fixed(memory.Collections()...),
		"memory --format":      fixed("json", "jsonl"),
		"memory --type":        fixed(strings.Fields(indexer.Filters)...),
		"receipt TASK":         taskIDs,
		"trust --revoke":       approvedSubjects,
	}
	if own, found := sources[family(command)+" "+command.Name()+" "+name]; found {
		return own
	}
	return sources[family(command)+" "+name]
}

func addCompletion(command *cobra.Command) {
	command.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if values := sourceOf(command, "--"+flag.Name); values != nil {
			_ = command.RegisterFlagCompletionFunc(flag.Name, func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
				return complete(values, typed, flag.Value.Type() == "stringSlice")
			})
		}
	})
	if command.ValidArgsFunction != nil || command.ValidArgs != nil {
		return
	}
	command.ValidArgsFunction = func(command *cobra.Command, given []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		name := placeholder(command.Use, len(given))
		if values := sourceOf(command, name); values != nil {
			return complete(values, typed, false)
		}
		if strings.Contains(name, "PATH") || strings.Contains(name, "FILE") || strings.Contains(name, "URL") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

// placeholder names the operand at an index in a line of usage, such as "move ID COLUMN".
func placeholder(use string, index int) string {
	use, _, _ = strings.Cut(use, " --")
	names := strings.Fields(use)[1:]
	if len(names) == 0 || (index >= len(names) && !strings.Contains(names[len(names)-1], "...")) {
		return ""
	}
	return strings.Trim(names[min(index, len(names)-1)], "[].")
}

// complete offers the values that begin with what is typed, or in a list with its last item.
func complete(values source, typed string, list bool) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	p, err := project.AroundReadOnly(".")
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	s := session.NewReadOnly(p, "")
	earlier := ""
	defer s.Close()
	if list {
		earlier = typed[:strings.LastIndex(typed, ",")+1]
	}
	for _, value := range values(s) {
		if strings.HasPrefix(earlier+value, typed) && !slices.Contains(offers, earlier+value) {
			offers = append(offers, earlier+value)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// offers describes items. A line break or a tab in a user's text would be read as another offer.
func offers[Item any](items []Item, describe func(Item) (value, description string)) (all []cobra.Completion) {
	for _, item := range items {
		if value, description := describe(item); value == words.Line(value, 500) {
			all = append(all, strings.TrimSuffix(cobra.CompletionWithDesc(value, words.Line(description, 60)), "\t"))
		}
	}
	return all
}

func bare[Name ~string](names []Name) []cobra.Completion {
	return offers(names, func(name Name) (string, string) { return string(name), "" })
}

func fixed[Name ~string](names ...Name) source {
	return func(*session.Session) []cobra.Completion { return bare(names) }
}

func boardOf(s *session.Session) *kanban.Board {
	b, _ := kanban.Nearest(s.Project).Read()
	return cmp.Or(b, &kanban.Board{})
}

func describeCard(card *kanban.Card) (string, string) { return card.ID, card.Title }

func cardIDs(s *session.Session) []cobra.Completion { return offers(boardOf(s).Cards, describeCard) }

func archivedCardIDs(s *session.Session) []cobra.Completion {
	cards, _ := kanban.Nearest(s.Project).History()
	return offers(cards, describeCard)
}

func columnNames(s *session.Session) []cobra.Completion { return bare(boardOf(s).Columns) }

func tagNames(s *session.Session) (all []cobra.Completion) {
	for _, card := range boardOf(s).Cards {
		all = append(all, bare(card.Tags)...)
	}
	return all
}

func taskIDs(s *session.Session) []cobra.Completion {
	tasks, _ := task.Recent(s, 50)
	return offers(tasks, func(t *task.Task) (string, string) { return t.ID, t.Title() })
}

func checkpointNames(s *session.Session) []cobra.Completion {
	checkpoints, _ := checkpoint.List(s)
	return offers(checkpoints, func(c *checkpoint.Checkpoint) (string, string) { return c.Name, "" })
}

func instinctIDs(s *session.Session) []cobra.Completion {
	return offers(rules.Load(s).Summaries(), func(r rules.Summary) (string, string) { return r.ID, r.Rule })
}

func approvedSubjects(s *session.Session) []cobra.Completion {
	approvals, _ := approval.List(s)
	return offers(approvals, func(a approval.Approval) (string, string) { return a.Subject, a.Kind })
}

func tableNames(s *session.Session) []cobra.Completion {
	snapshot, _ := dbschema.Load(s.Project.Tree.StateDir, func(string) bool { return false })
	return offers(cmp.Or(snapshot, &dbschema.Snapshot{}).Tables, func(t *dbschema.Table) (string, string) { return t.Name, "" })
}
