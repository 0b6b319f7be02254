// Package redact removes secrets from text before it is stored, logged or
// shown. It runs inside hooks, so it scans by hand and prepares nothing at start-up.
package redact

import "strings"

const mark = "[redacted]"

// Text replaces the secrets in s with "[redacted]". Line breaks and the quotes
// around a secret stay, so that source code still parses. Clean text is
// returned as it is, after one pass and no allocation.
func Text(s string) string {
	// Hiding one value can change how its neighbour reads, so changed text is read again.
	const maxPasses = 8
	for range maxPasses {
		sc := scanner{text: s}
		if s = sc.run(); sc.copied == 0 {
			break
		}
		s = sc.known().hideLiterals(s)
	}
	return s
}

// A scanner walks the words of a text. Each rule takes the position of a word
// and hides what it recognises there or just after.
type scanner struct {
	text    string
	out     []byte
	copied  int      // text[:copied] is already in out
	program string   // a program on this line whose short flags carry passwords
	found   []string // what was hidden
}

func (sc *scanner) run() string {
	s := sc.text
	for i := 0; i < len(s); {
		c := s[i]
		if isWord(c) {
			end := i + 1
			for end < len(s) && isWord(s[end]) {
				end++
			}
			sc.word(i, end)
			i = max(end, sc.copied)
			continue
		}
		switch c {
		case '\\':
			if next := at(s, i+1); next == 'n' || next == 't' || next == 'r' || next == '\n' {
				i++
			}
		case '%':
			if next := at(s, i+1); (next == '2' || next == '3') && isAlnum(at(s, i+2)) {
				i += 2 // escaped punctuation, as in key%3Dvalue
			}
		case '\n', '|', ';':
			sc.program = ""
		case ':':
			sc.userinfo(i)
			if strings.HasPrefix(s[i:], "://") && (endsIn(s[:i], "http") || endsIn(s[:i], "https")) {
				sc.urlPath(max(i+len("://"), sc.copied))
			}
		}
		i = max(i+1, sc.copied)
	}
	if sc.copied == 0 {
		return s
	}
	return string(append(sc.out, s[sc.copied:]...))
}

func (sc *scanner) word(start, end int) {
	word := sc.text[start:end]
	if word[0] == '-' && (sc.privateKey(start) || sc.shortFlag(start, end)) {
		return
	}
	if len(word) < 2 || sc.vendorToken(start, end) {
		return
	}
	kind := classify(word)
	if len(word) == len("key") && at(sc.text, start-1) == ' ' && endsIn(word, "key") {
		kind = afterQualifier(sc.text[:start-1])
	}
	if kind != plainName {
		sc.named(start, end, kind)
		return
	}
	if at(sc.text, end) == ' ' {
		sc.leadIn(word, end)
	}
}

// hide replaces text[start:end] and reports whether it did.
func (sc *scanner) hide(start, end int) bool {
	if start < sc.copied || start >= end || sc.text[start:end] == mark {
		return false
	}
	if end-start >= maxValue/2 {
		end = fullSpan(sc.text, end, isToken)
	}
	sc.found = append(sc.found, sc.text[start:end])
	if sc.out == nil {
		sc.out = make([]byte, 0, len(sc.text)+len(mark))
	}
	sc.out = append(append(sc.out, sc.text[sc.copied:start]...), mark...)
	sc.copied = end
	return true
}

// maxValue bounds a look ahead, which keeps the scan linear. A longer secret
// is judged by its start and hidden whole.
const maxValue = 256

// span returns the end of the run of accepted bytes that starts at i.
func span(s string, i int, accept func(byte) bool) int {
	return fullSpan(s[:min(len(s), i+maxValue)], i, accept)
}

func fullSpan(s string, i int, accept func(byte) bool) int {
	for i < len(s) && accept(s[i]) {
		i++
	}
	return i
}

func all(s string, accept func(byte) bool) bool { return fullSpan(s, 0, accept) == len(s) }

func some(s string, accept func(byte) bool) bool {
	for i := range len(s) {
		if accept(s[i]) {
			return true
		}
	}
	return false
}

// at returns s[i], or zero outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// wordBytes has a bit for each letter, digit, '_' and '-'.
var wordBytes = [4]uint64{0x03ff200000000000, 0x07fffffe87fffffe}

func isWord(c byte) bool   { return wordBytes[c>>6]>>(c&63)&1 != 0 }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isHex(c byte) bool    { return isDigit(c) || ('a' <= c && c <= 'f') }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isIdent(c byte) bool  { return isAlnum(c) || c == '_' }
func isDotted(c byte) bool { return isWord(c) || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isToken(c byte) bool  { return isDotted(c) || oneOf(c, "+/=~%") }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isBreak(c byte) bool  { return c == '\n' || c == '\r' || c == 0 }

// isBare accepts what an unquoted value can hold.
func isBare(c byte) bool { return c > ' ' && !isQuote(c) && c != '\\' }
