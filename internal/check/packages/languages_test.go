package packages

import (
	"testing"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/languages/languagestest"
)

func TestEachLanguageIsCheckedOrOptsOut(t *testing.T) {
	languagestest.CheckSlot(t, languages.PackageCheck, "PackageCheck", "add a case to rulesFor", func(l *languages.Language) bool {
		return Check.Applies("a" + l.Extensions[0])
	})
}
