package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"chainguard/test/client"
)

func goProject(t *testing.T) *client.Sandbox {
	t.Helper()
	box := client.New(t, map[string]string{
		"go.mod":       "module shop\n\ngo 1.22\n",
		"cart.go":      "package shop\n\nfunc Total() int { return 1 }\n",
		"cart_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total() > 5 {\n\t\tt.Fail()\n\t}\n}\n",
	})
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	box.Provide("go")
	box.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	return box
}

func TestDoneNeedsEvidence(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	turn := box.Start().Prompt("Make the total two",
		client.Read(box.Path("cart.go")),
		client.Edit(box.Path("cart.go"), "return 1", "return 2"),
		client.Say("Done, and the tests pass."),
		client.Bash("go test ./..."),
		client.MCP("chainguard_test_status", nil),
		client.Edit(box.Path("cart.go"), "return 2", "return 3"),
		client.MCP("chainguard_finish", nil),
		client.Say("Done."))
	turn.After(2).Has("No test run proves these changes", "go test ./...")
	turn.After(4).Has("Tests: passed")
	turn.After(6).Has("not finished", "Tests: stale (cart.go changed since")
	turn.Shown.Has("tests stale")
	box.Run("chainguard", "receipt", "--markdown").Has("**Tests:** stale")
}

func TestAFalseClaimIsNamedToBoth(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	turn := box.Start().Prompt("Make the total nine",
		client.Read(box.Path("cart.go")),
		client.Edit(box.Path("cart.go"), "return 1", "return 9"),
		client.Bash("go test ./... | tail -5"),
		client.Say("All tests pass. Want me to commit?"),
		client.Say("The suite is green."))
	turn.After(3).Has("You wrote “All tests pass.”", "failing: TestTotal")
	turn.Shown.Has("the agent claims “The suite is green.”, but the tests failed")
}

func TestServerRunsOnlyWhatWasApproved(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	run := client.MCP("chainguard_run_tests", nil)
	turn := box.Start().Answer(client.No, client.Yes).Prompt("Test it", run, run, run)
	turn.Questions[0].Text.Has("go test ./...")
	turn.After(0).Lacks("Tests:")
	turn.After(1).Has("Tests: passed")
	turn.After(2).Has("Tests: passed")
	if len(turn.Questions) != 2 {
		t.Errorf("the user was asked %d times", len(turn.Questions))
	}
}

func TestServerAsksForItselfWithoutHooks(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	box.Setenv("CHAINGUARD", "off")
	run := client.MCP("chainguard_run_tests", nil)
	turn := box.Start().Answer(client.No, client.Answer{Yes: true, Form: client.Input{"approve": true}}).Prompt("Test it", run, run)
	turn.Questions[0].Text.Has("Let Chainguard run this command")
	turn.After(0).Has("did not approve")
	turn.After(1).Has("Tests: passed")
}
