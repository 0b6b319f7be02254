package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/tools/desktop"
)

func (a *app) install() *cobra.Command {
	command := &cobra.Command{
		Use: "install", Short: "Add the server to another client", Args: cobra.NoArgs, Example: "  chainguard install desktop",
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.installDesktop())
	return command
}

// A desktopOrder is the flags of `install desktop`.
type desktopOrder struct {
	config, project          string
	setsProject, undo, isDry bool
}

func (a *app) installDesktop() *cobra.Command {
	var order desktopOrder
	command := &cobra.Command{
		Use: "desktop", Short: "Add the server to Claude Desktop's config, or take it out again", Args: cobra.NoArgs,
		Example: "  chainguard install desktop\n  chainguard install desktop --project ~/code/shop\n  chainguard install desktop --undo",
		RunE: func(command *cobra.Command, _ []string) error {
			order.setsProject = command.Flags().Changed("project")
			change, err := order.carryOut()
			if err != nil {
				return err
			}
			return (&invocation{asJSON: a.asJSON}).print(struct {
				*desktop.Change
				DryRun bool `json:"dry_run"`
			}{change, order.isDry}, order.describe(change))
		},
	}
	flags := command.Flags()
	flags.StringVar(&order.project, "project", "", "the `folder` that calls mean until one names another; '' for none")
	flags.StringVar(&order.config, "config", "", "the config `file` (default: Claude Desktop's on this system)")
	flags.BoolVar(&order.undo, "undo", false, "remove the entry, and put back one that it replaced")
	flags.BoolVar(&order.isDry, "dry-run", false, "say what would change, and change nothing")
	command.MarkFlagsMutuallyExclusive("undo", "project")
	_ = command.MarkFlagDirname("project") // cannot fail: the flag was just defined
	return command
}

func (o *desktopOrder) carryOut() (change *desktop.Change, err error) {
	config := o.config
	if config == "" {
		if config, err = desktop.ConfigPath(); err != nil {
			return nil, fmt.Errorf("%w; name it with --config", err)
		}
	}
	if o.undo {
		change, err = desktop.Undo(config)
	} else {
		change, err = o.install(config)
	}
	if err != nil || o.isDry {
		return change, err
	}
	return change, change.Apply()
}

func (o *desktopOrder) install(config string) (*desktop.Change, error) {
	home, err := project.Home()
	if err != nil {
		return nil, err
	}
	entry := desktop.EntryFor(project.CommandPath(home), home)
	if o.project != "" {
		here, _ := os.Getwd() // Find reports the error
		p, err := project.Chosen(project.Absolute(here, o.project))
		if err != nil {
			return nil, fmt.Errorf("--project: %w", err)
		}
		o.project = p.Start
	}
	if o.setsProject {
		entry.Env[desktop.ProjectVariable] = o.project
	}
	change, err := desktop.Install(config, entry)
	if err == nil && !o.isDry {
		_, err = project.LinkCommand(home)
	}
	return change, err
}

func (o *desktopOrder) describe(change *desktop.Change) string {
	if change.Action == desktop.Unchanged && o.undo {
		return "Nothing to undo: " + change.Config + " has no entry of ours."
	} else if change.Action == desktop.Unchanged {
		return "Chainguard is already in " + change.Config + "."
	}
	text := fmt.Sprintf(map[desktop.Action]string{
		desktop.Added:    "Chainguard is added to %s.",
		desktop.Updated:  "Chainguard's entry in %s is updated.",
		desktop.Replaced: `Chainguard replaces another server named "chainguard" in %s.`,
		desktop.Removed:  "Chainguard is removed from %s.",
		desktop.Restored: `The earlier server named "chainguard" is back in %s.`,
	}[change.Action], change.Config)
	if o.isDry {
		return "Nothing was changed. Without --dry-run: " + text
	}
	if o.project != "" {
		text += "\nIts project is " + o.project + "."
	}
	if change.Backup != "" {
		text += "\nThe file as it was is beside it, as " + filepath.Base(change.Backup) + "."
	}
	if text += "\nQuit Claude Desktop and start it again."; o.undo {
		return text
	}
	if text += " To undo: chainguard install desktop --undo"; o.config != "" {
		text += " --config " + words.ShellWord(o.config)
	}
	return text
}
