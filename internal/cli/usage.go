package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/words"
)

// guide gives every command the same help, errors of usage and completion.
func guide(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for path, example := range map[string]string{
		"help":                  "chainguard help board move",
		"completion":            "source <(chainguard completion bash)",
		"completion bash":       "source <(chainguard completion bash)",
		"completion zsh":        "source <(chainguard completion zsh)",
		"completion fish":       "chainguard completion fish | source",
		"completion powershell": "chainguard completion powershell | Out-String | Invoke-Expression",
	} {
		command, _, _ := root.Find(strings.Fields(path))
		command.Example = "  " + example
	}
	root.SetFlagErrorFunc(explainFlag)
	for _, command := range everyCommand(root) {
		if command.Long != "" && command.Parent() != nil && !strings.HasPrefix(command.Long, command.Short) && !isBuiltIn(command) {
			command.Long = command.Short + ".\n\n" + command.Long
		}
		explainOperands(command)
	}
	// Only a request for completions needs them, and they take long to set up.
	root.PersistentPreRun = func(running *cobra.Command, _ []string) {
		if running.Name() != cobra.ShellCompRequestCmd {
			return
		}
		for _, command := range everyCommand(root) {
			addCompletion(command)
		}
	}
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		if command, rest, _ := root.Find(topic); command.HasSubCommands() {
			return command.ValidateArgs(rest)
		}
		return nil
	}
}

func everyCommand(root *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{root}
	for _, child := range root.Commands() {
		commands = append(commands, everyCommand(child)...)
	}
	return commands
}

// family names the top-level command that a command belongs to.
func family(command *cobra.Command) string {
	return append(strings.Fields(command.CommandPath()), "")[1]
}

func isBuiltIn(command *cobra.Command) bool {
	return family(command) == "help" || family(command) == "completion"
}

func misuse(command *cobra.Command, problem string) error {
	return fmt.Errorf("%s\nSee: %s --help", problem, command.CommandPath())
}

// explainOperands makes a wrong subcommand or count of operands an error that names what is wanted.
func explainOperands(command *cobra.Command) {
	// Cobra would answer a wrong subcommand of a mere group with its help, and exit 0.
	if !command.Runnable() {
		command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	}
	accepts := command.Args
	if accepts == nil && command.HasSubCommands() {
		accepts = cobra.NoArgs
	}
	if accepts == nil {
		return
	}
	command.Args = func(command *cobra.Command, args []string) error {
		_, operands, _ := strings.Cut(command.Use, " ")
		switch {
		case accepts(command, args) == nil:
			return nil
		case command.HasSubCommands() && len(args) > 0:
			return misuse(command, fmt.Sprintf("unknown command %q; %s", words.Clip(args[0], 80), meant(args[0], subcommands(command))))
		case operands == "":
			operands = "no arguments"
		}
		given := "none"
		if len(args) > 0 {
			given = words.Line(fmt.Sprintf("%q", args), 200)
		}
		return misuse(command, fmt.Sprintf("%s takes %s, but got %s", strings.TrimPrefix(command.CommandPath(), "chainguard "), operands,
			given))
	}
}

// meant returns the closest name. It prefers one with the same first letter: "lsit" is as near to "init" as to "list".
func meant(typed string, names []string) string {
	alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(typed, name[:1]) })
	if spelling.Closest(typed, alike) != "" {
		names = alike
	}
	return spelling.OneOf(typed, names)
}

func subcommands(command *cobra.Command) (names []string) {
	for _, child := range command.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	return names
}

func explainFlag(command *cobra.Command, err error) error {
	// A flag of the intended subcommand is unknown only because that was misspelt.
	if operands := command.Flags().Args(); command.HasSubCommands() && len(operands) > 0 {
		if err := command.ValidateArgs(operands); err != nil {
			return err
		}
	}
	problem := err.Error()
	if name, unknown := strings.CutPrefix(problem, "unknown flag: "); unknown {
		var known []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		problem = fmt.Sprintf("unknown flag %s; %s", words.Line(name, 80), spelling.OneOf(name, known))
	}
	problem, _, _ = strings.Cut(problem, "strconv.")
	if strings.HasSuffix(problem, ": ") {
		problem += "a whole number, or for a switch true or false, is expected"
	}
	return misuse(command, problem)
}
