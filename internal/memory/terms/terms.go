// Package terms splits code and questions into search terms.
package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTokenBytes excludes hashes and encoded data from the index.
const maxTokenBytes = 64

// Tokens yields the identifiers and words of a text, as written.
func Tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, ideographs := -1, false
		emit := func(end int) bool {
			return start < 0 || (end-start > maxTokenBytes && !ideographs) || yield(text[start:end])
		}
		for i, r := range text {
			inside := ('a' <= r|0x20 && r|0x20 <= 'z') || r == '_' || ('0' <= r && r <= '9')
			wide := false
			if r >= utf8.RuneSelf {
				inside = unicode.IsLetter(r) || unicode.IsMark(r)
				wide = isUnspaced(r)
			}
			if start >= 0 && (!inside || wide != ideographs) {
				if !emit(i) {
					return
				}
				start = -1
			}
			if inside && start < 0 {
				start, ideographs = i, wide
			}
		}
		emit(len(text))
	}
}

// isUnspaced reports whether r belongs to a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// IsUnspaced reports whether a word belongs to a script without spaces, which [Split] cuts into overlapping pairs.
func IsUnspaced(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return isUnspaced(first)
}

// Split cuts a token into lower-case words: parseHTTPHeader2 into parse, http
// and header2. A script without spaces is cut into overlapping pairs.
func Split(token string) []string {
	runes := []rune(token)
	var parts []string
	if len(runes) > 2 && isUnspaced(runes[0]) {
		for i := range runes[1:] {
			parts = append(parts, string(runes[i:i+2]))
		}
		return parts
	}
	start := 0
	for i := 0; i <= len(runes); i++ {
		gap := i == len(runes) || runes[i] == '_'
		if !gap && !startsWord(runes, i) {
			continue
		}
		if i > start {
			parts = append(parts, strings.ToLower(string(runes[start:i])))
		}
		if start = i; gap {
			start++
		}
	}
	return parts
}

func startsWord(runes []rune, i int) bool {
	if i == 0 || !unicode.IsUpper(runes[i]) {
		return false
	}
	if !unicode.IsUpper(runes[i-1]) {
		return true
	}
	plural := i+2 == len(runes) && runes[i+1] == 's' // URLs
	return i+1 < len(runes) && unicode.IsLower(runes[i+1]) && !plural
}

// Words returns the words of all tokens of a text.
func Words(text string) []string {
	var all []string
	for token := range Tokens(text) {
		all = append(all, Split(token)...)
	}
	return all
}

// Of returns the terms of one token: the stem of each word, and of each pair of adjacent
// words joined. That way "websocket" and "web socket" both find WebSocket.
func Of(token string) []string {
	var found []string
	parts := Split(token)
	for i, part := range parts {
		if IsKeyword(part) {
			found = append(found, Stem(part))
		}
		if i > 0 && token[0] < utf8.RuneSelf {
			found = append(found, Joined(parts[i-1]+part))
		}
	}
	return found
}

// Joined returns the term for two adjacent words, given concatenated. Its "+" prefix keeps the
// many pairs that start with a common word from being related to that word.
func Joined(pair string) string { return "+" + Stem(pair) }

// IsKeyword reports whether a lower-case word is worth matching.
func IsKeyword(word string) bool {
	return (len(word) > 1 && strings.Trim(word, "0123456789") != "" && !stopWords()[word]) || isStatusCode(word)
}

func isStatusCode(word string) bool {
	return len(word) == 3 && '1' <= word[0] && word[0] <= '5' && strings.Trim(word, "0123456789") == ""
}

// Stem removes English suffixes. The result need not be a word, as long as it is the same
// for "parse", "parser", "parsed" and "parsing".
func Stem(word string) string {
	switch {
	case len(word) <= 3:
		return word
	case len(word) > 4 && (strings.HasSuffix(word, "ies") || strings.HasSuffix(word, "ied")):
		word = word[:len(word)-3] + "y"
	case strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us"):
		word = word[:len(word)-1]
	}
	for _, ending := range [...]string{"ing", "ed", "ion", "er", "or", "ment"} {
		rest, ok := strings.CutSuffix(word, ending)
		minLength := 4
		if ending == "ing" || ending == "ed" {
			minLength = 3
		}
		if ok && len(rest) >= minLength && strings.ContainsAny(rest, "aeiouy") {
			word = rest
			if last := len(word) - 1; last >= 3 && word[last] == word[last-1] && strings.IndexByte("bgmnpt", word[last]) >= 0 {
				word = word[:last]
			}
			// "rendered" must get the same stem as "render".
			if ending == "er" || ending == "or" || (!strings.HasSuffix(word, "er") && !strings.HasSuffix(word, "or")) {
				break
			}
		}
	}
	if len(word) > 3 {
		word = strings.TrimSuffix(word, "e")
	}
	return word
}

// RelatedPrefix is the number of leading bytes that two terms must share to be [Related].
const RelatedPrefix = 5

// Related reports whether two stems look like forms of one word, such as
// "config" and "configurat", or "regist" and "registrat".
func Related(a, b string) bool {
	shared := 0
	for shared < len(a) && shared < len(b) && a[shared] == b[shared] {
		shared++
	}
	shorter := min(len(a), len(b))
	longer := max(len(a), len(b))
	return shared >= RelatedPrefix && (shared == shorter || (shared > RelatedPrefix && shorter-shared <= 2)) && longer-shared <= 4
}
