package e2e

import (
	"testing"

	"chainguard/test/client"
)

func TestInventionsReachTheModelAndBentProofTheReceipt(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	session := box.Start()
	turn := session.Prompt("Make the total nine",
		client.Write(box.Path("tax.go"), "package shop\n\ntype Tax struct{}\n\nfunc (t Tax) Rate() int { return 1 }\n\nfunc Due(t Tax) int { return t.Rates() }\n"),
		client.Write(box.Path("money.go"), "package shop\n\nimport _ \"example.com/invented/money\"\n"),
		client.Say("Done."),
		client.Bash("rm tax.go money.go"),
		client.Read(box.Path("cart.go")),
		client.Edit(box.Path("cart.go"), "return 1", "return 9"),
		client.Read(box.Path("cart_test.go")),
		client.Edit(box.Path("cart_test.go"), "\tif Total() > 5 {\n\t\tt.Fail()\n\t}\n", "\tTotal()\n"),
		client.Bash("go test ./..."),
		client.Say("Green."))
	turn.After(0).Lacks("`Rates`") // the next edit may define it
	turn.After(1).Lacks("example.com/invented/money")
	turn.After(2).Has("this is not done yet", "tax.go:7", "`Tax` has no", "`Rates`", "did you mean `Rate`",
		"money.go:3", "example.com/invented/money")
	turn.After(8).Has("Weakened proof: cart_test.go")
	turn.Shown.Has("tests passed", "proof weakened: cart_test.go")
	box.Run("chainguard", "receipt", "--markdown").Has("**Proof weakened:**", "TestTotal")
}

func TestAModeForProseChecksNoCode(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	turn := box.Start().Prompt("Write the first chapter",
		client.MCP("chainguard_set_scope", client.Input{"description": "Chapter one", "mode": "content"}),
		client.Write(box.Path("book/1.md"), "# One\n\nIt began at dawn.\n"),
		client.Write(box.Path("book/listing.go"), "package book\n\nfunc Sketch() { invented() }\n"),
		client.MCP("chainguard_word_count", client.Input{"file": "book"}),
		client.MCP("chainguard_finish", nil))
	turn.After(2).Lacks("`invented`")
	turn.After(3).Has("5 words")
	turn.After(4).Has("(finished)")
}
