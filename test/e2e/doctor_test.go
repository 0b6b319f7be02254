package e2e

import (
	"path/filepath"
	"testing"

	"chainguard/test/client"
)

func TestTheDoctorReadsARealInstall(t *testing.T) {
	t.Parallel()
	box := client.New(t, nil)
	doctor := func(status string) client.Text {
		return box.Run("sh", "-c", `"$0" doctor; test $? = `+status, filepath.Join(box.Plugin, "bin", "chainguard"))
	}
	doctor("0").Has("chainguard@chainguard is installed and enabled (user scope)", filepath.Join(box.Plugin, "build"),
		"Answered a trial event: enforcer, scope-reminder, memory-inject, instill-trigger", "No hook has fired", "All is well")

	box.Start().Prompt("Is it set up?", client.Bash("chainguard doctor")).After(0).Has("A hook last fired in this project", "All is well")

	// No session starts after this, so the server is never run.
	box.Run("claude", "mcp", "add", "guard", "--", "python3", "chainguard_mcp.py")
	box.Run("claude", "plugin", "disable", "chainguard@chainguard")
	doctor("1").Has("claude plugin enable chainguard@chainguard --scope user", "claude mcp remove guard --scope local", "2 faults")
	box.Run("claude", "plugin", "enable", "chainguard@chainguard", "--scope", "user")
	box.Run("claude", "mcp", "remove", "guard", "--scope", "local")
	doctor("0")
}
