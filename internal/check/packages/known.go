package packages

import (
	"embed"
	"strings"

	"chainguard/internal/manifest"
)

//go:embed known/*.txt
var tables embed.FS

// tableText returns an embedded table without its leading comment.
func tableText(name string) string {
	raw, err := tables.ReadFile(name)
	if err != nil {
		panic(err) // The names are constants, and a test reads each table.
	}
	text := string(raw)
	for strings.HasPrefix(text, "#") {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

// knownNames returns an ecosystem's very well-known packages, and the real but
// lesser ones that happen to resemble them.
func knownNames(ecosystem manifest.Ecosystem) (famous, lookalikes []string) {
	first, second, _ := strings.Cut(tableText("known/"+string(ecosystem)+".txt"), "\n\n")
	return strings.Fields(first), strings.Fields(second)
}

// canonicalizer returns the spelling under which a registry takes two names for one.
func canonicalizer(ecosystem manifest.Ecosystem) func(string) string {
	switch ecosystem {
	case manifest.PyPI:
		return manifest.NormalizePython
	case manifest.Cargo:
		return func(name string) string { return manifest.CrateName(strings.ToLower(name)) }
	case manifest.Go:
		return func(path string) string { return goRepository(strings.ToLower(path)) }
	}
	return strings.ToLower
}

// goRepository cuts an import path down to the part that names a repository.
func goRepository(path string) string {
	parts := strings.Split(path, "/")
	switch parts[0] {
	case "github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org":
		parts = parts[:min(3, len(parts))]
	default:
		parts = parts[:min(2, len(parts))]
	}
	return strings.Join(parts, "/")
}
