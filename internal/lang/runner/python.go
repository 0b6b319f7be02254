package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
)

// pythonFor returns the command that starts the Python of the project in dir. A workspace's package has its environment further up.
func pythonFor(dir string) string {
	managers := map[string]string{"uv.lock": "uv", "poetry.lock": "poetry", "Pipfile.lock": "pipenv"}
	for up := ""; ; up += "../" {
		at := filepath.Join(dir, up)
		venv := firstExisting(at, ".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe", "venv/Scripts/python.exe")
		manager := managers[firstExisting(at, "uv.lock", "poetry.lock", "Pipfile.lock")]
		if manager != "" && (venv == "" || isOnPath(manager)) {
			return manager + " run python"
		} else if venv != "" {
			return up + venv
		} else if textfile.Exists(at, ".git") || !insideRepository(at) {
			break
		}
	}
	if os.PathSeparator == '\\' {
		return "python"
	}
	return "python3"
}

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func insideRepository(dir string) bool { return textfile.Exists(nearest(dir, ".git"), ".git") }

// isStrayPythonTest reports whether a test file is a loose script, or belongs to a project further down.
func isStrayPythonTest(root, file string) bool {
	top, _, nested := strings.Cut(file, "/")
	return nested && !isTestFolder(top) &&
		firstExisting(root, "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", top+"/__init__.py") == ""
}
