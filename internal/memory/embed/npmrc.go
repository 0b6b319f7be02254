package embed

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
)

// npmRegistry returns the registry that the user configured for npm. It ignores a project's
// .npmrc, because a repository must not choose which host is contacted.
func npmRegistry() (string, error) {
	registry := npmVariable("registry")
	if registry == "" {
		home, _ := os.UserHomeDir()
		home = cmp.Or(home, string(filepath.Separator)) // never the current folder
		content, err := textfile.Read(cmp.Or(npmVariable("userconfig"), filepath.Join(home, ".npmrc")), 1<<20)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		registry = registryIn(string(content))
	}
	return strings.TrimRight(cmp.Or(registry, "https://registry.npmjs.org"), "/"), nil
}

func npmVariable(key string) string {
	name := "npm_config_" + key
	return cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name)))
}

// registryIn returns the last registry that an .npmrc sets.
func registryIn(npmrc string) string {
	registry := ""
	for line := range strings.Lines(npmrc) {
		key, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) != "registry" {
			continue
		}
		if comment := strings.IndexAny(value, ";#"); comment >= 0 {
			value = value[:comment]
		}
		registry = strings.Trim(strings.TrimSpace(value), `"'`)
	}
	if strings.Contains(registry, "${") {
		return os.ExpandEnv(registry)
	}
	return registry
}
