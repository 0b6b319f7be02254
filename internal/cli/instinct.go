package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/words"
	"chainguard/internal/hook/lookback"
	"chainguard/internal/project"
	"chainguard/internal/rules"
	"chainguard/internal/rules/bridge"
	"chainguard/internal/task/approval"
)

func (a *app) instinct() *cobra.Command {
	command := &cobra.Command{Use: "instinct", Short: "Manage the learned rules", Example: "  chainguard instinct list",
		Args: cobra.NoArgs, RunE: a.inProject((*invocation).listInstincts)}
	add := func(use, short, example string, args cobra.PositionalArgs, run func(*invocation) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Example: "  chainguard instinct " + example, Args: args, RunE: a.inProject(run)}
		command.AddCommand(sub)
		return sub
	}
	one := cobra.ExactArgs(1)
	add("list", "List the rules", "list --json", cobra.NoArgs, (*invocation).listInstincts)
	add("show ID", "Show a rule in full", "show use-pnpm", one, (*invocation).showInstinct)
	add("path", "Say where the rules are stored, and why there", "path", cobra.NoArgs, (*invocation).showStore)
	add("replay ID", "Show where a rule would have fired in this project", "replay use-pnpm", one, (*invocation).replayInstinct)
	add("approve ID...", "Activate rules", "approve use-pnpm", cobra.MinimumNArgs(1), (*invocation).approveInstincts)
	add("share ID", "Move a rule into the repository, for the team", "share use-pnpm", one,
		func(in *invocation) error { return in.changeRules(rules.Sharing{ID: in.args[0]}) })
	add("reject ID", "Switch a rule off and lower its confidence", "reject use-pnpm", one,
		func(in *invocation) error { return in.changeRules(rules.Rejection{ID: in.args[0]}) })
	add("remove ID", "Delete a rule", "remove use-pnpm", one,
		func(in *invocation) error { return in.changeRules(rules.Removal{ID: in.args[0]}) })
	add("outcome ID +|-|~ [NOTE]", "Record how following a rule turned out", "outcome use-pnpm + 'kept the lock file'",
		cobra.MinimumNArgs(2), (*invocation).recordOutcome)

	values := map[string]string{}
	tune := add("tune ID", "Change a rule", "tune use-pnpm --confidence 0.8 --action deny", one,
		func(in *invocation) error { return in.changeRules(rules.Tuning{ID: in.args[0], Values: values}) })
	for name, help := range rules.TuningFlags() {
		tune.Flags().Func(name, help, func(value string) error { values[name] = value; return nil })
	}

	var dryRun bool
	add("import FILE", "Add the rules of another file", "import old.instincts.yaml --dry-run", one,
		func(in *invocation) error { return in.importInstincts(dryRun) }).Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be added")

	var options bridge.Options
	sync := add("sync", "Exchange rules with the service at MEMORY_BRIDGE_URL", "sync --dry-run", cobra.NoArgs,
		func(in *invocation) error { return in.syncInstincts(options) })
	sync.Flags().BoolVar(&options.PushOnly, "push-only", false, "pull nothing")
	sync.Flags().BoolVar(&options.Prune, "prune", false, "delete the copies that you pushed of rules that you have removed")
	sync.Flags().BoolVar(&options.Force, "force", false, "replace somebody else's copy of a rule that you have too")
	sync.Flags().BoolVar(&options.DryRun, "dry-run", false, "only say what would be done")
	return command
}

func (in *invocation) showStore() error {
	place := rules.InspectStore(in.Session)
	return in.print(place, strings.Join(append([]string{place.Path, "chosen by " + place.ResolvedFrom}, place.Warnings...), "\n"))
}

func (in *invocation) listInstincts() error {
	library := rules.Load(in.Session)
	place := rules.InspectStore(in.Session)
	if err := library.CountUses(); err != nil {
		return err
	}
	library.Problems = append(library.Problems, rules.StrayPaths(in.ctx, in.Session.Project.Tree.Root, library.Here()...)...)
	in.warn(append(place.Warnings, library.Problems...)...)
	summaries := library.Summaries()
	var lines []string
	for _, r := range summaries {
		lines = append(lines, fmt.Sprintf("%s  %s · %s · confidence %g · %s · %s\n  %s", r.ID, r.State, r.Action, r.Confidence,
			words.Count(r.Uses, "use"), r.Scope, r.Rule))
	}
	return in.print(map[string]any{"instincts": summaries, "store": place, "problems": append([]string{}, library.Problems...)},
		cmp.Or(strings.Join(lines, "\n"), "No rule in "+place.File+" yet. /instill proposes some."))
}

func (in *invocation) showInstinct() error {
	library := rules.Load(in.Session)
	rule, err := library.Find(in.args[0])
	if err = errors.Join(err, library.CountUses()); err != nil {
		return err
	}
	text, err := yaml.Marshal(rule.Instinct)
	if err != nil {
		return err
	}
	state := rule.State(in.Session)
	return in.print(struct {
		rules.Rule
		State string `json:"state"`
	}{rule, state}, fmt.Sprintf("# %s, in %s\n%s", state, cmp.Or(rule.SharedIn, rules.Store(in.Session).File),
		strings.TrimSpace(string(text))))
}

func (in *invocation) replayInstinct() error {
	const maxLines = 50
	rule, err := rules.Load(in.Session).Find(in.args[0])
	if err != nil {
		return err
	}
	trial, err := lookback.Try(in.ctx, in.Session.Project, rule)
	if err != nil {
		return err
	}
	return in.print(trial, trial.Text(maxLines))
}

func (in *invocation) changeRules(change rules.Change) error {
	result, err := rules.Apply(in.Session, change, in.approve)
	if err != nil {
		return err
	}
	return in.print(result, result.Message)
}

func (in *invocation) approveInstincts() error {
	var approved []*rules.Rule
	var lines []string
	var errs []error
	for _, id := range in.args {
		if result, err := rules.Apply(in.Session, rules.Approval{ID: id}, in.approve); err != nil {
			errs = append(errs, err)
		} else {
			approved, lines = append(approved, result.Rule), append(lines, result.Message, result.Rule.Describe())
		}
	}
	if len(errs) > 0 {
		in.warn(lines...)
		return errors.Join(errs...)
	}
	return in.print(map[string]any{"approved": approved}, strings.Join(lines, "\n"))
}

func (in *invocation) recordOutcome() error {
	sign := in.args[1]
	if home, _ := os.UserHomeDir(); sign == home {
		sign = "~" // as it was typed, before the shell expanded it
	}
	outcome, err := rules.OutcomeOf(in.args[0], sign, strings.Join(in.args[2:], " "))
	if err != nil {
		return err
	}
	return in.changeRules(outcome)
}

// importInstincts keeps the file's approvals only if a user has seen the rules and agreed.
func (in *invocation) importInstincts(dryRun bool) error {
	change := rules.Import{File: project.Absolute(in.Session.Project.Start, in.args[0]), DryRun: dryRun}
	requests := rules.Requests(in.Session, change)
	change.AsCandidates = in.approve(requests) != nil
	if len(requests) > 0 && !dryRun && !change.AsCandidates {
		change.AsCandidates = in.confirm(approval.Questions(requests)+"\nKeep these approvals? If not, the rules are added as candidates.") != nil
	}
	if err := in.ctx.Err(); err != nil {
		return err
	}
	return in.changeRules(change)
}

func (in *invocation) syncInstincts(options bridge.Options) error {
	report, err := bridge.Sync(in.ctx, in.Session, options)
	if err != nil {
		return fmt.Errorf("%w. Your local rules are as they were; %d had been pushed", err, len(report.Pushed))
	}
	text := report.String()
	if options.DryRun {
		text = "A dry run; nothing was changed.\n" + text
	}
	if err := in.print(report, text); err != nil || len(report.Problems) == 0 {
		return err
	}
	return errIncomplete
}
