package wordcount

import (
	"bytes"
	"testing"
)

func TestOnlyAnOverfullLineIsRefused(t *testing.T) {
	if !hasTooManyLinksALine(bytes.Repeat([]byte("[a]("), 50_000)) || hasTooManyLinksALine(bytes.Repeat([]byte("- [a](b)\n"), 50_000)) {
		t.Error("want one long line refused, and a long list taken")
	}
}

func TestWordsOfMarkdown(t *testing.T) {
	for source, want := range map[string]int{
		"": 0,
		"# Title\n\n- one\n- [x] two\n\n1. three":                             4,
		"un**believ**able, isn't it — well-known":                             4,
		"one—two\nthree\u00a0four":                                            4,
		"---\ntitle: a b\n---\nbody":                                          1,
		"+++\ntitle = 'a'\n+++\nbody":                                         1,
		"---\n\nscene one\n\n---\n\nscene two":                                4,
		"a\n\n```go\nfunc x() {}\n```\n\n    code\n\n`b`":                     2,
		"[a b](http://x/y 'c') ![d e](f.png) [g][1]\n\n[1]: http://x":         3,
		"| a | b |\n|---|---|\n|c|d|":                                         4,
		"a <!-- b c --> d<br>e\n\n<!--\nf\n-->\n\n<div class=\"x\">g h</div>": 5,
		"a &amp; b&nbsp;c":                                                    3,
		"text[^1]\n\n[^1]: a note":                                            3,
		"你好，世界。":                                                              4,
		"Goでコードを書く":                                                           8,
		"안녕하세요 세계":                                                            2,
		"नमस्ते दुनिया 🙂":                                                     2,
	} {
		if got := countWords(readable([]byte(source))); got != want {
			t.Errorf("%q has %d words, want %d", source, got, want)
		}
	}
}
