package yamlfile

import (
	"strings"
	"unicode"
)

// Unquote removes what YAML keeps as part of a value but the user does not see as
// such: the curly quotes of a word processor, and invisible characters at either end.
func Unquote(value string) string {
	value = strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	const quotes = "“”„‘’‚«»「」"
	runes := []rune(value)
	if len(runes) < 2 || !strings.ContainsRune(quotes, runes[0]) || !strings.ContainsRune(quotes+`"'`, runes[len(runes)-1]) {
		return value
	}
	return strings.TrimSpace(string(runes[1 : len(runes)-1]))
}

// SplitList splits a list that was typed as one value, at its commas and semicolons. Those of a glob's {a,b} do not count.
func SplitList(value string) (items []string) {
	depth := 0
	isSeparator := func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return depth <= 0 && strings.ContainsRune(",;，、；", r)
	}
	var item strings.Builder
	for _, r := range value + "\x00" {
		if r != 0 && !isSeparator(r) {
			item.WriteRune(r)
			continue
		}
		if text := strings.TrimSpace(item.String()); text != "" {
			items = append(items, text)
		}
		item.Reset()
	}
	return items
}
