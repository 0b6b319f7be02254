package claim

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a lower-case word, a mark, or a piece of code or quoted text.
type token struct {
	word string

	// code is the text between backticks, and inside the tokens between brackets.
	code   string
	inside sentence
}

// These are the words of tokens that have none of their own.
const (
	codeWord  = "<code>"
	quoteWord = "<quote>"
	asideWord = "<aside>"
	tick      = "✓"
	cross     = "✗"
)

// A vocabulary is a list of words, with a space before and after each.
type vocabulary string

func (v vocabulary) has(word string) bool {
	for rest := string(v); word != ""; {
		at := strings.Index(rest, word)
		if at < 0 {
			break
		}
		if at > 0 && rest[at-1] == ' ' && strings.HasPrefix(rest[at+len(word):], " ") {
			return true
		}
		rest = rest[at+1:]
	}
	return false
}

// A sentence is also a list item, a heading or a table row.
type sentence struct {
	text   string
	tokens []token
}

// word returns "" outside the sentence.
func (s sentence) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].word
}

// within reports whether any word from start up to end is in a vocabulary.
func (s sentence) within(start, end int, v vocabulary) bool {
	for i := max(start, 0); i < min(end, len(s.tokens)); i++ {
		if v.has(s.word(i)) {
			return true
		}
	}
	return false
}

func (s sentence) mentions(v vocabulary) bool { return s.within(0, len(s.tokens), v) }

func (s sentence) isQuestion() bool { return s.word(len(s.tokens)-1) == "?" }

// A line is one line of prose, without its list marker.
type line struct {
	sentences []sentence

	heading, item bool
}

// paragraphsOf drops code blocks, block quotes and unticked boxes.
func paragraphsOf(text string) [][]line {
	paragraphs := [][]line{nil}
	fence := ""
	for raw := range strings.Lines(text) {
		trimmed := strings.TrimSpace(raw)
		last := len(paragraphs) - 1
		body, item := cutMarker(trimmed)
		indentedCode := !item && len(paragraphs[last]) == 0 && (strings.HasPrefix(raw, "    ") || strings.HasPrefix(raw, "\t"))
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) {
				fence = ""
			}
		case strings.HasPrefix(body, "~~~") || (strings.HasPrefix(body, "```") && strings.Count(body, "```") == 1):
			fence = body[:len(body)-len(strings.TrimLeft(body, "`~"))]
		case strings.Trim(trimmed, "-*_") == "":
			paragraphs = append(paragraphs, nil)
		case indentedCode || strings.HasPrefix(body, ">") || strings.HasPrefix(body, "[ ]"):
		default:
			heading := strings.HasPrefix(body, "#")
			body = strings.TrimPrefix(strings.TrimLeft(body, "# "), "[x]")
			if sentences := sentencesOf(body); len(sentences) > 0 {
				paragraphs[last] = append(paragraphs[last], line{sentences: sentences, heading: heading, item: item})
			}
		}
	}
	return slices.DeleteFunc(paragraphs, func(p []line) bool { return len(p) == 0 })
}

// cutMarker removes a list item's marker. A table row counts as an item.
func cutMarker(text string) (body string, item bool) {
	marker, rest, _ := strings.Cut(text, " ")
	numbered := len(marker) > 1 && len(marker) <= 3 && strings.ContainsAny(marker[len(marker)-1:], ".)") &&
		(len(marker) == 2 || unicode.IsDigit(rune(marker[0])))
	if numbered || vocabulary(" - * + • ").has(marker) {
		return strings.TrimSpace(rest), true
	}
	return text, strings.HasPrefix(text, "|")
}

// statements returns the sentences that may report something. A list under "Next steps" does not.
func statements(paragraphs [][]line) []sentence {
	var all []sentence
	planned := false
	for _, l := range slices.Concat(paragraphs...) {
		if !l.item {
			last := l.sentences[len(l.sentences)-1]
			isTitle := l.heading || strings.HasSuffix(last.text, ":") || len(last.tokens) <= 3
			planned = isTitle && last.introducesPlan()
		} else if planned {
			continue
		}
		for _, s := range l.sentences {
			if !s.isQuestion() {
				all = append(all, s)
			}
		}
	}
	return all
}

func sentencesOf(text string) []sentence {
	var sentences []sentence
	var tokens []token
	start := 0
	for at := 0; at < len(text); {
		t, size := nextToken(text[at:], true)
		at += size
		if t.word == "?" && at > size && text[at-size-1] == ' ' && strings.HasPrefix(text[at:], " ") {
			t.word = "" // an operator
		}
		if t.word != "" {
			tokens = append(tokens, t)
		}
		rest := strings.TrimLeft(text[at:min(at+4, len(text))], "*_")
		ends := vocabulary(" . ! ? ").has(t.word) && (rest == "" || rest[0] == ' ' || size > 1)
		if (ends || at == len(text)) && len(tokens) > 0 {
			sentences = append(sentences, sentence{strings.Trim(strings.ReplaceAll(text[start:at], "**", ""), " |"), tokens})
			tokens = nil
			start = at
		}
	}
	return sentences
}

// maxEnclosed is how far a closing quote or bracket is looked for.
const maxEnclosed = 400

// nextToken reads one token. Its word is "" for spaces and decoration.
func nextToken(text string, asides bool) (t token, size int) {
	r, size := utf8.DecodeRuneInString(text)
	if isWordRune(r) {
		size = wordLength(text)
		return token{word: strings.ReplaceAll(strings.ToLower(text[:size]), "’", "'")}, size
	}
	closer := closerOf(r)
	inner, _, closed := strings.Cut(text[size:min(len(text), maxEnclosed)], closer)
	if closer == "" || !closed || (r == '(' && !asides) {
		return token{word: markOf(r)}, size
	}
	size += len(inner) + len(closer)
	switch r {
	case '`':
		// The agent reports a count in backticks as its own: `12 passed in 0.3s`.
		if count, _, _ := strings.Cut(inner, " "); asides && isNumber(count) && count != inner {
			return token{word: asideWord, inside: sentence{tokens: tokensOf(inner)}}, size
		}
		return token{word: codeWord, code: inner}, size
	case '(':
		return token{word: asideWord, inside: sentence{tokens: tokensOf(inner)}}, size
	}
	return token{word: quoteWord}, size
}

func tokensOf(text string) []token {
	var tokens []token
	for text != "" {
		t, size := nextToken(text, false)
		if text = text[size:]; t.word != "" {
			tokens = append(tokens, t)
		}
	}
	return tokens
}

func closerOf(r rune) string {
	switch r {
	case '`', '"', '\'':
		return string(r)
	case '“':
		return "”"
	case '‘':
		return "’"
	case '«':
		return "»"
	case '(':
		return ")"
	}
	return ""
}

func markOf(r rune) string {
	switch {
	case strings.ContainsRune("✓✔✅☑🟢", r):
		return tick
	case strings.ContainsRune("✗✘❌🔴", r):
		return cross
	case strings.ContainsRune(":|→=", r):
		return ":"
	case strings.ContainsRune("—–-", r):
		return "-"
	case strings.ContainsRune(",/+&·", r):
		return ","
	case r == '？':
		return "?"
	case r == '。':
		return "."
	case strings.ContainsRune(".;!?", r):
		return string(r)
	}
	return ""
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordLength keeps "don't", "pre-existing", "test:unit", "1,290" and "31/31" in one piece.
func wordLength(text string) int {
	var previous rune
	for i, r := range text {
		if !isWordRune(r) {
			_, size := utf8.DecodeRuneInString(text[i:])
			next, _ := utf8.DecodeRuneInString(text[i+size:])
			joinsWords := (strings.ContainsRune("'’-_.", r) && isWordRune(next)) || (r == ':' && unicode.IsLetter(next))
			joinsDigits := strings.ContainsRune(",/", r) && unicode.IsDigit(previous) && unicode.IsDigit(next)
			if !joinsWords && !joinsDigits {
				return i
			}
		}
		previous = r
	}
	return len(text)
}

// number reads "12", "1,290", "three" or the first half of "31/31".
func number(word string) (n int, ok bool) {
	if word == "" {
		return 0, false
	} else if !unicode.IsDigit(rune(word[0])) {
		n = slices.Index([]string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}, word)
		return max(n, 0), n >= 0
	}
	word, _, _ = strings.Cut(word, "/")
	n, err := strconv.Atoi(strings.ReplaceAll(word, ",", ""))
	return n, err == nil
}

func isNumber(word string) bool {
	_, ok := number(word)
	return ok
}

// ratio reports whether a word is like "30/31", and whether both numbers are the same.
func ratio(word string) (isRatio, complete bool) {
	part, total, isRatio := strings.Cut(word, "/")
	return isRatio, isRatio && part == total && part != "0"
}
