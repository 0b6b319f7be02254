package jsregexp

import (
	"strings"
	"unicode"
)

// avoidCaseFolding turns off case folding for large character classes that it cannot affect. The library folds a class one
// character at a time, so compiling a single "." or \S would take longer than starting ten hooks.
func avoidCaseFolding(source string) string {
	var out strings.Builder
	for rest := source; rest != ""; {
		token := rest[:tokenLength(rest)]
		if rest = rest[len(token):]; isWideAndCaseless(token) {
			token = "(?-i:" + token + ")"
		}
		out.WriteString(token)
	}
	return out.String()
}

// tokenLength returns the length of the escape, character class or byte at the start of text.
func tokenLength(text string) int {
	switch text[0] {
	case '\\':
		return min(2, len(text))
	case '[':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case ']':
				return i + 1
			}
		}
	}
	return 1
}

func isWideAndCaseless(token string) bool {
	if token == "." || token == `\S` || token == `\W` || token == `\D` {
		return true
	}
	if token[0] != '[' || (!strings.Contains(token, `\S`) && !strings.Contains(token, `\W`) && !strings.Contains(token, `\D`)) {
		return false
	}
	others := strings.NewReplacer(`\\`, "", `\S`, "", `\W`, "", `\D`, "", `\s`, "", `\w`, "", `\d`, "",
		`\n`, "", `\r`, "", `\t`, "", `\-`, "").Replace(token)
	// A range or a numeric escape may include letters too.
	return !strings.ContainsFunc(others, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r > unicode.MaxASCII
	})
}
