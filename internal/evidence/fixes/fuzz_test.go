package fixes

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/memory/terms"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/corrections"
)

// What a user types and what a command prints, through the small readers of both.
func FuzzPromptsAndOutput(f *testing.F) {
	testenv.Seed(f, "Traceback (most recent call last):\n  File \"a.py\", line 3\n\x1b[31mKeyError\x1b[0m: 'total' at 0x7f3a in src/a.py:3\n",
		"No, don't use `npm`. > Nein! 不对 parseHTTPRequest_v2", "git commit -m 'rm -rf' && echo \"$(a)\" <<E\nb\nE")
	f.Fuzz(func(t *testing.T, text string) {
		if line := errorLine(text); strings.Contains(line, "\n") || strings.ContainsAny(signature(line), "\n\t") {
			t.Errorf("the error is %q, signed %q", line, signature(line))
		}
		if corrections.IsCorrection(text, nil) != corrections.IsCorrection(text+"\n", nil) {
			t.Error("a last line end decides whether it is a correction")
		}
		for _, word := range terms.Words(text) {
			if word == "" || terms.Stem(word) == "" {
				t.Errorf("the word %q has the stem %q", word, terms.Stem(word))
			}
		}
		for _, call := range []activity.Activity{{Tool: "Bash", Text: text}, activity.OfPrompt(text)} {
			if view := call.View(); call.Tool != "" && len(view.Names) == 0 {
				t.Errorf("%+v has no name", call)
			}
		}
	})
}
