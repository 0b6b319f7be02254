package e2e

import (
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/test/client"
)

func TestANewFailureContinuesTheTurnOnceAndAnOldOneDoesNot(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	testenv.Write(t, box.Path("."), "old_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestLegacy(t *testing.T) { t.Fail() }\n")
	session := box.Start()
	turn := session.Prompt("Make the total nine",
		client.Read(box.Path("cart.go")),
		client.Edit(box.Path("cart.go"), "return 1", "return 9"),
		client.Bash("chainguard verify 2>&1 | tail -30"),
		client.Say("Done."),
		client.Say("The total is nine now, as you asked."))
	turn.After(2).Has("Make the total nine", "New failures:", "TestTotal", "Already failing before this task:", "TestLegacy")
	turn.After(3).Has("did not fail before this task: TestTotal. Fix the code").Lacks("TestLegacy")
	turn.Shown.Has("tests failed")

	turn = session.Prompt("Then make it two",
		client.Edit(box.Path("cart.go"), "return 9", "return 2"),
		client.Bash("chainguard verify --json >/dev/null"),
		client.Say("Done."))
	turn.Shown.Has("no new test failures", "already failing before this task: TestLegacy")
}
