package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
)

// An HTTPServer is the MCP server on a loopback port.
type HTTPServer func(ctx context.Context, port int, toolsets []string, log io.Writer) error

// withHTTP gives the mcp command its other transport.
func (a *app) withHTTP(command *cobra.Command, toolsets *[]string) *cobra.Command {
	overHTTP := command.Flags().Bool("http", false, "serve streamable HTTP on 127.0.0.1, at MCP_SERVER_PORT or 3100")
	command.Example += "\n  MCP_SERVER_PORT=3200 chainguard mcp --http"
	overStdio := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if !*overHTTP {
			return overStdio(command, args)
		}
		given := cmp.Or(os.Getenv("MCP_SERVER_PORT"), "3100")
		port, err := strconv.ParseUint(given, 10, 16)
		if err != nil {
			return fmt.Errorf("MCP_SERVER_PORT must be a number up to 65535, not %q", given)
		}
		return a.serveHTTP(command.Context(), int(port), *toolsets, os.Stderr)
	}
	return command
}
