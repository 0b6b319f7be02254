package jsregexp

import (
	"strings"
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
)

// The input is a pattern, a line end and a text.
func FuzzPattern(f *testing.F) {
	testenv.Seed(f, "git\\s+push.*(--force|-f)\nGit  push -f", "(?<n>[a-zé]+)\\1?\\b|\\u00e9{2,}\nÉé ab",
		"npm (\nNPM (", "(?<!x)[^\\W\\d]\\.env$\na.env")
	f.Fuzz(func(t *testing.T, input string) {
		source, text, _ := strings.Cut(input, "\n")
		if !utf8.ValidString(input) {
			return
		}
		p := OrPlain(source)
		if same, err := p.ReplaceAll(text, "$&"); err == nil && same != text {
			t.Errorf("replacing each match by itself gave %q", same)
		}
		_, _ = p.ReplaceAll(text, text)
		if found, _ := p.Find(text, anywhere); found && !NewHaystack(text).Passes(FilterOf(source)) {
			t.Errorf("the filter hides the match of %q in %q", source, text)
		}
		if _, invalid := Compile(source); invalid != nil {
			if found, err := p.Find(text+source, anywhere); !found && err == nil {
				t.Errorf("%q as plain text does not find itself", source)
			}
		}
	})
}
