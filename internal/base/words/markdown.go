package words

import (
	"strings"
	"unicode"
)

// Markdown keeps a line from becoming markup, a link or a mention.
func Markdown(text string) string {
	line := []rune(text)
	var escaped strings.Builder
	for i, r := range line {
		switch {
		case r == '<':
			escaped.WriteString("&lt;")
		case r == '&':
			escaped.WriteString("&amp;")
		case r == '@':
			escaped.WriteString("@&#8203;")
		case r == '_' && i > 0 && i+1 < len(line) && isAlphanumeric(line[i-1]) && isAlphanumeric(line[i+1]):
			escaped.WriteRune(r) // inside a word it is no markup
		case strings.ContainsRune("\\`*_[]|~$", r), i == 0 && strings.ContainsRune("#>-+", r):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
