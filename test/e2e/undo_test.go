package e2e

import (
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/test/client"
)

func TestUndoKeepsTheUsersWorkAndBringsBackWhatWasDiscarded(t *testing.T) {
	t.Parallel()
	box := client.New(t, map[string]string{"guide.md": "old words\n", "notes.md": "notes\n"})
	testenv.Write(t, box.Path("."), "notes.md", "my unsaved thought\n")
	session := box.Start()
	turn := session.Answer(client.No).Prompt("Reword the guide",
		client.Bash("sed -i s/old/new/ guide.md"),
		client.Bash("git checkout -- notes.md"))
	turn.Questions[0].Text.Has("would discard uncommitted work", "notes.md")
	box.Run("cat", "guide.md", "notes.md").Has("new words", "my unsaved thought")

	session.Prompt("/chainguard:undo", client.MCP("chainguard_undo", nil)).After(0).Has("Restored guide.md")
	box.Run("cat", "guide.md", "notes.md").Has("old words", "my unsaved thought")

	session.Answer(client.Yes).Prompt("Clean up", client.Bash("git reset --hard"))
	box.Run("cat", "notes.md").Lacks("my unsaved thought")
	box.Run("chainguard", "undo", "--redo").Has("notes.md")
	box.Run("cat", "notes.md").Has("my unsaved thought")
}
