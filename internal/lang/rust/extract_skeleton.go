package rust

import (
	"strings"

	"chainguard/internal/lang/code"
)

// skeleton drops comments, and empties the bodies of functions. It keeps a body with an impl, which applies
// outside it too, and whatever is given to a macro.
func skeleton(source string) string {
	var kept code.Skeleton
	inSignature := false
	for at := 0; at < len(source); {
		end := tokenEnd(source, at)
		switch token := source[at:end]; {
		case strings.HasPrefix(token, "//"):
			kept.Drop(source, at, end)
		case token == "fn":
			inSignature = strings.HasPrefix(source[end:], " ") && !strings.HasPrefix(source[end:], " (")
		case token == ";":
			inSignature = false
		case token == "{" && inSignature:
			inSignature = false
			closer, hasImpl := groupEnd(source, at)
			if !hasImpl && closer < len(source) {
				kept.Drop(source, end, closer)
			}
			end = closer
		case token == "[" || token == "(":
			end, _ = groupEnd(source, at)
		case token == "!" && at > 0 && isWordByte(source[at-1]):
			if opener := strings.IndexAny(source[at:], "([{"); opener >= 0 {
				end, _ = groupEnd(source, at+opener)
			}
		}
		at = end
	}
	return kept.Text(source)
}

// groupEnd returns the offset of the bracket that closes the one at an offset, or else the length of source.
func groupEnd(source string, at int) (closer int, hasImpl bool) {
	for depth := 0; at < len(source); {
		end := tokenEnd(source, at)
		switch source[at] {
		case '\'':
			if at+2 < len(source) && source[at+2] == '\'' && source[at+1] != '\\' {
				end = at + len("'{'")
			}
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				return at, hasImpl
			}
		case 'i':
			hasImpl = hasImpl || source[at:end] == "impl"
		}
		at = end
	}
	return len(source), hasImpl
}
