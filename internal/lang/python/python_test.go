package python_test

import (
	"path/filepath"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/check/symbol/symboltest"
)

func TestWithInterpreter(t *testing.T) {
	testenv.Slow(t, "compares many cases with a real tool")
	testenv.Need(t, "python3")
	leaveEnvironments(t)
	symboltest.Run(t, "testdata/*.txtar")
}

func leaveEnvironments(t *testing.T) {
	for _, variable := range []string{"VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX"} {
		t.Setenv(variable, "")
	}
}

func TestEditableInstallThroughAnImportHook(t *testing.T) {
	symboltest.Run(t, "testdata/editable/*.txtar", func(t *testing.T, root string) {
		environment := t.TempDir()
		t.Setenv("VIRTUAL_ENV", environment)
		testenv.Write(t, environment, "lib/python3.12/site-packages/__editable___tool_1_0_finder.py",
			"import sys\nMAPPING: dict[str, str] = {'tool': '"+filepath.Join(root, "packages", "code")+"'}\n")
	})
}

func TestWithoutInterpreter(t *testing.T) {
	t.Setenv("PATH", "")
	leaveEnvironments(t)
	symboltest.Run(t, "testdata/fallback/*.txtar")
}
