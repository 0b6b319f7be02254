package syntax

import (
	"testing"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/languages/languagestest"
)

func TestEachLanguageIsCheckedOrOptsOut(t *testing.T) {
	languagestest.CheckSlot(t, languages.SyntaxCheck, "SyntaxCheck", "give it a parser or a case in checkerFor", func(l *languages.Language) bool {
		return Check.Applies("a" + l.Extensions[0])
	})
}
