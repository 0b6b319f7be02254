package unrun_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/unrun"
)

// Each line of a case starts with "+" if it changed, then "R" if it ran or "U" if it did not, then "|".
// A line "want START-END FUNCTION [whole]" is an expected span.
func TestSpans(t *testing.T) {
	for _, file := range testenv.Archived(t, "testdata/*.txtar") {
		for name, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(file.Name+"/"+name, func(t *testing.T) {
				var source, want, got []string
				var changed []int
				var coverage harness.Coverage
				marks := map[rune]*[]int{'+': &changed, 'R': &coverage.Ran, 'U': &coverage.Unrun}
				for line := range strings.SplitSeq(strings.TrimRight(string(file.Data), "\n"), "\n") {
					if span, ok := strings.CutPrefix(line, "want "); ok {
						want = append(want, span)
						continue
					}
					margin, code, _ := strings.Cut(line, "|")
					source = append(source, code)
					for _, mark := range strings.TrimSpace(margin) {
						*marks[mark] = append(*marks[mark], len(source))
					}
				}
				for _, span := range unrun.Spans(file.Name, []byte(strings.Join(source, newline)+newline), changed, coverage) {
					text := strings.TrimSpace(fmt.Sprintf("%d-%d %s", span.StartLine, span.EndLine, span.Function))
					if span.Whole {
						text += " whole"
					}
					got = append(got, text)
				}
				if !slices.Equal(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			})
		}
	}
}
