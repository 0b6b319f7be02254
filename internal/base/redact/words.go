package redact

import (
	"slices"
	"strings"
)

// NamesSecret reports whether a text has a word such as "password", "token" or "key".
func NamesSecret(text string) bool { return slices.ContainsFunc(nameParts(text), namesSecret) }

// Unusual reports whether a word has the look of a password: it is generated, or long with letters and digits.
// Too many names have it for [Text] to go by it. It is for text of which the gist is enough.
func Unusual(word string) bool {
	const minLength = 8
	return isGenerated(word) || (len(word) >= minLength && some(word, isDigit) && some(word, isLetter) && !strings.ContainsAny(word, "/.:@"))
}

// Distinct returns those of the values that can be hidden without garbling ordinary text.
func Distinct(values []string) Known { return slices.DeleteFunc(slices.Clone(values), isOrdinary) }

// Gist returns text without any word that is [Unusual].
func Gist(text string) string {
	fields := strings.FieldsFunc(text, func(r rune) bool { return r >= 0x80 || !isBare(byte(r)) || oneOf(byte(r), ",;()") })
	for i, field := range fields {
		fields[i] = strings.TrimRight(field, ".:?")
	}
	return Distinct(slices.DeleteFunc(fields, func(field string) bool { return !Unusual(field) })).Hide(text)
}
