// Package nesting detects text that is nested so deeply that it would overflow the stack of a recursive parser.
package nesting

import (
	"strings"

	"github.com/tidwall/gjson"
)

// MaxDepth is the maximum nesting depth of untrusted text.
const MaxDepth = 1000

// ValidJSON reports whether text is JSON that nests no further than MaxDepth.
func ValidJSON(text string) bool {
	fewBrackets := strings.Count(text, "{")+strings.Count(text, "[") <= MaxDepth // much quicker than following the depth
	return (fewBrackets || !TooDeepJSON(text)) && gjson.Valid(text)
}

// TooDeepJSON reports whether the lists and objects of text nest further than MaxDepth.
func TooDeepJSON[T string | []byte](text T) bool {
	depth := 0
	inString := false
	for i := 0; i < len(text) && depth <= MaxDepth; i++ {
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
	return depth > MaxDepth
}
