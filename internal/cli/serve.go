package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"chainguard/internal/project"
)

func (a *app) mcp() *cobra.Command {
	var toolsets []string
	command := &cobra.Command{
		Use: "mcp", Short: "Serve the MCP tools on standard input and output", Args: cobra.NoArgs,
		Example: "  chainguard mcp --toolsets task,proof",
		RunE: func(command *cobra.Command, _ []string) error {
			input, output := takeOver(os.Stdin, os.Stdout)
			return a.serve(command.Context(), input, output, toolsets)
		},
	}
	command.Flags().StringSliceVar(&toolsets, "toolsets", nil, "the toolsets to offer (default: the config's, else all)")
	return a.withHTTP(command, &toolsets)
}

func (a *app) setup() *cobra.Command {
	return &cobra.Command{
		Use: "setup", Short: "Keep a stable bin/chainguard under CHAINGUARD_HOME", Args: cobra.NoArgs, Example: "  build/chainguard setup",
		RunE: a.inProject(func(in *invocation) error {
			stable, err := project.LinkCommand(in.Session.Project.Home)
			if err != nil {
				return fmt.Errorf("cannot set up %s: %w", in.Session.Project.Home, err)
			}
			return in.print(map[string]string{"command": stable}, "The command line is "+stable)
		}),
	}
}
