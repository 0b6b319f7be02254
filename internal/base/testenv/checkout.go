package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Noted at start-up, because tests change it and Go's caches hang on it.
var realEnvironment = os.Environ()

// BuiltCheckout brings build/ up to date, once a run, and returns the checkout.
var BuiltCheckout = sync.OnceValues(func() (string, error) {
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}")
	list.Env = realEnvironment
	out, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("finding the checkout: %w", err)
	}
	root := strings.TrimSpace(string(out))
	build := exec.Command("make", "-C", root, "build")
	build.Env = realEnvironment
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("make build: %w\n%s", err, out)
	}
	// Looking at the programs makes Go's test cache depend on them.
	programs, err := filepath.Glob(filepath.Join(root, "build", "[a-z]*"))
	for _, program := range programs {
		_, _ = os.Stat(program)
	}
	return root, err
})

// GitEnvironment lets git commit in a scratch home, whatever the machine's settings.
func GitEnvironment() []string {
	return []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_AUTHOR_NAME=Dev", "GIT_COMMITTER_NAME=Dev",
		"GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_EMAIL=dev@example.com"}
}
