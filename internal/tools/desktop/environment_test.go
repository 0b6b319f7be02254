package desktop

import (
	"path/filepath"
	"testing"
)

func TestEntryCarriesFoldersAsAbsolutePaths(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("INSTINCTS_PATH", "./rules")
	if got := EntryFor("chainguard", folder).Env["INSTINCTS_PATH"]; got != filepath.Join(folder, "rules") {
		t.Errorf("got %q", got)
	}
}
