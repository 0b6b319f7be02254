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
