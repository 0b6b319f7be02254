package client_test

import (
	"strings"
	"testing"

	"chainguard/test/client"
)

// scripted returns a sandbox whose hooks are plain scripts, so that these tests
// depend on the driver and the client but not on the plugin's rules.
func scripted(t *testing.T) *client.Sandbox {
	t.Helper()
	box := client.New(t, map[string]string{"a.txt": "first line"})
	replaceProgram(t, box.Plugin, "scope-reminder", `case $(cat) in
*'"source":"compact"'*) echo said after compaction ;;
*'"prompt":"Blocked"'*) echo '{"decision":"block","reason":"not this prompt"}' ;;
esac`)
	replaceProgram(t, box.Plugin, "enforcer", `case $(cat) in
*PreToolUse*risky*) echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"Is that wise?"}}' ;;
*'"last_assistant_message":"Too soon."'*) echo '{"systemMessage":"held up","hookSpecificOutput":{"hookEventName":"Stop","additionalContext":"go on"}}' ;;
esac`)
	return box
}

func TestStepsQuestionsAndNotices(t *testing.T) {
	t.Parallel()
	box := scripted(t)
	session := box.Start()
	turn := session.Answer(client.Yes, client.No).Prompt("Work",
		client.Together(client.Read(box.Path("a.txt")), client.Bash("echo $((6*7))")),
		client.Then(func(sent string) client.Step {
			if strings.Contains(sent, "42") {
				return client.Bash("echo risky one")
			}
			return client.Say("The result was lost.")
		}),
		client.Bash("echo risky two"),
		client.Say("Too soon."))

	turn.Opening().Has("Work")
	turn.After(0).Has("first line", "42")
	turn.After(1).Has("risky one").Lacks("first line")
	turn.After(2).Has("The user said no.").Lacks("risky two")
	turn.After(3).Has("go on")
	turn.Shown.Has("held up")
	if turn.Requests() != 5 || len(turn.Questions) != 2 || turn.Questions[0].Tool != "Bash" {
		t.Fatalf("%d requests, questions %v", turn.Requests(), turn.Questions)
	}
	turn.Questions[0].Text.Has("Is that wise?")

	session.Prompt("Blocked").Shown.Has("not this prompt")
	session.Prompt("Anything else?").Shown.IsEmpty()
}

func TestSubAgentsFollowTheirOwnScripts(t *testing.T) {
	t.Parallel()
	turn := scripted(t).StartHeadless().Prompt("Delegate",
		client.Agent(client.Bash("echo near"), client.Say("near is done")),
		client.Bash("echo risky"),
		client.BackgroundAgent(client.Bash("sleep 1; echo far"), client.Say("far is done")))

	turn.Agents[0].After(0).Has("near")
	turn.After(0).Has("near is done")
	turn.After(1).Has("Is that wise?")
	turn.Agents[1].After(0).Has("far")
	turn.Context().Has("far is done")
}

func TestCompactClearAndResume(t *testing.T) {
	t.Parallel()
	box := scripted(t)
	session := box.Start()
	session.Prompt("Remember apples")
	first := session.ID
	session.Prompt("/compact")
	session.Prompt("Remember pears").Context().Has("said after compaction").Lacks("Remember apples")
	session.Prompt("/clear")
	session.Prompt("Remember plums").Context().Lacks("Remember pears")
	if session.ID == first {
		t.Error("/clear kept the session's id")
	}
	session.Close()

	continued := box.Start("--continue")
	continued.Prompt("Go on").Context().Has("Remember plums")
	continued.Close()
	box.Start("--resume", first).Prompt("Go back").Context().Has("Remember pears").Lacks("Remember plums")
}

// askingServer is an MCP server with one tool, which returns the user's answer to a form.
const askingServer = `while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([^,}]*\).*/\1/p')
	reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
	case $line in
	*'"method":"initialize"'*) reply '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"core","version":"1"}}' ;;
	*'"method":"tools/list"'*) reply '"result":{"tools":[{"name":"ask","inputSchema":{"type":"object"}}]}' ;;
	*'"method":"tools/call"'*)
		echo '{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"Which colour?","requestedSchema":{"type":"object","properties":{"colour":{"type":"string"}}}}}'
		read -r answer
		reply '"result":{"content":[{"type":"text","text":"'"$(echo "$answer" | tr -d '"')"'"}]}' ;;
	*'"id":'*) reply '"error":{"code":-32601,"message":"unknown method"}' ;;
	esac
done`

func TestElicitationsAreAnswered(t *testing.T) {
	t.Parallel()
	box := scripted(t)
	replaceProgram(t, box.Plugin, "chainguard", askingServer)
	turn := box.Start().Answer(client.Answer{Yes: true, Form: client.Input{"colour": "teal"}}).
		Prompt("Ask me", client.MCP("ask", nil), client.MCP("ask", nil))

	turn.After(0).Has("action:accept", "colour:teal")
	turn.After(1).Has("action:decline")
	turn.Questions[0].Text.Has("Which colour?")
}
