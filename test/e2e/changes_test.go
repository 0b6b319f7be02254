package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"chainguard/test/client"
)

func TestWhatMonitorBreaksIsSeenAtStop(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"rates.json": "{}\n"})
	box.Allowed += ",Monitor"
	turn := box.Start().Prompt("Watch the rates",
		client.Call("ToolSearch", client.Input{"query": "select:Monitor"}),
		client.Call("Monitor", client.Input{"command": "sleep 1; echo '{' > rates.json", "description": "rates", "timeout_ms": 60000}),
		client.Bash("until grep -qx '{' rates.json; do sleep 0.2; done"),
		client.Say("Done."))
	turn.Context().Has("this is not done yet", "rates.json:1")
}

func TestAnIsolatedSubagentsMergedWorkIsTheTasks(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"rates.json": "{}\n"})
	turn := box.Start().Prompt("Change the rates",
		client.IsolatedAgent(client.Bash("echo '{' > rates.json"), client.Bash("git commit -qam rates")),
		client.Bash("git merge -q $(git branch --list 'worktree-*' --format '%(refname)') && "+
			"git worktree remove .claude/worktrees/agent-*"),
		client.Say("Done."))
	turn.After(2).Has("this is not done yet", "rates.json:1")
}

func TestAnAdditionalDirectoryIsNamedAndAPlanIsNot(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{".claude/settings.json": `{"plansDirectory": "./docs/plans"}`})
	library := filepath.Join(box.Home, "library")
	if err := os.Mkdir(library, 0o755); err != nil {
		t.Fatal(err)
	}
	turn := box.Start("--add-dir", library).Prompt("Add the tax",
		client.Write(box.Path("docs/plans/tax.md"), "# Plan\n"),
		client.Write(filepath.Join(library, "tax.py"), "def (\n"),
		client.Say("Done."))
	turn.Shown.Has("0 files changed", "not checked:", "tax.py")
}
