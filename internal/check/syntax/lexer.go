package syntax

import (
	"bytes"
	"fmt"
	"strings"

	"chainguard/internal/lang/code"
)

// A lexicon says how a language with C's brackets writes comments and strings.
type lexicon struct {
	nestsComments bool

	// hole starts code inside a string in double quotes. Its last character is a bracket.
	hole string

	// quotes are the characters that start and end a literal on one line.
	quotes string

	// special returns how a string or name of the language's own kind starts and ends, if there is one at the offset.
	special func(text []byte, at int) (quoting, bool)
}

// A quoting describes one literal.
type quoting struct {
	start, end, escape, hole string
	spansLines               bool
}

// A lexer pairs brackets without a grammar, so neither macros nor new syntax can mislead it.
type lexer struct {
	lexicon
	src *source
	at  int

	// text has its comments and the content of its strings blanked, as far as it has been read.
	text []byte
}

// code reads up to the bracket that closes the one at opener, or with a negative opener to the end.
func (l *lexer) code(opener int) *problem {
	for l.at < len(l.text) {
		var found *problem
		switch c := l.text[l.at]; {
		case c == '(' || c == '[' || c == '{':
			l.at++
			found = l.code(l.at - 1)
		case c == ')' || c == ']' || c == '}':
			l.at++
			return l.closes(opener, l.at-1)
		case l.has("//"):
			line, _, _ := bytes.Cut(l.text[l.at:], []byte("\n"))
			l.hide(len(line))
		case l.has("/*"):
			found = l.comment()
		case (l.at == 0 || l.text[l.at-1] == '\n') && (l.has("<<<<<<< ") || l.has(">>>>>>> ")):
			found = l.src.problemAt(l.at, conflictMessage)
		default:
			found = l.literal()
		}
		if found != nil {
			return found
		}
	}
	if opener >= 0 {
		return l.src.problemAt(opener, fmt.Sprintf("%q is never closed", l.src.text[opener:opener+1]))
	}
	return nil
}

func (l *lexer) has(prefix string) bool {
	return prefix != "" && len(l.text)-l.at >= len(prefix) && string(l.text[l.at:l.at+len(prefix)]) == prefix
}

func (l *lexer) hide(length int) {
	end := min(l.at+length, len(l.text))
	blank(l.text[l.at:end])
	l.at = end
}

func (l *lexer) closes(opener, closer int) *problem {
	if opener < 0 {
		return l.src.problemAt(closer, fmt.Sprintf("%q closes nothing", l.text[closer:closer+1]))
	}
	if strings.IndexByte("([{", l.src.text[opener]) != strings.IndexByte(")]}", l.text[closer]) {
		return l.src.problemAt(opener, fmt.Sprintf("%q is closed by %q on line %d",
			l.src.text[opener:opener+1], l.text[closer:closer+1], l.src.problemAt(closer, "").line))
	}
	return nil
}

func (l *lexer) comment() *problem {
	start := l.at
	for depth := 0; l.at < len(l.text); {
		switch {
		case l.has("/*") && (depth == 0 || l.nestsComments):
			depth++
			l.hide(2)
		case l.has("*/"):
			l.hide(2)
			if depth--; depth == 0 {
				return nil
			}
		default:
			l.hide(1)
		}
	}
	return l.src.problemAt(start, "the comment is never closed")
}

// literal reads a string, or else one character.
func (l *lexer) literal() *problem {
	start := l.at
	q, found := l.special(l.text, l.at)
	if c := l.text[l.at]; !found && strings.IndexByte(l.quotes, c) >= 0 {
		q, found = quoting{start: string(c), end: string(c), escape: `\`}, true
		if c == '"' {
			q.hole = l.hole
		}
	}
	if !found {
		l.at++
		return nil
	}
	for l.at += len(q.start); l.at < len(l.text) && (q.spansLines || l.text[l.at] != '\n'); {
		switch {
		case l.has("$${") && l.hole == "${":
			l.hide(len("$${")) // HCL's escape
		case l.has(q.hole):
			l.at += len(q.hole)
			if found := l.code(l.at - 1); found != nil {
				return found
			}
		case l.has(q.end) && (q.end != `"""` || !l.has(`""""`)):
			l.at += len(q.end)
			return nil
		case l.has(q.escape):
			l.hide(len(q.escape) + 1)
		default:
			l.hide(1)
		}
	}
	return l.src.problemAt(start, "the quote is never closed")
}

// cLiteral finds a raw string, and a separator in a number, which is a literal that ends at once.
func cLiteral(text []byte, at int) (quoting, bool) {
	switch {
	case at == 0:
	case text[at] == '"' && text[at-1] == 'R':
		tag, _, opened := bytes.Cut(text[at+1:min(at+18, len(text))], []byte("("))
		if word := string(wordBefore(text, at)); opened && isOneOf(" R LR uR UR u8R ", word) {
			return quoting{start: `"` + string(tag) + "(", end: ")" + string(tag) + `"`, spansLines: true}, true
		}
	case text[at] == '\'':
		word := wordBefore(text, at)
		if len(word) > 0 && !isOneOf(" L u U u8 case return ", string(word)) {
			return quoting{end: "'"}, true
		}
	}
	return quoting{}, false
}

func wordBefore(text []byte, end int) []byte {
	start := end
	for start > 0 && code.IsWordByte(text[start-1]) {
		start--
	}
	return text[start:end]
}

func javaLiteral(text []byte, at int) (quoting, bool) {
	return quoting{start: `"""`, end: `"""`, escape: `\`, spansLines: true}, bytes.HasPrefix(text[at:], []byte(`"""`))
}

// kotlinLiteral finds a raw string, and one with "$$" before it, in which a hole needs as many dollar signs.
func kotlinLiteral(text []byte, at int) (quoting, bool) {
	if text[at] != '"' {
		return quoting{}, false
	}
	hole := strings.Repeat("$", max(at-len(bytes.TrimRight(text[:at], "$")), 1)) + "{"
	if bytes.HasPrefix(text[at:], []byte(`"""`)) {
		return quoting{start: `"""`, end: `"""`, hole: hole, spansLines: true}, true
	}
	return quoting{start: `"`, end: `"`, escape: `\`, hole: hole}, true
}

// swiftLiteral finds strings of several lines, raw strings and regular expressions.
func swiftLiteral(text []byte, at int) (quoting, bool) {
	if c := text[at]; c != '"' && c != '/' && (c != '#' || (at > 0 && text[at-1] == '#')) {
		return quoting{}, false
	}
	rest := bytes.TrimLeft(text[at:], "#")
	hashes := string(text[at : len(text)-len(rest)])
	q := quoting{escape: `\` + hashes}
	switch {
	case bytes.HasPrefix(rest, []byte("\"\"\"\n")), hashes == "" && bytes.HasPrefix(rest, []byte(`"""`)):
		q.start, q.hole, q.spansLines = `"""`, q.escape+"(", true
	case bytes.HasPrefix(rest, []byte(`"`)):
		q.start, q.hole = `"`, q.escape+"("
	case bytes.HasPrefix(rest, []byte("/")) && (hashes != "" || startsRegex(text, at)):
		q.start, q.escape, q.spansLines = "/", `\`, hashes != ""
	default:
		return q, false
	}
	q.start, q.end = hashes+q.start, q.start+hashes
	return q, true
}

// startsRegex tells /a+/ from a division, and from an operator that is used as a value or as a prefix.
func startsRegex(text []byte, at int) bool {
	line, _, _ := bytes.Cut(text[at+1:], []byte("\n"))
	return at > 0 && strings.IndexByte(" \t\n([", text[at-1]) >= 0 && len(line) > 1 && strings.IndexByte(" =),", line[0]) < 0 &&
		matches(`^(\\.|[^\\/])*(\\.|[^\\/ ])/`, line) && !bytes.HasSuffix(text[:at], []byte("func "))
}
