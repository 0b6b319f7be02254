// Package words formats the short texts that the user and the model read.
package words

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Count is "1 file" or "3 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some joins at most limit items and counts the rest.
func Some(items []string, limit int, separator string) string {
	if len(items) <= limit {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:limit], separator), separator, len(items)-limit)
}

// Clip cuts text to at most limit characters, marking the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	count := 0
	for i := range text {
		if count++; count == limit && utf8.RuneCountInString(text[i:min(len(text), i+2*utf8.UTFMax)]) > 1 {
			return text[:i] + "…"
		}
	}
	return text
}

// Line makes text one clipped line without control characters, so that it can
// neither pose as another line of our output nor control a terminal.
func Line(text string, limit int) string {
	return Clip(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " "), limit)
}

// Block indents and clips text that is quoted in a prompt, so that it cannot pose as part of the prompt.
func Block(text string, limit int) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = Line(line, limit); line != "" {
			lines = append(lines, "  "+line)
		}
	}
	return Clip(strings.Join(lines, "\n"), limit)
}

// ShellWord quotes text for a POSIX shell, if it needs it.
func ShellWord(text string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/._-+:=@%,", r)
	}
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !plain(r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
