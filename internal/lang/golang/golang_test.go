package golang_test

import (
	"path/filepath"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/check/symbol/symboltest"
)

func TestWithToolchain(t *testing.T) {
	testenv.Need(t, "go")
	symboltest.Run(t, "testdata/*.txtar")
}

func TestUnbuiltProjects(t *testing.T) {
	symboltest.Run(t, "testdata/unbuilt/*.txtar", func(t *testing.T, root string) {
		t.Setenv("GOMODCACHE", filepath.Join(root, "testdeps"))
	})
}

func TestWithoutToolchain(t *testing.T) {
	t.Setenv("PATH", "")
	t.Setenv("GOROOT", "")
	symboltest.Run(t, "testdata/fallback/*.txtar")
}
