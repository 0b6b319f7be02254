package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chainguard/internal/base/words"
	"chainguard/internal/memory"
	"chainguard/internal/memory/archive"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/project"
)

// indexNotes makes a change of the notes searchable. They are stored either way.
func (in *invocation) indexNotes() {
	if err := indexer.Refresh(in.ctx, in.Session.Project, indexer.Options{Progress: showProgress(), SkipIfLocked: true}); err != nil {
		in.Session.Warn("the index could not be brought up to date: " + err.Error())
	}
}

func (a *app) memoryLearn() *cobra.Command {
	return &cobra.Command{Use: "learn TEXT", Short: "Save a learning", Example: `  chainguard memory learn "Prices are stored in cents"`, Args: cobra.MinimumNArgs(1),
		RunE: a.inProject(func(in *invocation) error {
			if err := memory.Remember(in.Session.Project, memory.NewLearning(in.Session.Project, strings.Join(in.args, " "), "")); err != nil {
				return err
			}
			in.indexNotes()
			return in.print(map[string]bool{"kept": true}, "Learning kept.")
		})}
}

func (in *invocation) learnings() ([]memory.Note, error) {
	notes := []memory.Note{}
	err := memory.EachNote(in.Session.Project, memory.Learnings, func(note memory.Note) error {
		notes = append(notes, note)
		return nil
	})
	return notes, err
}

func (a *app) memoryLearnings() *cobra.Command {
	return &cobra.Command{Use: "learnings", Short: "List the learnings, the latest first", Example: "  chainguard memory learnings",
		Args: cobra.NoArgs,
		RunE: a.inProject(func(in *invocation) error {
			notes, err := in.learnings()
			if err != nil {
				return err
			}
			var lines []string
			for _, note := range notes {
				lines = append(lines, fmt.Sprintf("%s  %s\n%s", words.Line(note.ID, 100), note.At.Format(time.DateOnly),
					words.Block(note.Text, 1000)))
			}
			return in.print(map[string]any{"learnings": notes}, cmp.Or(strings.Join(lines, "\n"), "No learnings yet."))
		})}
}

func (a *app) memoryForget() *cobra.Command {
	return &cobra.Command{Use: "forget ID...", Short: "Delete learnings", Example: "  chainguard memory forget task-k3xq7a2m",
		Args: cobra.MinimumNArgs(1),
		RunE: a.inProject(func(in *invocation) error {
			notes, err := in.learnings()
			if err != nil {
				return err
			}
			notes = slices.DeleteFunc(notes, func(note memory.Note) bool { return !slices.Contains(in.args, note.ID) })
			for _, id := range in.args {
				if !slices.ContainsFunc(notes, func(note memory.Note) bool { return note.ID == id }) {
					return fmt.Errorf("there is no learning %q, so nothing was deleted; `chainguard memory learnings` lists them", id)
				}
			}
			if err := memory.Forget(in.Session.Project, notes...); err != nil {
				return err
			}
			if err := memory.Erase(in.ctx, in.Session.Project); err != nil {
				return err
			}
			return in.print(map[string]int{"deleted": len(notes)}, "Deleted "+words.Count(len(notes), "learning")+".")
		})}
}

func (a *app) memoryExport() *cobra.Command {
	var o archive.ExportOptions
	var format string
	var collections []string
	var vectors bool
	command := &cobra.Command{Use: "export [FILE]", Short: "Write the memory to a file", Args: cobra.MaximumNArgs(1),
		Example: "  chainguard memory export --collections learnings learnings.jsonl.gz"}
	command.Flags().StringVar(&format, "format", "", "json or jsonl (default: by the file's name, else json)")
	command.Flags().BoolVar(&o.Compress, "compress", false, "gzip it (default: if the name ends in .gz)")
	command.Flags().StringSliceVar(&collections, "collections", nil, "only these")
	command.Flags().BoolVar(&vectors, "embeddings", false, "include the vectors")
	command.RunE = a.withEngine(func(in *invocation, e *indexer.Engine) error {
		if !slices.Contains([]string{"", "json", "jsonl"}, format) {
			return fmt.Errorf("--format must be json or jsonl, not %q", format)
		}
		if len(in.args) > 0 {
			o.Path = project.Absolute(in.Session.Project.Start, in.args[0])
		}
		plain, packed := strings.CutSuffix(o.Path, ".gz")
		o.Compress = o.Compress || packed
		o.Lines = format == "jsonl" || (format == "" && strings.HasSuffix(plain, ".jsonl"))
		for _, name := range collections {
			o.Collections = append(o.Collections, memory.Collection(name))
		}
		done, err := e.Export(in.ctx, in.Session.Project, o, vectors)
		if err != nil {
			return err
		}
		return in.print(done, done.Text())
	})
	return command
}

func (a *app) memoryExports() *cobra.Command {
	return &cobra.Command{Use: "exports", Short: "List exports, those of Chainguard 6.x included", Example: "  chainguard memory exports",
		Args: cobra.NoArgs,
		RunE: a.inProject(func(in *invocation) error {
			files := archive.List(in.Session.Project)
			var lines []string
			for _, file := range files {
				lines = append(lines, fmt.Sprintf("%s  %9d  %s", file.Modified, file.Bytes, words.Line(file.Path, 1000)))
			}
			return in.print(map[string]any{"exports": files}, cmp.Or(strings.Join(lines, "\n"), "No exports."))
		})}
}

func (a *app) memoryImport() *cobra.Command {
	var o archive.ImportOptions
	command := &cobra.Command{Use: "import FILE", Short: "Read an export, all of it or nothing",
		Example: "  chainguard memory import learnings.jsonl.gz", Args: cobra.ExactArgs(1)}
	command.Flags().BoolVar(&o.Replace, "replace", false, "first empty the collections that the export holds")
	command.Flags().BoolVar(&o.Overwrite, "overwrite", false, "replace documents with the same id")
	command.RunE = a.withEngine(func(in *invocation, e *indexer.Engine) error {
		done, err := archive.Import(in.ctx, in.Session.Project, in.args[0], o)
		if err != nil {
			return err
		}
		in.indexNotes()
		if err := e.Embed(in.ctx, in.Session.Project, indexer.Options{Progress: showProgress(), SkipIfLocked: true}); err != nil {
			in.Session.Warn("the import could not be embedded yet: " + err.Error())
		}
		return in.print(done, done.Text())
	})
	return command
}
