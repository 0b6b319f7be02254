// Package nesting keeps deeply nested text from recursive parsers, whose stack it would overflow.
package nesting

import "github.com/tidwall/gjson"

// Deepest is how far outside text may nest.
const Deepest = 1000

// ValidJSON reports whether text is JSON that nests no further than Deepest.
func ValidJSON(text string) bool { return !TooDeepJSON(text) && gjson.Valid(text) }

// TooDeepJSON reports whether the lists and objects of text nest further than Deepest.
func TooDeepJSON[T string | []byte](text T) bool {
	depth, inString := 0, false
	for i := 0; i < len(text) && depth <= Deepest; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > Deepest
}
