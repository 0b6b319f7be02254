//go:build unix

package toolchain_test

import (
	"os"
	"path/filepath"
	"testing"

	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/toolchain"
	"chainguard/internal/lang/python"
	"chainguard/internal/project/workspace"
)

func TestAsksOnceAndNeverInsideTheProject(t *testing.T) {
	root := t.TempDir()
	linked := t.TempDir()
	outside := t.TempDir()
	log := filepath.Join(outside, "log")
	for folder, name := range map[string]string{root: "inside", outside: "outside"} {
		script := "#!/bin/sh\necho " + name + " $1 >>'" + log + "'\nprintf '/\\tb\\tfunction\\n/\\ta\\tclass\\n'\n"
		if err := os.WriteFile(filepath.Join(folder, "tool"), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(root, "tool"), filepath.Join(linked, "tool")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", root+":"+linked+":"+outside)
	project := index.For(&workspace.Workspace{Context: t.Context(), Root: root, SharedCacheDir: t.TempDir()}, &python.Language.Extractor)
	for range 2 {
		if table := toolchain.Find(project, "tool", "version").Table(false, "rows"); table == nil || len(table.Lookup("a")) != 1 {
			t.Fatalf("table %v", table)
		}
	}
	if runs, _ := os.ReadFile(log); string(runs) != "outside version\noutside rows\n" {
		t.Errorf("runs:\n%s", runs)
	}
}
