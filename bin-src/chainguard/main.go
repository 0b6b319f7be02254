// Command chainguard is the command line and, as `chainguard mcp`, the MCP server.
package main

import (
	"os"

	"chainguard/internal/cli"
	"chainguard/mcp"
)

func main() { os.Exit(cli.Main(mcp.Serve, mcp.ServeHTTP)) }
