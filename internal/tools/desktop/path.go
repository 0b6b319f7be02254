// Package desktop adds the server to Claude Desktop's config, and takes it out again.
package desktop

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// ServerName is the server's key under mcpServers.
const ServerName = "chainguard"

// ConfigPath returns where Claude Desktop reads its config. The file may not exist.
func ConfigPath() (string, error) {
	home, _ := os.UserHomeDir()
	return configPath(runtime.GOOS, home, os.Getenv)
}

func configPath(goos, home string, getenv func(string) string) (string, error) {
	const name = "claude_desktop_config.json"
	folder := func(variable string, usual ...string) string {
		if given := getenv(variable); filepath.IsAbs(given) {
			return given
		}
		return filepath.Join(append([]string{home}, usual...)...)
	}
	var settings string
	switch goos {
	case "darwin":
		settings = filepath.Join(home, "Library", "Application Support")
	case "windows":
		settings = folder("APPDATA", "AppData", "Roaming")
		// Windows shows a packaged app its own copy of a file in APPDATA, if it has one.
		packages := filepath.Join(folder("LOCALAPPDATA", "AppData", "Local"), "Packages")
		if found, _ := fs.Glob(os.DirFS(packages), "Claude_*/LocalCache/Roaming/Claude/"+name); len(found) > 0 {
			return filepath.Join(packages, found[0]), nil
		}
	default:
		settings = folder("XDG_CONFIG_HOME", ".config")
	}
	if !filepath.IsAbs(settings) {
		return "", errors.New("the home folder is not known, so Claude Desktop's config cannot be found")
	}
	return filepath.Join(settings, "Claude", name), nil
}
