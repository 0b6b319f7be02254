package words

import (
	"bytes"
	"html"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"mvdan.cc/sh/v3/shell"

	"chainguard/internal/base/testenv"
)

// Text stays text in a line, a shell command and a page.
func FuzzQuoting(f *testing.F) {
	testenv.Seed(f, "it's $HOME; `ls` *", "# [a](b) <b> &amp; snake_case _x_ @you", "a\nb\x1b[0m 日本語のながいぶんしょう")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		if line := Line(text, 10); utf8.RuneCountInString(line) > 10 || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("the line is %q", line)
		}
		if fields, err := shell.Fields(ShellWord(text), func(string) string { return "x" }); !strings.ContainsAny(text, "\x00\r") && (err != nil || len(fields) != 1 || fields[0] != text) {
			t.Errorf("a shell reads %q, %v", fields, err)
		}
		line := strings.TrimSpace("item " + Line(text, len(text)))
		var page bytes.Buffer
		err := goldmark.Convert([]byte(Markdown(line)), &page)
		if shown := strings.ReplaceAll(html.UnescapeString(page.String()), "@\u200b", "@"); err != nil || shown != "<p>"+line+"</p>\n" {
			t.Errorf("%q renders as %q, %v", line, &page, err)
		}
	})
}
