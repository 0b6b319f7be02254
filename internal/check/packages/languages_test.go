package packages

import (
	"slices"
	"strings"
	"testing"

	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/languages/languagestest"
)

func TestEachLanguageIsCheckedOrOptsOut(t *testing.T) {
	languagestest.CheckSlot(t, languages.PackageCheck, "PackageCheck", "add a case to rulesFor", func(l *languages.Language) bool {
		return Check.Applies("a" + l.Extensions[0])
	})
}

func TestEachCheckedLanguageHasAReaderForItsManifest(t *testing.T) {
	for _, l := range languages.All {
		isRead := func(m languages.Manifest) bool {
			return manifest.EcosystemOf(strings.Replace(m.Name, "*", "a", 1)) != ""
		}
		if l.Has(languages.PackageCheck) && !slices.ContainsFunc(l.Toolchain().Manifests, isRead) {
			t.Errorf("%s has the package check, but lang/manifest reads none of its manifests", l.Name)
		}
	}
}
