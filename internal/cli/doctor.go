package cli

import (
	"github.com/spf13/cobra"

	"chainguard/internal/cli/doctor"
)

func (a *app) doctor() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the installation and this project, and suggest a fix for each problem", Args: cobra.NoArgs,
		Long:    "Checks the install, hooks, config, databases, model, toolchains and leftovers of older systems.\nIt changes nothing, and exits 1 if something is broken.",
		Example: "  chainguard doctor\n  chainguard doctor --json",
		RunE: func(command *cobra.Command, _ []string) error {
			report, err := doctor.Examine(command.Context(), ".")
			if err == nil {
				err = (&invocation{asJSON: a.asJSON}).print(report, report.Text())
			}
			if err == nil && report.Faults > 0 {
				return errFindings
			}
			return err
		},
	}
}
