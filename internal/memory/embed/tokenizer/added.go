package tokenizer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// An addedToken, such as "<s>", is mapped directly to its id wherever it occurs in the text.
type addedToken struct {
	text                string
	id                  int32
	trimLeft, trimRight bool
}

// A piece is an added token or a word for the model.
type piece struct {
	text  string
	id    int32
	added bool
}

func (t *Tokenizer) parseAdded(list gjson.Result) error {
	for _, spec := range list.Array() {
		if spec.Get("single_word").Bool() {
			return unsupported("added token option", "single_word")
		}
		token := addedToken{
			text:      strings.Clone(spec.Get("content").Str),
			id:        int32(spec.Get("id").Int()),
			trimLeft:  spec.Get("lstrip").Bool(),
			trimRight: spec.Get("rstrip").Bool(),
		}
		stage := &t.raw
		if spec.Get("normalized").Bool() {
			stage = &t.normalized
			token.text = t.normalize(token.text)
		}
		if token.text != "" {
			*stage = append(*stage, token)
		}
	}
	longestFirst := func(a, b addedToken) int { return cmp.Compare(len(b.text), len(a.text)) }
	slices.SortStableFunc(t.raw, longestFirst)
	slices.SortStableFunc(t.normalized, longestFirst)
	return nil
}

// cutAdded calls found for each added token in text, and between for the text between
// them. It stops and returns false when either returns false.
func cutAdded(text string, tokens []addedToken, found func(piece) bool, between func(string) bool) bool {
	for text != "" {
		at, token := firstAdded(text, tokens)
		if at < 0 {
			return between(text)
		}
		before := text[:at]
		text = text[at+len(token.text):]
		if token.trimLeft {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if token.trimRight {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if (before != "" && !between(before)) || !found(piece{id: token.id, added: true}) {
			return false
		}
	}
	return true
}

func firstAdded(text string, tokens []addedToken) (int, addedToken) {
	for at := range len(text) {
		for i := range tokens {
			if tokens[i].text[0] == text[at] && strings.HasPrefix(text[at:], tokens[i].text) {
				return at, tokens[i]
			}
		}
	}
	return -1, addedToken{}
}
