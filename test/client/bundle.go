package client

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// Version is the release of the client that the tests are written against.
const Version = "2.1.328"

// bundleParts are what the client and "make install" use of a checkout.
var bundleParts = []string{
	".claude-plugin", "marketplace.json", "hooks", "bin", "build",
	"skills", "contexts", "templates", "Makefile", "README.md", "LICENSE",
}

func findClient(t testing.TB) string {
	t.Helper()
	path := os.Getenv("CHAINGUARD_TEST_CLAUDE")
	if path == "" {
		cache := os.Getenv("XDG_CACHE_HOME")
		if cache == "" {
			cache = filepath.Join(realHome, ".cache")
		}
		path = filepath.Join(cache, "chainguard-ci", "claude-"+Version, "node_modules", ".bin", "claude")
	}
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "no Claude Code client at "+path+": run .ci/run --install-only, or set CHAINGUARD_TEST_CLAUDE")
	}
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

// Noted at start-up, because tests change it.
var realHome = os.Getenv("HOME")

// stage copies the built bundle, so that a test may damage it freely.
func stage(t testing.TB, into string) {
	t.Helper()
	root, err := testenv.BuiltCheckout()
	must(t, err)
	for _, part := range bundleParts {
		err := copyTree(filepath.Join(root, part), filepath.Join(into, part))
		if !os.IsNotExist(err) {
			must(t, err)
		}
	}
}

// copyTree leaves out inner dot files: those in build/ are another build's, half written.
// Without the list of releases, no test can start a download of a real one.
func copyTree(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		// A child process writes the copy. Were it open here while a parallel
		// test forks, running it could fail with "text file busy".
		if out, err := exec.Command("cp", "-p", from, to).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "release.txt" {
			continue
		}
		if err := copyTree(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
