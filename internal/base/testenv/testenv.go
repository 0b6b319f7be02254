// Package testenv holds what tests in several packages need.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Need returns the path of an outside program. Where it is absent the test is
// skipped, except in CI, where a skip would hide a missing install step.
// With -short, so is a test that needs a program which is slow to start.
func Need(t testing.TB, program string) string {
	t.Helper()
	if program == "pwsh" || program == "dotnet" {
		Slow(t, "starts "+program)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on the PATH")
	}
	return path
}

// Missing skips the test for the given reason, or fails it in CI.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Slow skips the test under -short, as in "make test-quick". The reason says what takes the time.
func Slow(t testing.TB, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short: " + reason)
	}
}

// Tree writes files, keyed by slash-separated path, into a new temporary folder.
func Tree(t testing.TB, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		Write(t, root, name, content)
	}
	return root
}

// Write creates or replaces one file below root.
func Write(t testing.TB, root, name, content string) {
	t.Helper()
	path := filepath.Join(root, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}
