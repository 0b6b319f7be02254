package e2e

import (
	"testing"

	"chainguard/test/client"
)

func TestFailureAfterLongOutputIsSeen(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	turn := box.Start().Prompt("Make the total nine",
		client.Read(box.Path("cart.go")),
		client.Edit(box.Path("cart.go"), "return 1", "return 9"),
		client.Bash("seq 20000; go test -v ./... | cat"),
		client.MCP("chainguard_test_status", nil))
	turn.After(2).Lacks("FAIL")
	turn.After(3).Has("Tests: failed", "TestTotal")
}

func TestBackgroundRunCounts(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	turn := box.Start().Prompt("Make the total two",
		client.Read(box.Path("cart.go")),
		client.Edit(box.Path("cart.go"), "return 1", "return 2"),
		client.Call("Bash", client.Input{"command": "until [ -e ~/start ]; do sleep 0.1; done; go test ./...; touch ~/ended", "run_in_background": true}),
		client.MCP("chainguard_test_status", nil),
		client.Bash("touch ~/start; until [ -e ~/ended ]; do sleep 0.1; done; sleep 1"),
		client.MCP("chainguard_test_status", nil))
	turn.After(2).Has("running in background")
	turn.After(3).Has("is still running in the background")
	turn.After(5).Has("Tests: passed")
}
