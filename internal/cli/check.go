package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/check/checkers"
	"chainguard/internal/check/driver"
	"chainguard/internal/check/weaken"
	"chainguard/internal/enforce/changerules"
	"chainguard/internal/enforce/track"
	"chainguard/internal/project/branch"
	"chainguard/internal/task"
)

func (a *app) check() *cobra.Command {
	var since, format string
	command := &cobra.Command{
		Use: "check [PATH...]", Short: "Run the hooks' checks on files or folders; by default on the whole project",
		Long:    "Exits 1 if a finding is certain, and 2 if the checks could not run.",
		Example: "  chainguard check src/cart.py\n  chainguard check --diff origin/main --format sarif > chainguard.sarif",
		RunE: a.inProject(func(in *invocation) error {
			if !slices.Contains([]string{"text", "json", "sarif"}, format) {
				return fmt.Errorf("--format is text, json or sarif, not %q", format)
			}
			change, err := in.branchSince(since)
			if err != nil {
				return err
			}
			survey, err := driver.Survey(in.ctx, in.Session, in.args, change, checkers.IfApproved)
			if err == nil && change != nil {
				err = changerules.AddToSurvey(in.ctx, in.Session, change, nil, &survey)
			}
			if err != nil {
				return err
			}
			if format == "sarif" {
				err = printJSON(in.redactor(), sarifOf(survey.Findings))
			} else {
				in.asJSON = in.asJSON || format == "json"
				err = in.print(survey, surveyText(survey))
			}
			if err == nil && slices.ContainsFunc(survey.Findings, func(f diagnostic.Finding) bool { return f.Certain }) {
				return errFindings
			}
			if err == nil && len(survey.Errors) > 0 {
				return errIncomplete
			}
			return err
		}),
	}
	command.Flags().StringVar(&since, "diff", "", "report only what is new since the merge base with this branch or commit")
	command.Flags().StringVar(&format, "format", "text", "text, json or sarif")
	return command
}

// branchSince reads the change since the merge base with ref, and switches to the base's config. It returns nil for no ref.
func (in *invocation) branchSince(ref string) (*branch.Change, error) {
	if ref == "" {
		return nil, nil
	}
	change, err := branch.Since(in.ctx, in.Session.Project.Tree, ref)
	if err != nil {
		return nil, err
	}
	return change, change.UseBaseConfig(in.ctx, in.Session.Project)
}

func surveyText(survey driver.Result) string {
	var lines []string
	for _, finding := range survey.Findings {
		if finding.Check == weaken.Check.Name {
			lines = append(lines, finding.String())
		} else {
			lines = append(lines, track.Describe(finding))
		}
	}
	for _, listed := range slices.Concat(survey.TestChanges, survey.Suppressions) {
		lines = append(lines, "For review: "+listed)
	}
	lines = append(lines, survey.Errors...)
	for _, rule := range survey.UncheckedRules {
		lines = append(lines, "Not checked: "+rule)
	}
	for _, checker := range survey.Checkers {
		if checker.Result != task.CheckerRan {
			lines = append(lines, "Not checked by "+checker.String())
		}
	}
	if len(survey.Skipped) > 0 {
		lines = append(lines, "Not checked, being binary or too large: "+words.Some(survey.Skipped, 5, ", "))
	}
	unread := slices.DeleteFunc(slices.Clone(survey.Unchecked), func(path string) bool {
		return slices.Contains(survey.Skipped, path) || slices.Contains(survey.StaleSchema, path)
	})
	if len(survey.StaleSchema) > 0 {
		lines = append(lines, "SQL not checked until `chainguard db schema --refresh` reads the schema again: "+
			words.Some(survey.StaleSchema, 5, ", "))
	}
	if len(unread) > 0 {
		lines = append(lines, "Not checked, because no check applies: "+words.Some(unread, 5, ", "))
	}
	if len(survey.Gaps) > 0 {
		lines = append(lines, "Not checked: "+strings.Join(survey.Gaps, "; "))
	}
	return strings.Join(append(lines, words.Count(survey.Checked, "file")+" checked, "+words.Count(len(survey.Findings), "finding")+"."), "\n")
}
