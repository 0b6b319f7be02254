package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// ownCalls returns the arguments of each call of chainguard in a shell script.
func ownCalls(t *testing.T, script string) (calls [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%q: %v", script, err)
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && strings.HasSuffix(call.Args[0].Lit(), "chainguard") {
			args, err := expand.Fields(nil, call.Args[1:]...)
			if err != nil {
				t.Fatalf("%q: %v", script, err)
			}
			calls = append(calls, args)
		}
		return true
	})
	return calls
}

// parse runs a command line as far as the command's own work.
func parse(args ...string) (*cobra.Command, error) {
	root := (&app{}).root()
	for _, command := range everyCommand(root) {
		command.RunE = func(*cobra.Command, []string) error { return nil }
	}
	root.SetOut(&strings.Builder{})
	root.SetArgs(append([]string{}, args...))
	return root.ExecuteC()
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, command := range everyCommand((&app{}).root()) {
		path := command.CommandPath()
		shown := false
		for _, args := range ownCalls(t, command.Example) {
			found, err := parse(args...)
			if err != nil {
				t.Errorf("%s: the example %q: %v", path, args, err)
			}
			shown = shown || strings.HasPrefix(found.CommandPath(), path)
		}
		if !shown || command.Short == "" {
			t.Errorf("%s lacks a description, or an example of itself", path)
		}
	}
}

func TestEveryCommandIsInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range subcommands((&app{}).root()) {
		if !strings.Contains(string(page), "`"+name+"`") && !strings.Contains(string(page), "`"+name+" ") {
			t.Errorf("docs/reference/commands.md lacks %s", name)
		}
	}
}

func TestMisuseNamesTheCauseAndTheHelp(t *testing.T) {
	for line, want := range map[string]string{
		"statsu":                 "unknown command \"statsu\"; did you mean status?\nSee: chainguard --help",
		"db tabel users":         "unknown command \"tabel\"; did you mean table?\nSee: chainguard db --help",
		"help bord":              `unknown command "bord"; did you mean board?`,
		"completion bsh":         `unknown command "bsh"; did you mean bash?`,
		"board lsit --tag a":     `unknown command "lsit"; did you mean list?`,
		"init --dryrun":          "unknown flag --dryrun; did you mean --dry-run?\nSee: chainguard init --help",
		"board move 3fa":         `board move takes ID COLUMN, but got ["3fa"]`,
		"board detail":           "board detail takes ID, but got none",
		"status now":             `status takes no arguments, but got ["now"]`,
		"tasks --limit many":     `invalid argument "many" for "--limit" flag: a whole number`,
		"board add x --priority": "flag needs an argument: --priority\nSee: chainguard board add --help",
	} {
		if _, err := parse(strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	for use, want := range map[string][]string{
		"status": {"", "", ""}, "move ID COLUMN": {"ID", "COLUMN", ""}, "diff NAME [PATH...]": {"NAME", "PATH", "PATH"},
		"waive ID|PATH... --reason TEXT": {"ID|PATH", "ID|PATH", "ID|PATH"},
	} {
		if got := []string{placeholder(use, 0), placeholder(use, 1), placeholder(use, 2)}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q", use, got)
		}
	}
}
