package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A splitter hands each word of text to yield until that returns false, and
// says whether it reached the end.
type splitter func(text string, yield func(string) bool) bool

func parseSplitter(spec gjson.Result) (splitter, error) {
	if !spec.IsObject() {
		return splitNowhere, nil
	}
	switch kind := spec.Get("type").Str; kind {
	case "Sequence":
		split := splitter(splitNowhere)
		for _, part := range spec.Get("pretokenizers").Array() {
			next, err := parseSplitter(part)
			if err != nil {
				return nil, err
			}
			split = split.then(next)
		}
		return split, nil
	case "WhitespaceSplit":
		return splitAtSpaces, nil
	case "BertPreTokenizer":
		return splitter(splitAtSpaces).then(splitAtPunctuation), nil
	case "Metaspace":
		return metaspace(spec)
	default:
		return nil, unsupported("pre-tokenizer", kind)
	}
}

func (s splitter) then(next splitter) splitter {
	return func(text string, yield func(string) bool) bool {
		return s(text, func(word string) bool { return next(word, yield) })
	}
}

func splitNowhere(text string, yield func(string) bool) bool { return yield(text) }

func splitAtSpaces(text string, yield func(string) bool) bool {
	for word := range strings.FieldsSeq(text) {
		if !yield(word) {
			return false
		}
	}
	return true
}

// splitAtPunctuation makes each mark a word. All ASCII symbols count as marks.
func splitAtPunctuation(text string, yield func(string) bool) bool {
	start := 0
	for at, r := range text {
		if unicode.IsPunct(r) || (r < utf8.RuneSelf && unicode.IsSymbol(r)) {
			end := at + utf8.RuneLen(r)
			if (start < at && !yield(text[start:at])) || !yield(text[at:end]) {
				return false
			}
			start = end
		}
	}
	return start == len(text) || yield(text[start:])
}

// metaspace writes each space as a visible mark, which then starts a word.
func metaspace(spec gjson.Result) (splitter, error) {
	mark := strings.Clone(spec.Get("replacement").Str)
	scheme := spec.Get("prepend_scheme").Str
	if utf8.RuneCountInString(mark) != 1 {
		return nil, unsupported("Metaspace replacement", mark)
	}
	if scheme == "first" {
		return nil, unsupported("Metaspace prepend_scheme", scheme)
	}
	prepend := scheme != "never" && spec.Get("add_prefix_space").Type != gjson.False
	split := spec.Get("split").Type != gjson.False
	return func(text string, yield func(string) bool) bool {
		text = strings.ReplaceAll(text, " ", mark)
		if prepend && !strings.HasPrefix(text, mark) {
			text = mark + text
		}
		for split {
			next := strings.Index(text[1:], mark) + 1
			if next == 0 {
				break
			}
			if !yield(text[:next]) {
				return false
			}
			text = text[next:]
		}
		return yield(text)
	}, nil
}
