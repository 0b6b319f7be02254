package impact

import (
	"strings"
	"testing"

	"chainguard/internal/project/languages"
)

func TestOnlyDependenciesConcernTheLockFile(t *testing.T) {
	for file, text := range map[string]string{
		"package.json":   `{"description": "old", "dependencies": {"zod": "^1.0"}}`,
		"composer.json":  `{"description": "old", "require": {"a/b": "^1.0"}}`,
		"Cargo.toml":     "[package]\ndescription = \"old\"\n[dependencies]\nserde = \"1.0\"\n",
		"pyproject.toml": "[project]\ndescription = \"old\"\ndependencies = [\n  \"flask>=1.0\",\n]\n",
		"Pipfile":        "[scripts]\nx = \"old\"\n[packages]\nflask = \"==1.0\"\n",
		"go.mod":         "module old\n\nrequire (\n\texample.com/a v1.0.0 // old\n)\n",
		"Shop.csproj":    "<Title>old</Title>\n<PackageReference Include=\"A\" Version=\"1.0\" />\n",
	} {
		m, _ := languages.ManifestFor(file)
		resaved := "\xef\xbb\xbf" + strings.NewReplacer("old", "new", "\n", "\r\n").Replace(text)
		if dependenciesDiffer(m, []byte(text), []byte(resaved)) {
			t.Errorf("%s: a description counts as a dependency", file)
		}
		if !dependenciesDiffer(m, []byte(text), []byte(strings.Replace(resaved, "1.0", "1.1", 1))) {
			t.Errorf("%s: a new version goes unseen", file)
		}
	}
}
