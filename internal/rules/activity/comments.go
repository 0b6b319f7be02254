package activity

import (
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

// sourceText is new content, whose comments are mentions. It may be a fragment
// that no parser takes, so it is read line by line.
func sourceText(file, body string) Text {
	text, marks, at := Text{Body: body}, commentMarks(file), 0
	if marks == nil {
		return text
	}
	for line := range strings.Lines(body) {
		if start, end := commentIn(line, marks); start < end {
			text.mentions = append(text.mentions, [2]int{at + start, at + end})
		}
		at += len(line)
	}
	return text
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
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case i > 0 && line[i-1] != ' ' && line[i-1] != '\t', strings.HasPrefix(line[i:], "#!"), strings.HasPrefix(line[i:], "#["):
		case slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line[i:], mark) }):
			return i
		}
	}
	return -1
}

// isDirective reports whether a comment's first word speaks to a tool, as @ts-ignore does, or is a tag such as TODO.
func isDirective(word string) bool {
	return strings.ContainsAny(word, "@:-=") || word == strings.ToUpper(word) ||
		slices.Contains([]string{"noqa", "nolint", "nosec", "noinspection", "pragma", "istanbul", "c8", "eslint", "shellcheck"}, word)
}
