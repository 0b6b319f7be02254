package desktop

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// ProjectVariable names the project for a client that starts the server in none.
// Set but empty, it says that the calls will name the project.
const ProjectVariable = "CHAINGUARD_PROJECT"

// EntryFor returns the entry for a server whose state is under home. Claude Desktop
// passes on next to no variables, so the entry carries those of this terminal.
func EntryFor(command, home string) Entry {
	entry := Entry{Command: command, Args: []string{"mcp"}, Env: map[string]string{"CHAINGUARD_HOME": home}}
	for _, name := range []string{"INSTINCTS_PATH", "CONTEXTS_PATH"} {
		folders := filepath.SplitList(os.Getenv(name))
		for i, folder := range folders {
			if absolute, err := filepath.Abs(folder); err == nil && folder != "" && folder[0] != '~' {
				folders[i] = absolute // the app starts the server somewhere else
			}
		}
		if len(folders) > 0 {
			entry.Env[name] = strings.Join(folders, string(filepath.ListSeparator))
		}
	}
	// On Windows every program gets the user's whole PATH.
	if path := joinFolders(filepath.SplitList(os.Getenv("PATH"))); path != "" && runtime.GOOS != "windows" {
		entry.Env["PATH"] = path
	}
	return entry
}

// WidenPath adds the usual places of toolchains to the end of this process's
// PATH: an app that no shell started has only the system's.
func WidenPath() {
	home, err := os.UserHomeDir()
	if err != nil || runtime.GOOS == "windows" {
		return
	}
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, folder := range []string{"~/.local/bin", "~/.local/share/mise/shims", "~/.asdf/shims", "~/.volta/bin", "~/.pyenv/shims",
		"~/.cargo/bin", "~/.bun/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/local/go/bin", "/usr/local/share/dotnet"} {
		folder = strings.Replace(folder, "~", home, 1)
		if textfile.Exists(folder) {
			folders = append(folders, folder)
		}
	}
	_ = os.Setenv("PATH", joinFolders(folders)) // it fails only for a NUL, which no path holds
}

// joinFolders leaves out repeats, and relative folders, which would mean the project's own programs.
func joinFolders(folders []string) string {
	var kept []string
	for _, folder := range folders {
		if filepath.IsAbs(folder) && !slices.Contains(kept, folder) {
			kept = append(kept, folder)
		}
	}
	return strings.Join(kept, string(filepath.ListSeparator))
}
