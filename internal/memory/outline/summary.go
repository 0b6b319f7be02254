package outline

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/memory"
	"chainguard/internal/memory/terms"
	"chainguard/internal/project/filekind"
)

const (
	maxCalls          = 3
	maxNames          = 5
	maxSentenceLength = 160
)

func (p *piece) summary() string {
	if text := firstSentence(p.doc); text != "" {
		return text
	}
	if !p.Defines {
		return firstSentence(strings.Join(p.text[min(len(p.text), 1):min(len(p.text), 8)], "\n"))
	}
	text := []rune(strings.Join(terms.Words(p.Name[strings.LastIndexByte(p.Name, '.')+1:]), " "))
	if len(text) == 0 {
		return ""
	}
	text[0] = unicode.ToUpper(text[0])
	if len(p.calls) == 0 {
		return string(text) + "."
	}
	return string(text) + memory.CallsMark + strings.Join(p.calls, ", ") + "."
}

// summary describes the file with its header comment or the doc comment of its main
// definition, and lists its largest definitions.
func (f *file) summary() string {
	main := slices.DeleteFunc(slices.Clone(f.pieces[1:]), func(p *piece) bool { return p.Name == "" })
	if !filekind.IsSource(f.path) {
		if len(main) > 0 {
			return strings.TrimSuffix(main[0].Name+": "+main[0].Summary, ": ")
		}
		return firstSentence(strings.Join(f.lines[:min(len(f.lines), 8)], "\n"))
	}
	stem, _ := filekind.TestSubject(f.path)
	title := strings.Join(terms.Words(stem), "")
	size := func(p *piece) int {
		if strings.EqualFold(strings.ReplaceAll(p.Name, "_", ""), title) {
			return 2 * len(f.lines)
		}
		return p.EndLine - p.StartLine
	}
	slices.SortStableFunc(main, func(a, b *piece) int { return size(b) - size(a) })
	text := cmp.Or(firstSentence(f.pieces[0].doc), firstSentence(f.header()))
	var names []string
	for _, p := range main {
		if len(names) == 0 {
			text = cmp.Or(text, firstSentence(p.doc))
		}
		if name := p.Name[strings.LastIndexByte(p.Name, '.')+1:]; len(names) < maxNames && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return text
	}
	return strings.TrimSpace(text + " Defines " + strings.Join(names, ", ") + ".")
}

// header returns the comment at the top of the file, unless it belongs to a definition.
func (f *file) header() string {
	var comment []string
	for i, line := range f.lines[:min(len(f.lines), 30)] {
		if line = strings.TrimSpace(line); f.owners[i] != 0 || (!isComment(line) && line != "" && !strings.HasPrefix(line, "<?php")) {
			break
		}
		if isComment(line) && !strings.HasPrefix(line, "#!") && !strings.HasPrefix(line, "#include") {
			comment = append(comment, line)
		}
	}
	return strings.Join(comment, "\n")
}

// firstSentence returns the start of a comment as plain text.
func firstSentence(comment string) string {
	comment = comment[:min(len(comment), 1200)]
	lower := strings.ToLower(comment)
	if strings.Contains(lower, "copyright") || strings.Contains(lower, "spdx-") || strings.Contains(lower, "licensed under") {
		return ""
	}
	var text []string
	for line := range strings.Lines(comment) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "#:") // how Sphinx documents a variable
		annotation := strings.HasPrefix(line, "#[") || strings.HasPrefix(line, "[") || strings.HasPrefix(line, "//go:")
		line = strings.TrimSpace(withoutTags(strings.TrimRight(strings.TrimLeft(line, `/*#!-="'`), `/*"`)))
		if annotation || line == "" || line[0] == '@' || strings.HasPrefix(line, "{@") || strings.HasPrefix(line, "```") {
			if len(text) > 0 {
				break
			}
			continue
		}
		text = append(text, line)
		if strings.HasSuffix(line, ".") || strings.Contains(line, ". ") {
			break
		}
	}
	sentence := strings.Join(text, " ")
	before, _, ok := strings.Cut(sentence, ". ")
	if ok && len(before) > 12 && !strings.HasSuffix(before, "e.g") && !strings.HasSuffix(before, "i.e") {
		sentence = before + "."
	}
	return words.Line(strings.ToValidUTF8(sentence, ""), maxSentenceLength)
}

// withoutTags drops the markup of XML doc comments, and keeps the names that it refers to.
func withoutTags(line string) string {
	var plain strings.Builder
	for {
		before, rest, opened := strings.Cut(line, "<")
		tag, after, closed := strings.Cut(rest, ">")
		if !opened || !closed {
			return plain.String() + line
		}
		plain.WriteString(before)
		if quoted := strings.Split(tag, `"`); len(quoted) == 3 && strings.HasSuffix(tag, "/") {
			plain.WriteString(quoted[1])
		}
		line = after
	}
}
