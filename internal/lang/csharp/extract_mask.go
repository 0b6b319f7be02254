package csharp

import "strings"

// mask returns source with comments replaced by spaces and literals by quotation marks, so
// that a search finds only code. Offsets are preserved.
func mask(source string) []byte {
	masked := []byte(source)
	for at := 0; at < len(source); {
		end, filler := at+1, byte(0)
		switch rest := source[at:]; {
		case rest[0] == '#':
			end = after(source, at, "\n")
		case strings.HasPrefix(rest, "//"):
			end = after(source, at, "\n")
			filler = ' '
		case strings.HasPrefix(rest, "/*"):
			end = after(source, at+2, "*/")
			filler = ' '
		case rest[0] == '"' || rest[0] == '\'':
			end = literalEnd(source, at, 0)
			filler = '"'
		}
		if filler != 0 {
			fill(masked[at:end], filler)
		}
		at = end
	}
	return masked
}

// fill overwrites text with filler, except for line ends.
func fill(text []byte, filler byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = filler
		}
	}
}

// after returns the offset just past the next occurrence of mark, or the length of the text.
func after(text string, from int, mark string) int {
	if at := strings.Index(text[from:], mark); at >= 0 {
		return from + at + len(mark)
	}
	return len(text)
}

// maxNesting limits the depth of literals inside interpolations.
const maxNesting = 16

// literalEnd returns the offset just past the literal whose opening quotation mark is at start.
func literalEnd(source string, start, nesting int) int {
	prefix := source[len(strings.TrimRight(source[:start], "$@")):start]
	verbatim := strings.Contains(prefix, "@")
	interpolated := strings.Contains(prefix, "$")
	if fence := len(source[start:]) - len(strings.TrimLeft(source[start:], `"`)); fence >= 3 && !verbatim {
		return after(source, start+fence, source[start:start+fence])
	}
	for at := start + 1; at < len(source); at++ {
		c := source[at]
		doubled := at+1 < len(source) && source[at+1] == source[at]
		switch {
		case c == '\\' && !verbatim, c == '"' && verbatim && doubled, c == '{' && interpolated && doubled:
			at++
		case c == source[start], c == '\n' && !verbatim:
			return at + 1
		case c == '{' && interpolated && nesting < maxNesting:
			at = holeEnd(source, at, nesting+1) - 1
		}
	}
	return len(source)
}

func holeEnd(source string, start, nesting int) int {
	depth := 0
	for at := start; at < len(source); at++ {
		switch source[at] {
		case '{', '(', '[':
			depth++
		case '}', ')', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		case ':':
			if depth == 1 {
				return after(source, at, "}") // the rest is a format string
			}
		case '"', '\'':
			at = literalEnd(source, at, nesting) - 1
		}
	}
	return len(source)
}

// isBalanced reports whether the brackets in masked code are balanced.
func isBalanced(masked []byte) bool {
	depth := 0
	for _, c := range masked {
		switch c {
		case '{', '(':
			depth++
		case '}', ')':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return depth == 0
}
