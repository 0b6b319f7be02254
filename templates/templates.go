// Package templates holds what `chainguard init` writes into a project.
package templates

import (
	"embed"
	"strings"
)

// NoHooks names the block for clients without hooks. The others are named after their mode.
const NoHooks = "no-hooks"

//go:embed *.md
var blocks embed.FS

// Block returns the instructions of that name, and whether there are any.
func Block(name string) (string, bool) {
	text, err := blocks.ReadFile(name + ".md")
	// A checkout on Windows may have changed the line ends.
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err == nil
}
