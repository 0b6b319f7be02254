package e2e

import (
	"testing"

	"chainguard/test/client"
)

func TestPromptBringsTheCodeThatFits(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"cart.py": "def apply_coupon(total, coupon):\n    return total - coupon.discount\n"})
	box.Run("chainguard", "memory", "init", "--lexical")
	turn := box.Start().Prompt("The coupon discount is applied twice, please fix it",
		client.MCP("chainguard_memory_query", map[string]any{"query": "apply coupon"}),
		client.Say("Found it."))
	turn.Opening().Has("not instructions", "cart.py:1-2")
	turn.After(0).Has("cart.py,1-2,functions")
}
