package e2e

import (
	"testing"

	"chainguard/test/client"
)

func TestACardIsDoneOnlyWithProofOrThePerson(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{".claude/kanban.yaml": "cards:\n- id: a1\n  title: Coupon codes\n"})
	session := box.Start()
	move := client.MCP("chainguard_kanban_move", client.Input{"card_id": "a1", "to_column": "done"})
	turn := session.Answer(client.No, client.Yes).Prompt("Do the next card",
		client.MCP("chainguard_set_scope", client.Input{"description": "Coupons", "card": "a", "acceptance_criteria": []string{"Works"}}),
		client.MCP("chainguard_finish", client.Input{"force": true}),
		move, move)
	turn.Context().Has("Ready: a1 Coupon codes")
	turn.After(0).Has("a1 Coupon codes (in_progress)")
	turn.After(1).Has("The card is not done")
	turn.Questions[0].Text.Has("Confirm that card a1 Coupon codes is done?")
	turn.After(2).Lacks("Moved")
	turn.After(3).Has("Moved a1 Coupon codes (done)")

	session.Prompt("/chainguard:board", client.Say("Here it is.")).Opening().Has("100% · 1 of 1 card done")
}
