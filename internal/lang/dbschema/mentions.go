package dbschema

import (
	"strings"
	"unicode"
)

// Mentions is the set of names in a text. It ignores case and underscores, because ORMs spell one name in several ways.
type Mentions map[string]bool

func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// MentionsIn collects the names in text.
func MentionsIn(text string) Mentions {
	mentions := Mentions{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		mentions[plain(word)] = true
	}
	return mentions
}

// Has reports whether every word of name occurs.
func (m Mentions) Has(name string) bool {
	parts := MentionsIn(name)
	for part := range parts {
		if !m[part] {
			return false
		}
	}
	return len(parts) > 0
}

// HasTable reports whether a table is mentioned, by its own name or its model's: Category
// for categories, and Order for shop_order if shop occurs too.
func (m Mentions) HasTable(name string) bool {
	app, model, prefixed := strings.Cut(name, "_")
	if m.Has(name) || (prefixed && m[plain(app)] && m[plain(model)]) {
		return true
	}
	stem, plural := strings.CutSuffix(plain(name), "s")
	return plural && (m[stem] || m[strings.TrimSuffix(stem, "e")] || m[strings.TrimSuffix(stem, "ie")+"y"])
}
