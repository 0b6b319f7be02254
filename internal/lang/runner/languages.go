package runner

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// Untested returns a changed file whose language has its own manifest and tests
// in root, but for which none of the results' runners is. It is empty if every
// language was run, or if a runner is unknown and so might have run it.
func Untested(root string, results []Result, changed []string) string {
	var covered []string
	for _, result := range results {
		for name := range strings.SplitSeq(result.Runner, ", ") {
			index := slices.IndexFunc(tools(), func(t *tool) bool { return t.name == name })
			if index < 0 {
				return ""
			}
			covered = append(covered, tools()[index].extensions)
		}
	}
	for _, language := range []struct{ extensions, manifests string }{
		{".go", "go.mod"}, {".py", "pyproject.toml setup.py setup.cfg pytest.ini manage.py"}, {".php", "composer.json"}, {scriptExtensions, "package.json"},
	} {
		index := slices.IndexFunc(changed, func(file string) bool { return listed(language.extensions, path.Ext(file)) })
		if index < 0 || slices.Contains(covered, language.extensions) {
			continue
		}
		declared := slices.ContainsFunc(strings.Fields(language.manifests), func(name string) bool { return textfile.Exists(root, name) })
		if declared && hasTestFile(root, language.extensions, nil) {
			return changed[index]
		}
	}
	return ""
}
