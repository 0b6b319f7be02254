package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/sjson"
)

var bundleParts = []string{
	".claude-plugin", "hooks", "bin", "skills", "contexts", "templates", "docs",
	"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE",
}

// stage copies the checkout's part of one system's bundle.
func stage(checkout, into, system string) error {
	source := os.DirFS(checkout)
	for _, part := range bundleParts {
		err := fs.WalkDir(source, part, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !ships(name, system) {
				return err
			}
			content, err := fs.ReadFile(source, name)
			if err != nil {
				return err
			}
			if content, err = adapt(name, content, system); err != nil {
				return err
			}
			mode := os.FileMode(0o644)
			if strings.HasPrefix(string(content), "#!") {
				mode = 0o755
			}
			return write(filepath.Join(into, name), content, mode)
		})
		if err != nil {
			return err
		}
	}
	if system != "windows" {
		return nil
	}
	return write(filepath.Join(into, "bin", "chainguard.cmd"), []byte("@\"%~dp0..\\build\\chainguard.exe\" %*\r\n"), 0o644)
}

func ships(name, system string) bool {
	switch {
	case strings.HasSuffix(name, ".go"), strings.Contains(name, "/testdata/"), name == releaseList, name == "hooks/build.sh":
		return false
	case system == "windows" && strings.HasPrefix(name, "hooks/"):
		return name == "hooks/hooks.json"
	}
	return true
}

var launched = regexp.MustCompile(`/hooks/launch",\s*"args":\s*\["([a-z-]+)"\]`)

// adapt makes the Windows bundle name its programs directly: the client starts no script there.
func adapt(name string, content []byte, system string) ([]byte, error) {
	if name == catalogue {
		return withoutWindowsEntry(content) // it is an earlier release's
	}
	if system != "windows" {
		return content, nil
	}
	switch name {
	case "hooks/hooks.json":
		return launched.ReplaceAll(content, []byte(`/build/$1.exe", "args": []`)), nil
	case ".claude-plugin/plugin.json":
		return sjson.SetBytes(content, "mcpServers.core.command", "${CLAUDE_PLUGIN_ROOT}/build/chainguard.exe")
	case "bin/chainguard":
		return []byte("#!/bin/sh\n# For Git Bash.\nexec \"$(dirname \"$0\")/../build/chainguard.exe\" \"$@\"\n"), nil
	}
	return content, nil
}
