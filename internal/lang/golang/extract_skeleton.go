package golang

import (
	"strings"

	"chainguard/internal/lang/code"
)

// skeleton empties the bodies of top-level functions, and drops the comments that are no directives.
func skeleton(source string) string {
	var kept code.Skeleton
	depth := 0
	bodyStart := -1
	inSignature := false
	for at := 0; at < len(source); at++ {
		switch c := source[at]; c {
		case '"', '\'', '`', '/':
			end := literalEnd(source, at)
			if bodyStart < 0 && strings.HasPrefix(source[at:], "//") && directiveFlags(source[at:end]) == 0 {
				kept.Drop(source, at, end)
			}
			at = end - 1
		case '\n':
			inSignature = (inSignature && depth > 0) || (depth == 0 && strings.HasPrefix(source[at:], "\nfunc "))
		case '(', '[', '{':
			// The braces of "struct{...}" in a result have no space before them.
			if c == '{' && depth == 0 && inSignature && strings.HasPrefix(source[at-1:], " {\n") && !endsInTypeKeyword(source[:at]) {
				bodyStart = at + 1
			}
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 && bodyStart >= 0 {
				kept.Drop(source, bodyStart, at)
				bodyStart = -1
			}
		}
	}
	return kept.Text(source)
}

func endsInTypeKeyword(text string) bool {
	return strings.HasSuffix(text, "struct ") || strings.HasSuffix(text, "interface ")
}

// literalEnd returns the offset after the comment, string, character or lone slash that starts at an offset.
func literalEnd(source string, at int) int {
	rest := source[at:]
	until := func(from int, closer string, extra int) int {
		if i := strings.Index(rest[from:], closer); i >= 0 {
			return at + from + i + extra
		}
		return len(source)
	}
	switch {
	case strings.HasPrefix(rest, "//"):
		return until(2, "\n", 0)
	case strings.HasPrefix(rest, "/*"):
		return until(2, "*/", 2)
	case rest[0] == '/':
		return at + 1
	case rest[0] == '`':
		return until(1, "`", 1)
	}
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0], '\n':
			return at + i + 1
		}
	}
	return len(source)
}
