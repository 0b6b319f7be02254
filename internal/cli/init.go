package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chainguard/internal/cli/claudemd"
	"chainguard/internal/cli/setup"
	"chainguard/internal/project/mode"
	"chainguard/internal/task/approval"
)

func (a *app) init() *cobra.Command {
	var options setup.Options
	var dryRun, printing bool
	command := &cobra.Command{
		Use: "init", Short: "Set up this project: a block in CLAUDE.md, a config, permission rules", Args: cobra.NoArgs,
		Long: "Only the text between the block's markers changes, and a config that is there stays. It is safe to run again.",
		Example: "  chainguard init\n  chainguard init --mode devops --permissions --dry-run\n" +
			"  chainguard init --no-hooks --file AGENTS.md\n  chainguard init --remove",
	}
	flags := command.Flags()
	flags.StringVar(&options.Mode, "mode", "",
		"one of "+strings.Join(mode.Names(), ", ")+" (default: the present block's, else the config's)")
	flags.BoolVar(&options.NoHooks, "no-hooks", false, "write the block for a client without hooks")
	flags.StringVar(&options.File, "file", "", "the file for the block (default: the one that Claude Code reads)")
	flags.BoolVar(&options.Permissions, "permissions", false, "allow the bookkeeping tools in .claude/settings.json")
	flags.BoolVar(&options.StatusLine, "statusline", false, "set up the status line, if you have none")
	flags.BoolVar(&options.Removing, "remove", false, "take out the block and the permission rules; with --statusline, that too")
	flags.BoolVar(&dryRun, "dry-run", false, "only say what would be done")
	flags.BoolVar(&printing, "print", false, "only print the block")
	command.MarkFlagsMutuallyExclusive("remove", "print")
	command.RunE = a.inProject(func(in *invocation) error {
		if flags.Changed("no-hooks") && !options.NoHooks && options.Mode == "" {
			options.Mode = in.Session.Project.Config.Modes.Default
		}
		if printing {
			template, err := setup.Template(in.Session, options, "")
			if err != nil {
				return err
			}
			return in.print(map[string]string{"template": template, "block": claudemd.Render(template)}, claudemd.Render(template))
		}
		if !dryRun && !in.asJSON && atTerminal() {
			if err := in.makeOffers(&options, flags.Changed); err != nil {
				return err
			}
		}
		return in.onboard(options, dryRun)
	})
	return command
}

// makeOffers asks about what no flag has decided. The files are read again afterwards, since an answer takes time.
func (in *invocation) makeOffers(options *setup.Options, decided func(flag string) bool) error {
	plan, err := setup.Prepare(in.Session, *options)
	if err != nil {
		return err
	}
	answers := map[setup.Part]*bool{setup.Permissions: &options.Permissions, setup.StatusLine: &options.StatusLine}
	for _, step := range plan.Steps {
		if step.Action == setup.Offer && !decided(string(step.Part)) && in.ctx.Err() == nil {
			*answers[step.Part] = in.confirm(step.Request.Question) == nil
		}
	}
	return in.ctx.Err()
}

func (in *invocation) onboard(options setup.Options, dryRun bool) error {
	plan, err := setup.Prepare(in.Session, options)
	if err != nil {
		return err
	}
	if !dryRun {
		if err := in.approve(plan.Requests()); err != nil {
			return err
		}
		if err := plan.Apply(); err != nil {
			return err
		}
		if err := in.approveNewConfig(plan); err != nil {
			return err
		}
	}
	return in.print(struct {
		*setup.Plan
		DryRun bool `json:"dry_run"`
	}{plan, dryRun}, planText(plan, dryRun))
}

// approveNewConfig lets the mode in a config that init has just written apply. If the agent
// ran init without the user's approval, the hook after its command holds the whole file back.
func (in *invocation) approveNewConfig(plan *setup.Plan) error {
	written := slices.ContainsFunc(plan.Steps, func(step setup.Step) bool { return step.Part == setup.Config && step.Action == setup.Add })
	if !written {
		return nil
	}
	in.Session.Project.LoadConfig()
	return approval.Grant(in.Session, approval.ForConfig(in.Session))
}

func planText(plan *setup.Plan, dryRun bool) string {
	done := map[setup.Action]string{setup.Add: "added", setup.Update: "updated", setup.Remove: "removed", setup.Keep: "kept"}
	var lines, offers []string
	for _, step := range plan.Steps {
		switch {
		case step.Action == setup.Offer:
			offers = append(offers, fmt.Sprintf("To add %s to %s: chainguard init --%s", step.What, step.Path, step.Part))
		case dryRun:
			lines = append(lines, strings.Join(append([]string{fmt.Sprintf("%s: would %s %s", step.Path, step.Action, step.What)}, step.Rules...),
				"\n  "))
		default:
			lines = append(lines, fmt.Sprintf("%s: %s %s", step.Path, done[step.Action], step.What))
		}
	}
	return cmp.Or(strings.Join(append(append(lines, plan.Notes...), offers...), "\n"), "There is nothing to remove.")
}
