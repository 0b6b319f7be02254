package python_test

import (
	"testing"

	"chainguard/internal/check/symbol/symboltest"
	"chainguard/internal/testenv"
)

func TestWithInterpreter(t *testing.T) {
	testenv.Need(t, "python3")
	t.Setenv("VIRTUAL_ENV", "")
	symboltest.Run(t, "testdata/*.txtar")
}

func TestWithoutInterpreter(t *testing.T) {
	t.Setenv("PATH", "")
	symboltest.Run(t, "testdata/fallback/*.txtar")
}
