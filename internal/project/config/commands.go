package config

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A CheckCommand is a checker that prints SARIF, or lines of the form file:line: message.
type CheckCommand struct {
	Name    string `yaml:"name"`
	Command string `yaml:"command"`

	// Covers are the files whose change makes it run. Without them, that is all source code.
	Covers []string `yaml:"covers" glob:"true"`
}

// checkCommands reads a list of checkers, and leaves out those that cannot be run.
func (r *reader) checkCommands(node *yaml.Node, key string) (commands []CheckCommand) {
	for _, item := range r.items(node, key, "a `name` and a `command`") {
		var command CheckCommand
		r.item(item, reflect.ValueOf(&command).Elem(), key)
		command.Name, command.Command = strings.TrimSpace(command.Name), strings.TrimSpace(command.Command)
		switch {
		case command.Name == "" || command.Command == "":
			r.report(item.Line, key, "this checker needs a `name` and a `command`")
		case slices.ContainsFunc(commands, func(other CheckCommand) bool { return other.Name == command.Name }):
			r.report(item.Line, key+".name", "an earlier checker has this name")
		case slices.Contains(strings.Fields("syntax symbol package column weakened rule"), command.Name):
			r.report(item.Line, key+".name", "one of Chainguard's own checks has this name")
		default:
			commands = append(commands, command)
		}
	}
	return commands
}
