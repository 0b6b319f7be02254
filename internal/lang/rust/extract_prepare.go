package rust

import (
	"slices"
	"strings"
)

// expressionMacros are the standard macros that take only expressions. The grammar parses a macro's arguments
// as plain tokens, so prepare rewrites these as calls: "assert!(" becomes "assert_(".
const expressionMacros = " assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg" +
	" eprint eprintln format format_args panic print println todo unimplemented unreachable write writeln "

// macroBehind returns the name of the macro that prepare rewrote as this call.
func macroBehind(path string) (name string, rewritten bool) {
	name, rewritten = strings.CutSuffix(lastSegment(path), "_")
	return name, rewritten && listed(expressionMacros, name)
}

// prepare rewrites the standard macros as calls, and blanks keywords that are newer than the grammar.
func prepare(source string) string {
	text := []byte(source)
	var ownMacros []string
	for _, rest := range strings.Split(source, "macro_rules! ")[1:] {
		name, _, _ := strings.Cut(rest, " ")
		ownMacros = append(ownMacros, name)
	}
	for at := 0; at < len(source); {
		end := tokenEnd(source, at)
		if isWordByte(source[at]) {
			rewrite(text, source, at, end, ownMacros)
		} else if source[at] == '~' {
			text[at] = ' '
		}
		at = end
	}
	return string(text)
}

func rewrite(text []byte, source string, at, end int, ownMacros []string) {
	word := source[at:end]
	before := source[:at]
	after := source[end:]
	follows := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(after, prefix) {
				return true
			}
		}
		return false
	}
	blank := func(length int) { copy(text[at:], strings.Repeat(" ", length)) }
	switch {
	case follows("!(") && listed(expressionMacros, word) && !slices.Contains(ownMacros, word):
		text[end] = '_'
	case word == "vec" && follows("![") && !strings.HasSuffix(before, ":") && !strings.HasSuffix(before, "$"):
		blank(len("vec!"))
	case strings.HasSuffix(before, ":") && (word == "pat_param" || word == "expr_2021") && follows(" =>", ")", " )", ",", " $"):
		blank(len(word))
		copy(text[at:], word[:strings.IndexByte(word, '_')])
	case word == "raw" && strings.HasSuffix(before, "&") && follows(" const "):
		blank(len("raw const"))
	case word == "raw" && strings.HasSuffix(before, "&") && follows(" mut "),
		word == "async" && follows(" |", " move |"),
		word == "unsafe" && (follows(" extern {", ` extern "`, " static ")),
		word == "safe" && follows(" fn ", " static "):
		blank(len(word))
	}
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}

// tokenEnd returns the offset after the word, comment, literal or single byte that starts at the given offset.
func tokenEnd(source string, at int) int {
	rest := source[at:]
	past := func(from int, closer string) int {
		if i := strings.Index(rest[from:], closer); i >= 0 {
			return at + from + i + len(closer)
		}
		return len(source)
	}
	switch {
	case strings.HasPrefix(rest, "//"):
		return past(2, "\n")
	case strings.HasPrefix(rest, "/*"):
		return past(2, "*/")
	case strings.HasPrefix(rest, `'"'`):
		return at + len(`'"'`)
	case rest[0] == '\\':
		return min(at+2, len(source))
	case rest[0] == '"':
		for i := 1; i < len(rest); i++ {
			switch rest[i] {
			case '\\':
				i++
			case '"':
				return at + i + 1
			}
		}
		return len(source)
	}
	length := 0
	for length < len(rest) && isWordByte(rest[length]) {
		length++
	}
	if word := rest[:length]; word == "r" || word == "br" || word == "cr" {
		if quote := len(rest) - len(strings.TrimLeft(rest[length:], "#")); strings.HasPrefix(rest[quote:], `"`) {
			return past(quote+1, `"`+rest[length:quote])
		}
	}
	return at + max(1, length)
}
