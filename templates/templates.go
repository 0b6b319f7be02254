// Package templates holds what `chainguard init` writes into a project.
package templates

import (
	"embed"
	"strings"
)

// NoHooks names the block for clients without hooks. The others are named after their mode.
const NoHooks = "no-hooks"

//go:embed *.md config.yaml
var files embed.FS

// read undoes the line ends that a checkout on Windows may have brought.
func read(name string) (string, bool) {
	text, err := files.ReadFile(name)
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err == nil
}

// Block returns the instructions of that name, and whether there are any.
func Block(name string) (string, bool) { return read(name + ".md") }

// Config returns a project's config. It is all comments, but for the default mode if one is given.
func Config(mode string) string {
	text, _ := read("config.yaml")
	if mode == "" {
		return text
	}
	return strings.Replace(text, "#modes:\n#  default: programming", "modes:\n  default: "+mode, 1)
}
