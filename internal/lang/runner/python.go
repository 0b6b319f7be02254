package runner

import (
	"os"
	"strings"

	"chainguard/internal/base/textfile"
)

// pythonFor returns the command that starts the project's Python.
func pythonFor(root string) string {
	switch {
	case textfile.Exists(root, "uv.lock"):
		return "uv run python"
	case textfile.Exists(root, "poetry.lock"):
		return "poetry run python"
	case textfile.Exists(root, "Pipfile.lock"):
		return "pipenv run python"
	}
	python := firstExisting(root, ".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe", "venv/Scripts/python.exe")
	if python != "" {
		return python
	}
	if os.PathSeparator == '\\' {
		return "python"
	}
	return "python3"
}

// isStrayPythonTest reports whether a test file is a loose script, or belongs to a project further down.
func isStrayPythonTest(root, file string) bool {
	top, _, nested := strings.Cut(file, "/")
	return nested && !isTestFolder(top) &&
		firstExisting(root, "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", top+"/__init__.py") == ""
}
