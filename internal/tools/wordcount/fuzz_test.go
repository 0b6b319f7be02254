package wordcount

import (
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
)

func FuzzCount(f *testing.F) {
	testenv.Seed(f, "---\ntitle: a\n---\n# One—two *three* [four](x) ![no](y)\n\n| a | b |\n|---|---|\n| 日本 | c[^1] |\n\n[^1]: d<br>e\n\n<div><!-- f -->g</div>\n\n```\nh\n```\n> - [x] i &amp; <http://j>")
	f.Fuzz(func(t *testing.T, raw string) {
		text := string(textfile.Decode([]byte(raw)))
		if hasTooManyLinksALine([]byte(text)) {
			return
		}
		if count := countWords(readable([]byte(text))); count > utf8.RuneCountInString(text) {
			t.Errorf("%d words", count)
		}
		if once, twice := countWords(text), countWords(text+"\n"+text); twice != 2*once {
			t.Errorf("%d words once, and %d twice", once, twice)
		}
	})
}
