package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"chainguard/internal/base/words"
	"chainguard/internal/task/history"
	"chainguard/internal/tools/research"
	"chainguard/internal/tools/wordcount"
)

func (a *app) commands() *cobra.Command {
	return a.events(&cobra.Command{Use: "commands", Short: "List the commands logged in devops mode, the latest first",
		Example: "  chainguard commands --limit 200"},
		history.Filter{Limit: 30, Kinds: []history.Kind{history.Command}}, "No command was logged; devops mode logs them.")
}

func (a *app) words() *cobra.Command {
	var byChapter bool
	command := &cobra.Command{
		Use: "words [PATH...]", Short: "Count the words of files or folders; by default of the project's texts",
		Example: "  chainguard words manuscript\n  chainguard words --chapters",
		RunE: a.inProject(func(in *invocation) error {
			if byChapter {
				return in.listChapters()
			}
			if len(in.args) == 0 {
				in.args = []string{in.Session.Project.Tree.Root}
			}
			counts, total, err := wordcount.CountAll(in.ctx, in.Session, in.args)
			if err != nil {
				return err
			}
			var text strings.Builder
			for _, count := range counts {
				fmt.Fprintf(&text, "%8d  %s\n", count.Words, words.Line(count.File, 300))
			}
			return in.print(map[string]any{"files": counts, "words": total}, fmt.Sprintf("%s%8d  in all", &text, total))
		}),
	}
	command.Flags().BoolVar(&byChapter, "chapters", false, "list the tracked chapters instead")
	return command
}

func (in *invocation) listChapters() error {
	chapters, err := wordcount.Chapters(in.Session)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, chapter := range chapters {
		fmt.Fprintf(&text, "%8d  %-6s  %s\n", chapter.Words, chapter.Status, chapter.Name)
	}
	return in.print(map[string]any{"chapters": chapters}, text.String()+wordcount.Progress(chapters))
}

func (a *app) research() *cobra.Command {
	return &cobra.Command{
		Use: "research", Short: "Print the project's facts and sources as Markdown", Args: cobra.NoArgs,
		Example: "  chainguard research > research.md",
		RunE: a.inProject(func(in *invocation) error {
			notes, err := research.Load(in.Session)
			if err != nil {
				return err
			}
			return in.print(notes, notes.Markdown())
		}),
	}
}
