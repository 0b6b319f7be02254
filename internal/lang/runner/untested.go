package runner

import (
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

// Untested returns a changed file whose language has its own manifest and tests in root,
// but was run by none of the results' runners. It returns "" if every language was run,
// or if a runner is unknown and so might have run it.
func Untested(root string, results []Result, changed []string) string {
	settled := map[*languages.Language]bool{}
	for _, result := range results {
		for name := range strings.SplitSeq(result.Runner, ", ") {
			t := runnerNamed(name)
			if t == nil {
				return ""
			}
			settled[t.language] = true
		}
	}
	for _, file := range changed {
		language := languages.For(file).Toolchain()
		if settled[language] || !language.Has(languages.TestRunner) {
			continue
		}
		settled[language] = true
		if hasManifest(root, language) && hasTests(root, language) {
			return file
		}
	}
	return ""
}

func hasManifest(root string, language *languages.Language) bool {
	return slices.ContainsFunc(language.Manifests, func(m languages.Manifest) bool { return len(namesIn(root, m.Name)) > 0 })
}

func hasTests(root string, language *languages.Language) bool {
	if hasTestFile(root, language, nil) {
		return true
	}
	return len(language.Tests.Inline) > 0 && hasSourceWith(root, strings.Join(language.Extensions, " "), language.Tests.Inline...)
}
