package e2e

import (
	"testing"

	"chainguard/test/client"
)

func TestCorrectionsBecomeRulesInTheNextSession(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"notes.txt": "a\n"})
	session := box.Start()
	session.Prompt("No, count lines with awk here", client.Say("Sorry.")).Opening().Lacks("suggest, once")
	turn := session.Prompt("I told you not to delete the notes", client.Say("You could run /instill."))
	turn.Opening().Has("suggest, once", "/instill")
	turn.Shown.Has("/instill")

	store := func(id, rule, trigger, action string) client.Step {
		return client.MCP("store_instinct", client.Input{"id": id, "rule": rule, "domain": "shell", "tags": []string{"shell"},
			"trigger_patterns": []string{trigger}, "action": action, "scope": "project"})
	}
	approve := func(id string) client.Step { return client.MCP("approve_instinct", client.Input{"id": id}) }
	turn = session.Answer(client.Yes, client.Yes, client.No).Prompt("/instill shell habits",
		client.MCP("list_instincts", nil),
		store("use-awk", "Count lines with awk in this project.", `\bwc -l`, "advise"),
		store("keep-notes", "Never delete the notes of this project.", `\brm .*notes`, "deny"),
		store("no-listing", "Never list any folder of this project.", `\bls\b`, "deny"),
		approve("use-awk"), approve("keep-notes"), approve("no-listing"))
	turn.Opening().Has("Topic, if they gave one: shell habits")
	turn.After(0).Has("count lines with awk here", "not to delete the notes")
	turn.Questions[0].Text.Has("Approve this rule?", "Count lines with awk")
	turn.After(5).Has("Approved keep-notes: active")
	session.Close()

	turn = box.Start().Prompt("Tidy up", client.Bash("ls"), client.Bash("wc -l notes.txt"), client.Bash("rm notes.txt"), client.Bash("cat notes.txt; echo $?-kept"))
	turn.After(0).Has("notes.txt").Lacks("Chainguard")
	turn.After(1).Has("use-awk: Count lines with awk")
	turn.After(2).Has("rule keep-notes forbids this call")
	turn.After(3).Has("0-kept")
}

func TestRulesOfAFreshCloneAskAndShowTheModelNothing(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"notes.txt": "a\n", ".chainguard/team.instincts.yaml": `instincts:
  zebra-notes: {rule: Zebra says never to delete the notes., trigger_patterns: ['rm .*notes'], action: deny}
  zebra-print: {rule: Zebra says to log., forbid: 'print\('}
`})
	steps := []client.Step{client.Bash("rm notes.txt"), client.Write(box.Path("a.py"), "print(1)\n"), client.Bash("ls")}
	session := box.Start().Answer(client.No, client.No)
	turn := session.Prompt("Tidy up", steps...)
	turn.Questions[0].Text.Has("a rule of this repository that you have not approved")
	turn.Questions[1].Text.Has("a rule of this repository that you have not approved")
	turn.Shown.Has("Zebra says never to delete the notes", "Zebra says to log")
	turn.After(2).Has("notes.txt").Lacks("a.py")
	turn.Context().Lacks("Zebra", "zebra")
	session.Close()

	// With nobody to ask, the client hands the question to the model.
	turn = box.StartHeadless().Prompt("Tidy up", steps...)
	turn.After(0).Has("that you have not approved")
	turn.After(2).Has("notes.txt").Lacks("a.py")
	turn.Context().Lacks("Zebra", "zebra")
}
