package php

import (
	"slices"
	"strings"
)

// prepare rewrites the syntax of PHP 8.3 to 8.5 that the grammar rejects. Every
// byte keeps its place, and the same change inside a string does no harm.
func prepare(source string) string {
	for _, pair := range [...][2]string{
		{"public private(set)", "public"}, {"public protected(set)", "public"}, {"protected private(set)", "protected"},
		{"private(set)", "public"}, {"protected(set)", "public"}, {"public(set)", "public"},
		{"new readonly class", "new class"}, {" |> ", " ?? "}, {"\t|> ", "\t?? "}, {"(void) ", ""},
	} {
		if strings.Contains(source, pair[0]) {
			source = strings.ReplaceAll(source, pair[0], pair[1]+strings.Repeat(" ", len(pair[0])-len(pair[1])))
		}
	}
	// What follows is data.
	if at := strings.Index(source, "\n__halt_compiler();"); at >= 0 {
		source = source[:at+1]
	}
	return withoutHooks(source)
}

// withoutHooks blanks the bodies of hooked properties, which define no name.
func withoutHooks(source string) string {
	var text []byte
	for open := 0; open < len(source); open++ {
		if source[open] != '{' || !startsHooks(source, open) {
			continue
		}
		end := closingBrace(source, open)
		if end < 0 {
			break
		}
		if text == nil {
			text = []byte(source)
		}
		for i := open; i <= end; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
		if isParameter := strings.IndexAny(strings.TrimSpace(source[end+1:]), ",)") == 0; !isParameter {
			text[open] = ';'
		}
		open = end
	}
	if text == nil {
		return source
	}
	return string(text)
}

// startsHooks reports whether the brace follows the declaration of a property.
func startsHooks(source string, brace int) bool {
	const longestLine = 300
	before := strings.TrimSpace(source[max(0, brace-longestLine):brace])
	line := strings.TrimSpace(before[strings.LastIndexAny(before, "\n;{}")+1:])
	if at := strings.LastIndex(line, "(p"); at >= 0 && !strings.Contains(line[at:], ")") {
		line = line[at+1:]
	}
	modifier, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"public", "protected", "private", "final", "abstract"}, modifier) &&
		strings.Contains(line, " $") && !strings.Contains(line, "function ") && !strings.ContainsAny(line[len(line)-1:], ")$") &&
		strings.Count(line, `"`)%2 == 0 && strings.Count(line, "'")%2 == 0 && !strings.Contains(line, "//")
}

// closingBrace passes over strings and comments. It returns -1 if there is none.
func closingBrace(source string, open int) int {
	depth := 0
	for i := open; i < len(source); i++ {
		switch c := source[i]; {
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i
			}
		case c == '\'' || c == '"':
			for i++; i < len(source) && source[i] != c; i++ {
				if source[i] == '\\' {
					i++
				}
			}
		case strings.HasPrefix(source[i:], "//"), strings.HasPrefix(source[i:], "/*"):
			closer := "\n"
			if source[i+1] == '*' {
				closer = "*/"
			}
			comment, _, _ := strings.Cut(source[i:], closer)
			i += len(comment)
		}
	}
	return -1
}
