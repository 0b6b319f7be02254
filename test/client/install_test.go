package client_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/version"
	"chainguard/test/client"
)

// makeInstall runs "make install" on a bundle. It is built already and has no sources.
func makeInstall(box *client.Sandbox, bundle string, variables ...string) client.Text {
	return box.Run("make", append([]string{"-C", bundle, "-o", "build", "install"}, variables...)...)
}

// replaceProgram stands for a rebuild.
func replaceProgram(t *testing.T, bundle, name, script string) {
	t.Helper()
	path := filepath.Join(bundle, "build", name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestManifestsPassStrictValidation(t *testing.T) {
	t.Parallel()
	box := client.NewWithoutPlugin(t, nil)
	for _, manifest := range []string{".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", "."} {
		box.Run("claude", "plugin", "validate", "--strict", filepath.Join(box.Plugin, manifest)).Has("Validation passed")
	}
}

func TestMakeInstallIsRepeatableAndPicksUpARebuild(t *testing.T) {
	t.Parallel()
	box := client.NewWithoutPlugin(t, nil)
	box.Provide("go")
	makeInstall(box, box.Plugin).Has("Chainguard is installed")
	box.Run("claude", "plugin", "list").Has("chainguard@chainguard", version.Number, "enabled")
	box.Run(filepath.Join(box.State, "bin", "chainguard"), "status", "--json").Has(`"task"`)

	// The second time, the checkout has moved as well.
	moved := box.Plugin + " moved"
	if err := os.Rename(box.Plugin, moved); err != nil {
		t.Fatal(err)
	}
	box.Plugin = moved
	makeInstall(box, box.Plugin)
	replaceProgram(t, box.Plugin, "scope-reminder", "cat >/dev/null; echo from the new build")
	makeInstall(box, box.Plugin)
	box.Start().Prompt("Hello").Opening().Has("from the new build")
}

func TestMakeInstallWithoutTheClientPrintsWhatToType(t *testing.T) {
	t.Parallel()
	box := client.NewWithoutPlugin(t, nil)
	box.Provide("go")
	makeInstall(box, box.Plugin, "CLAUDE=no-such-client").
		Has("/plugin marketplace add "+box.Plugin+"\n", "/plugin install chainguard@chainguard\n")
}

func TestUnbuiltPluginLetsTheWorkGoOnAndSaysSoOnce(t *testing.T) {
	t.Parallel()
	box := client.New(t, nil)
	if err := os.RemoveAll(filepath.Join(box.Plugin, "build")); err != nil {
		t.Fatal(err)
	}
	turn := box.Start().Prompt("Add a note", client.Write(box.Path("note.txt"), "kept"))
	if n := strings.Count(turn.Shown.String(), "guards nothing"); n != 1 {
		t.Errorf("the user was told %d times:\n%s", n, turn.Shown)
	}
	box.Run("cat", "note.txt").Has("kept")
}

func TestHooksSeeTheToolsThatChangeFiles(t *testing.T) {
	t.Parallel()
	box := client.New(t, nil)
	testenv.Write(t, box.Home, "events", "")
	for _, hook := range []string{"enforcer", "scope-reminder"} {
		replaceProgram(t, box.Plugin, hook,
			`grep -oE '"(hook_event|tool)_name":"[^"]*"' | cut -d'"' -f4 | xargs echo `+hook+` >>"$HOME/events"`)
	}
	session := box.Start()
	session.Prompt("Work",
		client.Write(box.Path("a.txt"), "a"),
		client.Read(box.Path("a.txt")),
		client.Edit(box.Path("a.txt"), "a", "b"),
		client.Bash("exit 3"),
		client.MCP("chainguard_status", nil),
		client.Agent())
	session.Close()

	want := `scope-reminder SessionStart
scope-reminder UserPromptSubmit
enforcer PreToolUse Write
enforcer PostToolUse Write
enforcer PreToolUse Edit
enforcer PostToolUse Edit
enforcer PreToolUse Bash
enforcer PostToolUseFailure Bash
enforcer PreToolUse mcp__plugin_chainguard_core__chainguard_status
enforcer PostToolUse mcp__plugin_chainguard_core__chainguard_status
scope-reminder SubagentStart
enforcer Stop
scope-reminder SessionEnd
`
	if got := box.Run("cat", "../events").String(); got != want {
		t.Errorf("hooks ran for:\n%s\nwant:\n%s", got, want)
	}
}
