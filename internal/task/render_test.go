package task

import (
	"strings"
	"testing"
)

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	receipt := Receipt{Description: "<img src=x> [a](b) @team\n# *big*", Tests: NoEvidence, ChangedFiles: []string{"a_b/__init__.py", "- x|y"}}
	markdown := receipt.Markdown()
	for _, want := range []string{`&lt;img src=x> \[a\](b) @&#8203;team # \*big\*` + "\n", `  - a_b/\_\_init\_\_.py`, `  - \- x\|y`} {
		if !strings.Contains(markdown, want) {
			t.Errorf("%q is not in:\n%s", want, markdown)
		}
	}
}

func TestMarkdownKeepsQuotedCodeAndNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		"passed (`go test ./...`: 3 passed)": "passed (`go test ./...`: 3 passed)",
		"`<b>` is not *`a_b`* or `c`":        "`<b>` is not \\*\\`a_b\\`\\* or \\`c\\`",
		"a/(`<b>`":                           "a/(\\`&lt;b>\\`",
		"a ``<b>`` `c":                       "a \\`\\`&lt;b>\\`\\` \\`c",
	} {
		if got := escapeMarkdown(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestLineJoinsWhatIsOpenAsOneSentence(t *testing.T) {
	if got := (&Receipt{Open: []string{"Tests failed.", "Criterion open: a."}}).Line(); !strings.HasSuffix(got, "open: Tests failed; Criterion open: a") {
		t.Errorf("got %q", got)
	}
}
