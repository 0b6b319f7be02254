package e2e

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/test/client"
)

// The client's rule for the exit status is what package shell relies on.
func TestThePowerShellToolIsHeldToScopeAndEvidence(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"src/check.sh": "exit 3\n"})
	box.Provide("pwsh")
	for _, variable := range append(testenv.PowerShellEnvironment(), "CLAUDE_CODE_USE_POWERSHELL_TOOL=1") {
		name, value, _ := strings.Cut(variable, "=")
		box.Setenv(name, value)
	}
	run := func(command string) client.Step { return client.Call("PowerShell", client.Input{"command": command}) }
	turn := box.Start("--settings", `{"permissions": {"allow": ["PowerShell"]}}`).Prompt("Check it",
		client.MCP("chainguard_set_scope", client.Input{"description": "Check", "modules": []string{"src"},
			"checklist": []client.Input{{"item": "Checks", "check": "sh src/check.sh"}}}),
		run("Set-Content notes.md x"),
		run("sh src/check.sh | Select-Object -Last 5; Write-Host done"),
		client.MCP("chainguard_check_criteria", nil))
	turn.After(1).Has("notes.md is outside this task's scope")
	turn.After(2).Has("Exit code 3")
	turn.After(3).Has("Checks,failed")
}
