package activity

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

// commentMarks returns what starts a comment in a file.
func commentMarks(file string) []string {
	if language := languages.For(file); language != nil {
		return language.Comments
	}
	name := strings.ToLower(path.Base(file))
	switch path.Ext(name) {
	case ".jsonc", ".scss":
		return []string{"//", "/*"}
	case ".tf", ".hcl":
		return []string{"//", "/*", "#"}
	case ".ps1", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".mk":
		return []string{"#"}
	}
	if name == "makefile" || strings.HasPrefix(name, "dockerfile") {
		return []string{"#"}
	}
	return nil
}

// SourceText is the content of a file, whose comments and docstrings are mentions. It may
// be a fragment that no parser takes, so it is read line by line.
func SourceText(file, body string) Text {
	text, marks := Text{Body: body}, commentMarks(file)
	if marks == nil {
		return text
	}
	hasDocstrings := languages.Python.Owns(file)
	previous := ":" // the last line of code; a docstring follows a colon or starts the file
	for at := 0; at < len(body); {
		line, _, _ := strings.Cut(body[at:], "\n")
		start, end := commentIn(line, marks)
		code := line
		if mark := commentStart(line, marks); mark >= 0 {
			code = line[:mark]
			if closing := strings.Index(body[at+mark:], "*/"); strings.HasPrefix(line[mark:], "/*") && closing >= 0 {
				end = max(end, mark+closing)
			}
		}
		if hasDocstrings && strings.HasSuffix(previous, ":") {
			if length := docstringLength(body[at:]); length > 0 {
				start, end = 0, length
			}
		}
		if start < end {
			text.mentions = append(text.mentions, [2]int{at + start, at + end})
		}
		previous = cmp.Or(strings.TrimSpace(code), previous)
		rest, _, _ := strings.Cut(body[at+end:], "\n")
		at += end + len(rest) + 1
	}
	return text
}

// docstringLength returns where a string in triple quotes ends, if text starts with one, or else 0.
func docstringLength(text string) int {
	opening := strings.TrimPrefix(strings.TrimLeft(text, " \t"), "r")
	for _, quotes := range []string{`"""`, "'''"} {
		if inside, opens := strings.CutPrefix(opening, quotes); opens && strings.Contains(inside, quotes) {
			return len(text) - len(inside) + strings.Index(inside, quotes)
		}
	}
	return 0
}

// commentIn returns the range of what a line's comment says. Its mark and a
// leading directive are left out, so that a rule about those still fires.
func commentIn(line string, marks []string) (start, end int) {
	if start = commentStart(line, marks); start < 0 {
		return 0, 0
	}
	end = len(line)
	if closing := strings.Index(line[start:], "*/"); closing >= 0 && strings.Contains(line[start:min(start+2, end)], "*") {
		end = start + closing
	}
	said := strings.TrimLeft(line[start:end], "/*#- \t")
	first, _, _ := strings.Cut(strings.TrimSpace(said), " ")
	if isDirective(first) {
		said = said[min(len(first), len(said)):]
	}
	return end - len(said), end
}

func commentStart(line string, marks []string) int {
	if content := strings.TrimLeft(line, " \t"); strings.HasPrefix(content, "* ") && slices.Contains(marks, "/*") {
		return len(line) - len(content)
	}
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '`' || (c == '\'' && strings.Contains(line[i+1:], "'")): // a lone one is a lifetime or an apostrophe
			quote = c
		case i > 0 && !strings.ContainsRune(" \t;", rune(line[i-1])) && !strings.HasPrefix(line[i-1:], "{/*"):
		case strings.HasPrefix(line[i:], "#!"), strings.HasPrefix(line[i:], "#["):
		case slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line[i:], mark) }):
			return i
		}
	}
	return -1
}

// isDirective reports whether a comment's first word speaks to a tool, as @ts-ignore does, or is a tag such as TODO.
func isDirective(word string) bool {
	word, _, _ = strings.Cut(word, "(") // code that is commented out may have anything in its arguments
	isTag := word == strings.ToUpper(word) && word != strings.ToLower(word)
	return isTag || (strings.ContainsAny(word, "@:-=") && !strings.Contains(word, "::") && !strings.Contains(word, "->")) ||
		slices.Contains([]string{"noqa", "nolint", "nosec", "noinspection", "pragma", "istanbul", "c8", "eslint", "shellcheck"}, word)
}
