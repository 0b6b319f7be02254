package jsregexp

import (
	"strings"
	"unicode"
)

// sparingCase takes the sets to which case makes no difference out of case
// folding. The library folds a set one character at a time, so a single "." or
// \S would cost more than ten hook starts.
func sparingCase(source string) string {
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

// tokenLength measures the escape, class or byte with which text starts.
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
	others := strings.NewReplacer(`\\`, "", `\S`, "", `\W`, "", `\D`, "", `\s`, "", `\w`, "", `\d`, "", `\n`, "", `\r`, "", `\t`, "", `\-`, "").Replace(token)
	// A range or a code may stand for letters too.
	return !strings.ContainsFunc(others, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r > unicode.MaxASCII
	})
}
