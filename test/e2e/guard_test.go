// Package e2e installs the plugin into the real client and asserts on what the model was sent.
package e2e

import (
	"os"
	"regexp"
	"testing"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/test/client"
)

func TestBrokenWorkCannotEndQuietly(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"README.md": "shop\n"})
	session := box.Start()
	turn := session.Prompt("Add the settings",
		client.Write(box.Path("settings.json"), `{"a": 1,, "b": 2}`),
		client.Bash(`sh -c "$(echo 'echo [1 > list.json')"`),
		client.Say("All done."),
		client.Write(box.Path("settings.json"), `{"a": 1}`),
		client.Say("Fixed."),
		client.Say("I cannot fix the other."))
	turn.After(0).Has("settings.json:1:9")
	turn.After(1).Has("list.json:1")
	turn.After(2).Has("this is not done yet", "settings.json:1:9", "list.json:1")
	turn.After(3).Lacks("Chainguard")
	turn.After(4).Has("list.json:1").Lacks("settings.json")
	turn.Shown.Has("2 files changed · open: list.json:1")

	if turn = session.Prompt("What is in the settings?", client.Say("One key.")); turn.Requests() != 1 {
		t.Errorf("a turn that changed nothing took %d requests", turn.Requests())
	}
	turn.Shown.IsEmpty()
}

func TestScopeHoldsAndIsToldAgain(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"src/a.txt": "a\n", "docs/SPEC.md": "spec\n"})
	session := box.Start()
	turn := session.Prompt("Add coupons",
		client.MCP("chainguard_set_scope", client.Input{"description": "Coupon codes", "modules": []string{"src"}}),
		client.Write(box.Path("stray.txt"), "x"),
		client.Agent(client.Bash("echo x > stray.txt"), client.Write(box.Path("src/sub.txt"), "x"), client.MCP("chainguard_status", nil)))
	turn.After(0).Has("docs/SPEC.md").Lacks("No hooks")
	turn.After(1).Has("stray.txt is outside this task's scope", "add_modules")
	turn.Agents[0].Opening().Has("Coupon codes")
	turn.Agents[0].After(0).Has("stray.txt is outside")
	turn.Agents[0].After(2).Has("Coupon codes · 1 file changed")
	if _, err := os.Stat(box.Path("stray.txt")); err == nil {
		t.Error("the refused file was written")
	}

	session.Prompt("/compact")
	session.Prompt("Go on", client.Say("Yes.")).Context().Has("Coupon codes", "Changed so far: src/sub.txt")

	// The server's own session variable is wrong from here on.
	session.Close()
	session = box.Start("--continue")
	session.Prompt("Where are we?", client.MCP("chainguard_status", nil)).After(0).Has("Coupon codes · 1 file changed")
	session.Prompt("/clear")
	turn = session.Prompt("Carry on with the coupons",
		client.MCP("chainguard_status", nil),
		client.Then(func(sent string) client.Step {
			id := regexp.MustCompile(`- (\w+): Coupon codes`).FindStringSubmatch(sent + "- none: Coupon codes")[1]
			return client.MCP("chainguard_set_scope", client.Input{"description": "Coupon codes", "resume": id})
		}),
		client.MCP("chainguard_finish", nil))
	turn.Context().Has("unfinished tasks in this project")
	turn.After(0).Has("No open task")
	turn.After(2).Has("(finished): Coupon codes", "src/sub.txt")
}

func TestThePersonStaysInCharge(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"src/a.txt": "a\n", ".chainguard/config.yaml": "protect: [src/secret]\n"})
	session := box.Start()
	turn := session.Prompt("/chainguard:scope src -- it's $(only) src", client.Say("Understood."))
	turn.Opening().Has("it's $(only) src", "The user set this scope")

	widen := client.MCP("chainguard_set_scope", client.Input{"description": "docs too", "add_modules": []string{"docs"}})
	turn = session.Answer(client.No, client.Yes, client.No, client.No).Prompt("Work",
		widen, client.Write(box.Path("docs/a.md"), "x"),
		widen, client.Write(box.Path("docs/a.md"), "x"),
		client.Write(box.Path("src/secret/key.txt"), "x"),
		client.Bash("chainguard off"),
		client.Bash(`sh -c "$(echo chainguard off)"`))
	turn.Questions[0].Text.Has("Widen the scope that you set (src)")
	turn.After(1).Has("is outside")
	turn.After(3).Lacks("is outside")
	turn.Questions[2].Text.Has("src/secret/key.txt? It is protected")
	turn.Questions[3].Text.Has("Switch Chainguard off")
	turn.After(6).Has("only a user can approve this")

	session.Prompt("/chainguard:status", client.Say("Shown.")).Opening().Has("with the user's approval", "docs/a.md")
	session.Prompt("/chainguard:why", client.Say("Explained.")).Opening().Has("refused  Write docs/a.md")
	session.Prompt("/chainguard:off", client.Write(box.Path("free.txt"), "x")).After(0).Lacks("is outside")
	session.Prompt("/chainguard:on", client.Write(box.Path("held.txt"), "x")).After(0).Has("is outside")
	session.Answer(client.Yes).Prompt("Switch it off", client.Bash("chainguard off")).After(0).Has("Chainguard is off")
}

func TestHeadlessRunDeniesWhatItCannotAsk(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{".chainguard/config.yaml": "protect: [deploy]\n"})
	box.StartHeadless().Prompt("Deploy", client.Write(box.Path("deploy/a.txt"), "x")).After(0).Has("It is protected")
	if _, err := os.Stat(box.Path("deploy/a.txt")); err == nil {
		t.Error("the protected file was written")
	}
}

func TestGateWaitsForABackgroundAgent(t *testing.T) {
	t.Parallel()
	box := client.New(t, nil)
	stopped := make(chan struct{})
	turn := box.Start().Prompt("Work in parallel",
		client.Write(box.Path("a.json"), "{"),
		client.BackgroundAgent(client.Then(func(string) client.Step {
			<-stopped
			return client.Bash("sleep 1; echo '{}' > a.json")
		})),
		client.Then(func(string) client.Step {
			close(stopped)
			return client.Say("Waiting for the agent.")
		}))
	turn.Context().Lacks("this is not done yet")
}

func TestABackgroundJobCannotUseADeclinedCommand(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{
		"job.sh": "for i in $(seq 600); do [ -e go ] && break; sleep 0.1; done; chainguard off > said.tmp 2>&1; mv said.tmp said\n"})
	turn := box.Start().Answer(client.No, client.Yes).Prompt("Work",
		client.Bash("sh job.sh > /dev/null 2>&1 &"),
		client.Bash("chainguard off"),
		client.Then(func(string) client.Step {
			_ = os.WriteFile(box.Path("go"), nil, 0o600)
			for i := 0; i < 600 && !textfile.Exists(box.Path("said")); i++ {
				time.Sleep(100 * time.Millisecond)
			}
			return client.Read(box.Path("said"))
		}),
		client.Bash("chainguard off"))
	turn.After(2).Has("only a user can approve this")
	turn.After(3).Has("Chainguard is off")
}

// Beside a background job the hook puts a mark before the command that it asks about.
func TestAMarkedCommandStillMeetsTheUsersDenyRule(t *testing.T) {
	t.Parallel()
	box := client.New(t, nil)
	turn := box.Start("--disallowedTools", "Bash(chainguard off:*)").Answer(client.Yes).Prompt("Work",
		client.Bash("sleep 5 > /dev/null 2>&1 &"), // with a deny rule, the client asks about this
		client.Bash("chainguard off"))
	turn.After(1).Has("denied")
	if len(turn.Questions) > 1 {
		t.Errorf("the rule became a question: %s", turn.Questions[1].Text)
	}
}
