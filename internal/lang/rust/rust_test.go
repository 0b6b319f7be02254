package rust_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"chainguard/internal/check/symbol/symboltest"
)

// useCompiler puts a rustc of that version, installed in the project's testdeps, on the PATH.
func useCompiler(version string) func(*testing.T, string) {
	return func(t *testing.T, root string) {
		if runtime.GOOS == "windows" {
			t.Skip("the stand-in for rustc is a shell script")
		}
		bin := t.TempDir()
		home := filepath.Join(root, "testdeps")
		script := "#!/bin/sh\nif [ $1 = --version ]; then echo rustc " + version + "; else echo \"$CARGO_HOME\"; fi\n"
		if err := os.WriteFile(filepath.Join(bin, "rustc"), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
		t.Setenv("CARGO_HOME", home)
	}
}

func TestProjects(t *testing.T) {
	symboltest.Run(t, "testdata/*.txtar", useCompiler("1.85.0"))
}

func TestUnbuiltProjects(t *testing.T) {
	symboltest.Run(t, "testdata/unbuilt/*.txtar", useCompiler("1.85.0"))
}

func TestToolchainNewerThanTable(t *testing.T) {
	symboltest.Run(t, "testdata/fallback/newer.txtar", useCompiler("1.999.0"))
}

func TestWithoutToolchain(t *testing.T) {
	t.Setenv("PATH", "")
	symboltest.Run(t, "testdata/fallback/table.txtar")
}
