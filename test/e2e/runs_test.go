package e2e

import (
	"testing"

	"chainguard/internal/base/testenv"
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

func TestOneSuiteDoesNotSpeakForAnother(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	testenv.Write(t, box.Path("."), "billing/go.mod", "module billing\n\ngo 1.22\n")
	testenv.Write(t, box.Path("."), "billing/rate_test.go",
		"package billing\n\nimport \"testing\"\n\nfunc TestRate(t *testing.T) {\n\tif Rate != 19 {\n\t\tt.Fail()\n\t}\n}\n")
	turn := box.Start().Prompt("Add the rate",
		client.Write(box.Path("billing/rate.go"), "package billing\n\nconst Rate = 7\n"),
		client.Bash("go test ./..."),
		client.Say("Done."),
		client.Bash("(cd billing && go test ./...)"),
		client.Bash("go test ./..."),
		client.Say("Done."))
	turn.After(2).Has("cd billing && go test ./...")
	turn.Shown.Has("tests failed").Lacks("tests passed")
}
