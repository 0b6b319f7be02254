package php

import (
	"slices"
	"strings"
)

// prepare rewrites the syntax of PHP 8.1 to 8.5 that the grammar rejects. The same
// change inside a string or a comment does no harm.
func prepare(source string) string {
	for _, pair := range [...][2]string{
		{"public private(set)", "public"}, {"public protected(set)", "public"}, {"protected private(set)", "protected"},
		{"private(set)", "public"}, {"protected(set)", "public"}, {"public(set)", "public"},
		{"new readonly class", "new class"}, {" |> ", " ?? "}, {"\t|> ", "\t?? "}, {"(void) ", ""},
		{"= clone(", "= isset("}, {"return clone(", "return isset("}, {"=> clone(", "=> isset("},
	} {
		if strings.Contains(source, pair[0]) {
			source = strings.ReplaceAll(source, pair[0], pair[1]+strings.Repeat(" ", len(pair[0])-len(pair[1])))
		}
	}
	// What follows is data.
	if at := strings.Index(source, "\n__halt_compiler();"); at >= 0 {
		source = source[:at+1]
	}
	return withoutHooks(withPlainCases(withBracketedNew(source)))
}

// withBracketedNew turns "new A()->b()" into "(new A())->b()".
func withBracketedNew(source string) string {
	const longestArguments = 4096
	for from := 0; ; {
		at := strings.Index(source[from:], "new ")
		if at < 0 {
			return source
		}
		at += from
		from = at + len("new ")
		rest := strings.TrimLeftFunc(source[from:], func(r rune) bool { return isWordRune(r) || r == '\\' || r == '$' })
		open := len(source) - len(rest)
		if open == from || !strings.HasPrefix(rest, "(") || at == 0 || !strings.ContainsRune(" \t\n([,=!", rune(source[at-1])) {
			continue
		}
		end := closing(source[:min(len(source), open+longestArguments)], open, ')') + 1
		if end > 0 && hasAnyPrefix(strings.TrimLeft(source[end:], " \t\r\n"), "-> ?-> :: [") {
			source, from = source[:at]+"("+source[at:end]+")"+source[end:], from+1
		}
	}
}

// withPlainCases drops the values of an enum's cases, which the grammar takes
// only if they are literals. In a switch, "case name =" cannot occur.
func withPlainCases(source string) string {
	if !strings.Contains(source, "enum ") {
		return source
	}
	var text strings.Builder
	for line := range strings.Lines(source) {
		head, value, _ := strings.Cut(line, "=")
		name, isCase := strings.CutPrefix(strings.TrimSpace(head), "case ")
		statement, _, _ := strings.Cut(value, "; //")
		ends := statement != value || strings.HasSuffix(strings.TrimSpace(value), ";")
		if isCase && ends && !strings.HasPrefix(value, "=") && strings.TrimFunc(name, isWordRune) == "" {
			line = head + ";\n"
		}
		text.WriteString(line)
	}
	return text.String()
}

func hasAnyPrefix(text, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// withoutHooks blanks the bodies of hooked properties, which define no name.
func withoutHooks(source string) string {
	var text []byte
	for open := 0; open < len(source); open++ {
		if source[open] != '{' || !startsHooks(source, open) {
			continue
		}
		end := closing(source, open, '}')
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

// closing finds the partner of the bracket at open. It passes over strings and
// comments, and returns -1 if there is none.
func closing(source string, open int, partner byte) int {
	depth := 0
	for i := open; i < len(source); i++ {
		switch c := source[i]; {
		case c == source[open]:
			depth++
		case c == partner:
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
