package terms

import (
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"parseHTTPHeader2(raw_bytes)":   "parse http header2 raw bytes",
		"__init__ listURLs":             "init list urls",
		"GrößeÄndern":                   "größe ändern",
		"JSON响应函数":                      "json 响应 应函 函数",
		strings.Repeat("f3", 40) + " a": "a",
	} {
		if got := strings.Join(Words(text), " "); got != want {
			t.Errorf("Words(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFormsOfAWordMeet(t *testing.T) {
	for _, forms := range []string{"parse parser parsed parsing parses", "render rendered rendering renders", "log logs logging logger",
		"dependency dependencies", "apply applied applies", "validate validation validator", "class classes"} {
		words := strings.Fields(forms)
		for _, word := range words {
			if Stem(word) != Stem(words[0]) {
				t.Errorf("%s gives %s, but %s gives %s", word, Stem(word), words[0], Stem(words[0]))
			}
		}
	}
	if !Related(Stem("registration"), Stem("registered")) || Related(Stem("content"), Stem("context")) {
		t.Error("Related joins the wrong words")
	}
}

func TestOfDropsStopWordsAndJoinsNeighbours(t *testing.T) {
	if got := Of("theWebSocket"); slices.Contains(got, "the") || !slices.Contains(got, Joined("websocket")) {
		t.Errorf("got %q", got)
	}
	if IsKeyword("nicht") || IsKeyword("12345") || !IsKeyword("404") {
		t.Error("IsKeyword is wrong")
	}
}

func TestNoWordIsInTwoSynonymGroups(t *testing.T) {
	for line := range strings.Lines(synonymList) {
		words := strings.Fields(line)
		for _, word := range words {
			if !slices.Contains(Synonyms(Stem(word)), Stem(words[0])) {
				t.Errorf("%s has lost the group of %s", word, words[0])
			}
		}
	}
}
