package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"chainguard/internal/evidence/verify"
	"chainguard/internal/task"
	"chainguard/internal/tools/verified"
)

func (a *app) verify() *cobra.Command {
	var options verify.Options
	var base string
	var markdown bool
	var ci job
	command := &cobra.Command{
		Use: "verify", Short: "Run the tests of a change, and compare them with the code before it", Args: cobra.NoArgs,
		Long: "The change is the open task's or, without one, what is not committed. This runs the project's code.\n" +
			"Exits 0 if the tests passed (old failures alone do not fail it), 1 if they failed, and 2 if that is unproven.",
		Example: "  chainguard verify\n  chainguard verify --related --json\n  chainguard verify --base origin/main --markdown",
	}
	command.RunE = a.inProject(func(in *invocation) (err error) {
		switch {
		case markdown && in.asJSON:
			return errors.New("give --markdown or --json, not both")
		case options.Timeout < 0:
			return errors.New("--timeout cannot be negative")
		case base == "" && command.Flags().Changed("base"):
			return errors.New("--base is empty; give a branch or commit, such as origin/main")
		}
		if err := ci.validate(command, in.asJSON); err != nil {
			return err
		}
		if options.Branch, err = in.branchSince(base); err != nil {
			return err
		}
		options.InCI = base != "" && !in.Session.InAgentsShell && (ci.github || ci.failOn != nil || os.Getenv("CI") != "")
		options.Progress = in.showProgress()
		result, err := verified.Run(in.ctx, in.Session, options)
		if err != nil {
			return err
		}
		if result.Stored {
			in.warn("nothing has changed since the run at " + result.At.Local().Format(time.TimeOnly) + "; --fresh runs the tests again")
		}
		text := result.Receipt.Text(task.OneScreen())
		if markdown {
			text = result.Receipt.Markdown(task.OneScreen())
		}
		return ci.report(in, result, text)
	})
	flags := command.Flags()
	flags.StringVar(&base, "base", "", "verify everything since the merge base with this branch or commit")
	flags.BoolVar(&options.Related, "related", false, "run only the tests related to the changed files, which counts as partial")
	flags.BoolVar(&markdown, "markdown", false, "print the receipt for a pull request")
	flags.BoolVar(&options.Fresh, "fresh", false, "run the tests even if nothing has changed since the last run")
	flags.DurationVar(&options.Timeout, "timeout", 0, "the limit on each run, such as 20m (default: tests.timeout_seconds)")
	ci.addFlags(command)
	return command
}

// showProgress prints a line when a run starts, and a few more while it lasts, which a log or an agent can bear.
func (in *invocation) showProgress() func(step string, elapsed time.Duration) {
	const interval = 30 * time.Second
	var next time.Duration
	return func(step string, elapsed time.Duration) {
		if elapsed == 0 {
			next = interval
			fmt.Fprintln(os.Stderr, in.redactor().Text(step))
		} else if elapsed >= next {
			next += interval
			fmt.Fprintln(os.Stderr, "  still running after", elapsed.Round(time.Second))
		}
	}
}
