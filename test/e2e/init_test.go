package e2e

import (
	"testing"

	"chainguard/test/client"
)

func TestAfterInitBookkeepingRaisesNoPrompt(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"AGENTS.md": "Prices are in cents.\n"})
	box.Allowed = "Bash"
	box.TrustProject()
	setUp := client.Bash("chainguard init --permissions")

	session := box.Start()
	turn := session.Answer(client.No, client.No, client.Yes).Prompt("Set it up", client.MCP("chainguard_status", nil), setUp, setUp)
	if tool := turn.Questions[0].Tool; tool != "mcp__plugin_chainguard_core__chainguard_status" {
		t.Errorf("before init, the first question was about %q", tool)
	}
	turn.Questions[1].Text.Has("bookkeeping tools without a prompt")
	turn.After(2).Has("AGENTS.md: added the programming block", ".claude/settings.json: added").Lacks("protected")
	session.Close()

	turn = box.Start().Prompt("Add coupons",
		client.MCP("chainguard_set_scope", client.Input{"description": "Coupons", "acceptance_criteria": []string{"Works"}}),
		client.MCP("chainguard_kanban_add", client.Input{"title": "Later"}),
		client.MCP("chainguard_check_criteria", client.Input{"criterion": "Works", "fulfilled": true}),
		client.MCP("chainguard_finish", nil),
		client.MCP("chainguard_run_tests", nil))
	turn.Context().Has("Prices are in cents.", "A refusal says what to do next.")
	turn.After(3).Has("finished")
	if len(turn.Questions) != 1 || turn.Questions[0].Tool != "mcp__plugin_chainguard_core__chainguard_run_tests" {
		t.Errorf("only running the tests should ask, but these did: %v", turn.Questions)
	}
}

func TestTheBoardSkillNeedsNoPermission(t *testing.T) {
	t.Parallel()
	box := client.New(t, nil)
	box.Allowed = "Read"
	turn := box.Start().Prompt("/chainguard:board", client.Say("There is none."))
	turn.Opening().Has("There is no board yet.")
	if len(turn.Questions) > 0 {
		t.Errorf("it asked: %v", turn.Questions)
	}
}
