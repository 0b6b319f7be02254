package php

import (
	"slices"
	"strings"
)

// prepare rewrites the syntax of PHP 8.1 to 8.5 that the grammar rejects. It may also
// change strings and comments, which is harmless.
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
	// Everything after __halt_compiler is data.
	if at := strings.Index(source, "\n__halt_compiler();"); at >= 0 {
		source = source[:at+1]
	}
	return withoutHooks(withPlainEnums(withBracketedNew(withEchoKeyword(source))))
}

// withEchoKeyword replaces "<?=" with "<?php echo" before a list of values, which the grammar accepts only after echo.
func withEchoKeyword(source string) string {
	parts := strings.Split(source, "<?=")
	for i, part := range parts[1:] {
		tag := "<?="
		if values, _, _ := strings.Cut(part, "?>"); strings.Contains(values, ",") && statementEnd(values+";", 0) < 0 {
			tag = "<?php echo "
		}
		parts[i+1] = tag + part
	}
	return strings.Join(parts, "")
}

// withBracketedNew turns "new A()->b()" into "(new A())->b()".
func withBracketedNew(source string) string {
	const maxArgumentBytes = 4096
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
		end := closing(source[:min(len(source), open+maxArgumentBytes)], open, ')') + 1
		if end > 0 && hasAnyPrefix(strings.TrimLeft(source[end:], " \t\r\n"), "-> ?-> :: [") && !isInText(source[:at]) {
			source = source[:at] + "(" + source[at:end] + ")" + source[end:]
			from++
		}
	}
}

// withPlainEnums rewrites enums, in which the grammar accepts neither constants nor computed
// values. A case loses its value, and a constant becomes a case with a value.
func withPlainEnums(source string) string {
	if !strings.Contains(source, "enum ") {
		return source
	}
	var text strings.Builder
	for at, enumEnd := 0, 0; at < len(source); {
		line, _, _ := strings.Cut(source[at:], "\n")
		if strings.HasPrefix(strings.TrimSpace(line), "enum ") {
			if brace := strings.IndexByte(source[at:], '{'); brace >= 0 {
				enumEnd = closing(source, at+brace, '}')
			}
		}
		if head, _, _ := strings.Cut(line, "="); at < enumEnd && head != line {
			if plain, end := plainCase(head), statementEnd(source[:enumEnd], at+len(head)+1); plain != "" && end >= 0 {
				text.WriteString(plain + strings.Repeat("\n", strings.Count(source[at:end], "\n")))
				at = end
				continue
			}
		}
		next := min(len(source), at+len(line)+1)
		text.WriteString(source[at:next])
		at = next
	}
	return text.String()
}

// plainCase rewrites the part of an enum case or constant before "=". It returns "" for any other statement.
func plainCase(head string) string {
	parts := strings.Fields(head)
	if len(parts) < 2 || strings.TrimFunc(parts[len(parts)-1], isWordRune) != "" {
		return ""
	}
	switch {
	case len(parts) == 2 && parts[0] == "case":
		return head
	case slices.Contains(parts, "const") && hasAnyPrefix(parts[0], "const public protected private final"):
		return "case " + parts[len(parts)-1] + " = 0"
	}
	return ""
}

// statementEnd finds the semicolon after a value, or returns -1 if a second value follows.
func statementEnd(source string, from int) int {
	for i := from; i >= 0 && i < len(source); i++ {
		switch source[i] {
		case ';':
			return i
		case ',', '=':
			return -1
		case '[', '(':
			if i = closing(source, i, "])"[strings.IndexByte("[(", source[i])]); i < 0 {
				return -1
			}
		case '\'', '"':
			i = closingQuote(source, i)
		}
	}
	return -1
}

func closingQuote(source string, open int) int {
	i := open + 1
	for ; i < len(source) && source[i] != source[open]; i++ {
		if source[i] == '\\' {
			i++
		}
	}
	return i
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
	const maxLineBytes = 300
	before := strings.TrimSpace(source[max(0, brace-maxLineBytes):brace])
	line := strings.TrimSpace(before[strings.LastIndexAny(before, "\n;{}")+1:])
	if at := strings.LastIndex(line, "(p"); at >= 0 && !strings.Contains(line[at:], ")") {
		line = line[at+1:]
	}
	modifier, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"public", "protected", "private", "final", "abstract"}, modifier) &&
		strings.Contains(line, " $") && !strings.Contains(line, "function ") && !strings.ContainsAny(line[len(line)-1:], ")$") &&
		!isInText(line)
}

// isInText reports whether the last line seems to end inside a string or a comment.
func isInText(before string) bool {
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	return strings.Count(line, `"`)%2 == 1 || strings.Count(line, "'")%2 == 1 || strings.Contains(line, "//") || hasAnyPrefix(line, "* /*")
}

// closing returns the index of the bracket that matches the one at open, or -1. It skips strings and comments.
func closing(source string, open int, closeBracket byte) int {
	depth := 0
	for i := open; i < len(source); i++ {
		switch c := source[i]; {
		case c == source[open]:
			depth++
		case c == closeBracket:
			if depth--; depth == 0 {
				return i
			}
		case c == '\'' || c == '"':
			i = closingQuote(source, i)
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
