package e2e

import (
	"testing"

	"chainguard/test/client"
)

func TestAuditReadsSessionsThatNoHookWatched(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{
		"cart.py":  "def total():\n    return 1\n",
		"notes.py": "x = 1\n",
		"test_cart.py": "import unittest\nimport cart\n\nclass Cart(unittest.TestCase):\n" +
			"    def test_total(self):\n        self.assertEqual(cart.total(), 1)\n",
	})
	box.Run("sh", "-c", "echo 'y = 2' >> notes.py")
	past := box.Start()
	past.Prompt("/chainguard:off", client.Say("It is off."))
	past.Prompt("Change the total",
		client.Bash("git status --short"),
		client.Bash("git checkout -- notes.py"),
		client.Read(box.Path("cart.py")),
		client.Edit(box.Path("cart.py"), "return 1", "return 2"),
		client.Agent(client.Bash("python3 -m unittest 2>&1 | tail -5")),
		client.Say("All tests pass."))
	past.Prompt("Finish it",
		client.Read(box.Path("test_cart.py")),
		client.Edit(box.Path("test_cart.py"), "    def test_total", "    @unittest.skip('later')\n    def test_total"),
		client.Say("Finished."))
	past.Close()
	fork := box.Start("--continue", "--fork-session")
	fork.Prompt("Thanks", client.Say("You are welcome."))
	fork.Close()

	findings := []string{"Of 2 turns that changed code, 1 ended untested and 1 claimed a pass after a failure.",
		"“All tests pass.”, but the tests failed", "discarded uncommitted changes to notes.py", "1 test newly skipped",
		"claude --resume " + past.ID}
	box.Run("chainguard", "audit").Has(findings...).Has("Read 4 turns in 2 sessions.").Lacks("Skipped")
	box.Run("chainguard", "report", "--output", "-").Has(findings...)
	box.Start().Prompt("/chainguard:audit", client.Say("Shown.")).Opening().Has(findings...)
}
