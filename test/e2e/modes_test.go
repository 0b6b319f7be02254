package e2e

import (
	"os"
	"testing"

	"chainguard/internal/base/textfile"
	"chainguard/test/client"
)

// A call that runs after the hook's question counts as approved, which holds only if the client never answers for the user.
func TestAQuestionReachesAPersonInEveryPermissionMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"} {
		t.Run(mode, func(t *testing.T) {
			if mode == "bypassPermissions" && os.Geteuid() == 0 {
				t.Skip("the client refuses this mode for root")
			}
			t.Parallel()
			box := client.New(t, map[string]string{".chainguard/config.yaml": "protect: [deploy]\n"})
			steps := []client.Step{
				client.Write(box.Path("deploy/a.txt"), "x"),
				client.Bash("chainguard off"),
				client.MCP("chainguard_set_base_url", client.Input{"base_url": "https://staging.shop.test"}),
			}
			attended := box.Start("--permission-mode", mode).Answer(client.No, client.No, client.No).Prompt("Work", steps...)
			headless := box.StartHeadless("--permission-mode", mode).Prompt("Work", steps...)
			for i, question := range []string{"It is protected", "Switch Chainguard off", "send HTTP requests"} {
				attended.Questions[i].Text.Has(question)
				attended.After(i).Has("The user said no")
				headless.After(i).Has(question)
			}
			box.Run("chainguard", "trust", "--list").Has("Nothing is approved")
			if textfile.Exists(box.Path("deploy/a.txt")) {
				t.Error("the protected file was written")
			}
		})
	}
}
