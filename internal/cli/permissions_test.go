package cli

import (
	"maps"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"chainguard/internal/tools/permissions"
)

// The hook cannot link cobra, so it reads our commands by the table in package permissions.
func TestTheHookReadsCommandsAsCobraDoes(t *testing.T) {
	declared := map[string]bool{}
	for _, entry := range permissions.Commands() {
		declared[entry.Path] = true
	}
	for _, entry := range permissions.Commands() {
		command, rest, err := (&app{}).root().Find(strings.Fields(entry.Path))
		if err != nil || len(rest) > 0 {
			t.Errorf("there is no command %q", entry.Path)
			continue
		}
		actual := map[string]bool{}
		for _, covered := range everyCommand(command) {
			covered.InitDefaultHelpFlag()
			maps.Copy(actual, takesValue(covered.LocalFlags()))
			maps.Copy(actual, takesValue(covered.InheritedFlags()))
		}
		if got := takesValue(entry.Flags()); !maps.Equal(got, actual) {
			t.Errorf("%s: permissions.Commands has the flags %v, but cobra has %v (true: takes a value)", entry.Path, got, actual)
		}
		for level := command; level.HasParent(); level = level.Parent() {
			canonical := strings.TrimPrefix(command.CommandPath(), "chainguard ")
			for _, alias := range level.Aliases {
				if path := strings.Replace(canonical, level.Name(), alias, 1); !declared[path] {
					t.Errorf("permissions.Commands lacks %q, an alias of %q", path, canonical)
				}
			}
		}
	}
}

func takesValue(flags *pflag.FlagSet) map[string]bool {
	found := map[string]bool{}
	flags.VisitAll(func(flag *pflag.Flag) {
		found[strings.TrimSuffix(flag.Name+","+flag.Shorthand, ",")] = flag.NoOptDefVal == ""
	})
	return found
}
