package config

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/glob"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/yamlfile"
)

// An entry is one item of a list, as the user meant it.
type entry struct {
	text   string
	line   int
	quoted bool
}

// entries splits a list as people type it. YAML joins lines that lack their "- " into
// one text, so they are taken apart again. If byComma is set, so is "a, b".
func (r *reader) entries(key string, node *yaml.Node, byComma bool) (entries []entry) {
	if node.Alias != nil {
		node = node.Alias
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		switch {
		case item.Alias != nil, item.Kind == yaml.SequenceNode:
			entries = append(entries, r.entries(key, item, byComma)...)
		case item.Kind != yaml.ScalarNode, item.Style&yaml.TaggedStyle != 0 && item.Value == "":
			r.report(item.Line, key, "expected a list of strings; put this entry in quotes")
		case yamlfile.IsNull(item):
		case !byComma, item != node && isQuoted(item):
			entries = append(entries, entry{text: yamlfile.Unquote(item.Value), line: item.Line, quoted: true})
		default:
			entries = append(entries, r.split(item)...)
		}
	}
	return entries
}

func isQuoted(node *yaml.Node) bool {
	return node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}

func (r *reader) split(scalar *yaml.Node) (entries []entry) {
	for n, line := range r.linesOf(scalar) {
		for _, part := range yamlfile.SplitList(strings.TrimLeft(line, "-–—•\u00a0 ")) {
			text := yamlfile.Unquote(part)
			entries = append(entries, entry{text: text, line: scalar.Line + n, quoted: text != part || isQuoted(scalar)})
		}
	}
	return entries
}

// linesOf returns the lines that a scalar was written on, starting with the line of its position.
func (r *reader) linesOf(scalar *yaml.Node) []string {
	rest := strings.TrimSpace(scalar.Value)
	whole := []string{rest}
	if !strings.ContainsAny(rest, " \n") || isQuoted(scalar) || scalar.Line >= len(r.lines) {
		return whole
	}
	first := ""
	if scalar.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		first = dropRunes(r.lines[scalar.Line-1], scalar.Column-1)
	}
	var lines []string
	for n := scalar.Line; rest != ""; n++ {
		line := strings.TrimSpace(first)
		if strings.HasPrefix(line, rest) {
			return append(lines, rest)
		}
		after, found := strings.CutPrefix(rest, line)
		if !found || n >= len(r.lines) {
			return whole
		}
		lines = append(lines, line)
		rest = strings.TrimSpace(after)
		first = r.lines[n]
	}
	return lines
}

func dropRunes(text string, count int) string {
	for offset := range text {
		if count--; count < 0 {
			return text[offset:]
		}
	}
	return ""
}

// patterns returns the entries that are usable as path patterns, and reports the others.
func (r *reader) patterns(key string, entries []entry) (patterns []string) {
	for _, e := range entries {
		pattern, err := cleanPattern(e.text)
		if err == nil && r.layer.Locate != nil {
			pattern, err = r.layer.Locate(pattern)
		}
		if err != nil {
			r.report(e.line, key, fmt.Sprintf("%q %v", e.text, err))
			continue
		}
		if !e.quoted && strings.ContainsFunc(pattern, unicode.IsSpace) && (r.layer.Exists == nil || !r.layer.Exists(pattern)) {
			r.report(e.line, key, fmt.Sprintf("%q is read as one path; put it in quotes if it is, or else separate the paths with commas",
				e.text))
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// cleanPattern brings a pattern into the form that is matched. Its error follows the pattern in a sentence.
func cleanPattern(text string) (string, error) {
	pattern := strings.ReplaceAll(text, `\`, "/")
	switch {
	case strings.ContainsRune(text, utf8.RuneError):
		return "", fmt.Errorf("cannot be read: %w", textfile.ErrNotUTF8)
	case pattern == "" || pattern[0] == '!':
		return "", errors.New("is not a valid glob")
	case pattern[0] == '^' || strings.HasSuffix(pattern, "$") || strings.Contains(text, `.*\.`) || strings.Contains(text, "|"):
		return "", errors.New("looks like a regular expression, and matches nothing; write a glob, such as *.env")
	case startsWithVariable(pattern):
		return "", errors.New("matches nothing, because variables are not expanded; start at the project's root, or with ~/")
	case strings.ContainsAny(text, "“”„\""):
		return "", errors.New("has a stray quotation mark, and matches nothing")
	}
	if err := glob.Check(pattern); err != nil {
		return "", err
	}
	cleaned := path.Clean(pattern)
	switch {
	case cleaned == "." || cleaned == "/":
		return "**", nil
	case strings.Contains(strings.TrimSuffix(pattern, "/"), "/") && !strings.Contains(cleaned, "/") && cleaned != "..":
		return "./" + cleaned, nil // it stays anchored at the root
	}
	return cleaned, nil
}

func startsWithVariable(pattern string) bool {
	first, _, nested := strings.Cut(pattern, "/")
	name := strings.Trim(first, "${}%")
	return nested && strings.ContainsAny(first[:min(1, len(first))], "$%") && name == strings.ToUpper(name)
}
