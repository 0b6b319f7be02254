package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"chainguard/internal/base/words"
	"chainguard/internal/memory"
	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/task"
)

func (a *app) memory() *cobra.Command {
	command := &cobra.Command{Use: "memory", Short: "Search the project's code and learnings, and manage their index",
		Example: "  chainguard memory query where are coupons applied", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	command.AddCommand(a.memoryInit(), a.memoryQuery(), a.memoryStatus(), a.memorySummarize(), a.memorySetup(), a.memoryCleanup(),
		a.memoryLearn(), a.memoryLearnings(), a.memoryForget(), a.memoryExport(), a.memoryExports(), a.memoryImport())
	return command
}

// withEngine is inProject for a command that may load the model.
func (a *app) withEngine(run func(*invocation, *indexer.Engine) error) func(*cobra.Command, []string) error {
	return a.inProject(func(in *invocation) error {
		var e indexer.Engine
		defer e.Close()
		return run(in, &e)
	})
}

// showProgress redraws one line on a terminal, and elsewhere adds a line now and then. Quick work shows nothing.
func showProgress() indexer.Progress {
	interval, start, end := 5*time.Second, "", "\n"
	if term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" {
		interval, start, end = 100*time.Millisecond, "\r", "\x1b[K"
	}
	begun := time.Now()
	return indexer.Throttled(interval, func(step string, done, total int) {
		if time.Since(begun) < interval {
			return
		}
		if total > 0 {
			step = fmt.Sprintf("%s: %d of %d", step, done, total)
		}
		if done == total {
			fmt.Fprint(os.Stderr, start, step, strings.TrimSuffix(end, "\n"), "\n")
		} else {
			fmt.Fprint(os.Stderr, start, step, end)
		}
	})
}

func (a *app) memoryInit() *cobra.Command {
	o := indexer.Options{Asked: true}
	lexical := false
	command := &cobra.Command{Use: "init", Short: "Build or update the index", Example: "  chainguard memory init --exclude 'legacy/**'",
		Args: cobra.NoArgs}
	command.Flags().BoolVar(&lexical, "lexical", false, "do not embed")
	command.Flags().BoolVar(&o.Force, "force", false, "read every file again, and forget earlier patterns")
	command.Flags().StringArrayVar(&o.Patterns.Include, "include", nil, "index only what matches, from now on")
	command.Flags().StringArrayVar(&o.Patterns.Exclude, "exclude", nil, "leave out what matches, from now on")
	command.RunE = a.withEngine(func(in *invocation, e *indexer.Engine) error {
		debug.SetGCPercent(300) // a short-lived process can trade memory for speed
		o.Progress = showProgress()
		err := indexer.Refresh(in.ctx, in.Session.Project, o)
		if err == nil && !lexical {
			in.hintAtSetup()
			err = e.Embed(in.ctx, in.Session.Project, o)
		}
		if err != nil {
			return err
		}
		status, err := e.Status(in.Session.Project)
		if err != nil {
			return err
		}
		if err = in.print(status, status.Text()); err == nil && status.State != indexer.Fresh {
			return errIncomplete
		}
		return err
	})
	return command
}

func (in *invocation) hintAtSetup() {
	if hint := indexer.SetupHint(in.Session.Project); hint != "" && in.Session.FirstTime(hint) {
		in.Session.Warn(hint)
	}
}

func (a *app) memoryQuery() *cobra.Command {
	var query memory.Query
	var filter string
	var lexical bool
	command := &cobra.Command{Use: "query TEXT", Short: "Find code and learnings",
		Example: "  chainguard memory query --limit 3 how are coupons applied", Args: cobra.MinimumNArgs(1)}
	command.Flags().IntVar(&query.Limit, "limit", 10, "how many, at most 1000")
	command.Flags().StringVar(&filter, "type", "all", "one of: "+indexer.Filters)
	command.Flags().BoolVar(&lexical, "lexical", false, "match words only, and load no model")
	command.RunE = a.withEngine(func(in *invocation, e *indexer.Engine) (err error) {
		if query.Limit < 1 || query.Limit > 1000 {
			return errors.New("--limit must be from 1 to 1000")
		}
		if query.Only, err = indexer.Filter(filter); err != nil {
			return err
		}
		if err := indexer.Refresh(in.ctx, in.Session.Project, indexer.Options{Progress: showProgress(), SkipIfLocked: true}); err != nil {
			in.Session.Warn("the memory could not be brought up to date: " + err.Error())
		}
		query.Text, query.Mode, e.Lexical = strings.Join(in.args, " "), task.CurrentMode(in.Session), lexical
		answer, err := e.Search(in.ctx, in.Session.Project, query)
		if err != nil {
			return err
		}
		if !lexical {
			in.hintAtSetup()
		}
		var lines []string
		for _, hit := range answer.Results {
			lines = append(lines, hit.Line())
		}
		return in.print(answer, strings.TrimSpace(cmp.Or(strings.Join(lines, "\n"), "Nothing fits.")+"\n"+answer.Caveat))
	})
	return command
}

func (a *app) memoryStatus() *cobra.Command {
	return &cobra.Command{Use: "status", Short: "Show the state and size of the index", Example: "  chainguard memory status --json",
		Args: cobra.NoArgs,
		RunE: a.withEngine(func(in *invocation, e *indexer.Engine) error {
			status, err := e.Status(in.Session.Project)
			if err != nil {
				return err
			}
			return in.print(status, strings.TrimSpace(status.Text()+"\n"+indexer.SetupHint(in.Session.Project)))
		})}
}

func (a *app) memorySummarize() *cobra.Command {
	return &cobra.Command{Use: "summarize [FILE]", Short: "Say what a file and its functions do, or what every file does",
		Example: "  chainguard memory summarize src/cart.py", Args: cobra.MaximumNArgs(1),
		RunE: a.inProject(func(in *invocation) error {
			var lines []string
			if len(in.args) == 0 {
				summaries, err := indexer.SummarizeAll(in.ctx, in.Session.Project, indexer.Options{Progress: showProgress()})
				if err != nil {
					return err
				}
				for _, file := range summaries {
					lines = append(lines, words.Line(file.Path, 300)+"  "+file.Summary)
				}
				return in.print(map[string]any{"files": summaries}, strings.Join(lines, "\n"))
			}
			documents, err := indexer.Summarize(in.ctx, in.Session.Project, in.args[0], false)
			if err != nil {
				return err
			}
			for _, document := range documents {
				lines = append(lines, fmt.Sprintf("%-9s  %s  %s", document.Lines(), document.Name, document.Summary))
			}
			return in.print(map[string]any{"documents": documents}, strings.Join(lines, "\n"))
		})}
}

func (a *app) memorySetup() *cobra.Command {
	var from embed.Sources
	command := &cobra.Command{Use: "setup", Short: "Download the model and runtime for search by meaning",
		Example: "  chainguard memory setup", Args: cobra.NoArgs}
	command.Flags().StringVar(&from.ModelDir, "model-dir", "", "copy the model from this folder")
	command.Flags().StringVar(&from.RuntimeDir, "runtime-dir", "", "copy ONNX Runtime from this folder")
	command.RunE = a.inProject(func(in *invocation) error {
		show := showProgress()
		model := indexer.ModelOptions(in.Session.Project)
		err := embed.Setup(in.ctx, model, from, func(p embed.Progress) {
			if p.Total > 0 {
				p.Step += " (KB)"
			}
			show(p.Step, int(p.Done>>10), int(p.Total>>10))
		})
		if err != nil {
			return err
		}
		name := cmp.Or(model.Model, embed.DefaultModel)
		return in.print(map[string]string{"model": name}, name+" is ready. The server embeds in the background; `chainguard memory init` does it now.")
	})
	return command
}

func (a *app) memoryCleanup() *cobra.Command {
	return &cobra.Command{Use: "cleanup", Short: "Compact the index, and drop imported documents about code",
		Example: "  chainguard memory cleanup", Args: cobra.NoArgs,
		RunE: a.inProject(func(in *invocation) error {
			dropped, err := indexer.Clean(in.ctx, in.Session.Project)
			if err != nil {
				return err
			}
			return in.print(map[string]int{"dropped": dropped},
				"Compacted the index and dropped "+words.Count(dropped, "imported code document")+".")
		})}
}
