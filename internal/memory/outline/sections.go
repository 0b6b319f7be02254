package outline

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/memory"
	"chainguard/internal/memory/terms"
	"chainguard/internal/project/filekind"
)

// maxSectionLines is the length at which text without headings is split.
const maxSectionLines = 80

// A heading is a line that starts a section.
type heading struct {
	name       string
	collection memory.Collection
	defines    bool
}

// addSections splits the lines that no definition owns into sections, at each line that looks like a
// declaration or a heading. For a language without a parser, these are the only documents.
func (f *file) addSections(parsed bool) {
	recognise := f.recogniser()
	var open *piece
	first, linesInSection := 0, 0
	finish := func(end int) {
		if open != nil {
			for end > open.StartLine && strings.TrimSpace(f.lines[end-1]) == "" {
				end--
			}
			open.EndLine = end
			f.add(open, first)
		}
		open = nil
	}
	for i, line := range f.lines {
		number := i + 1
		indented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
		if f.owners[i] != 0 {
			finish(i)
			linesInSection = 0
			continue
		}
		h := recognise(line)
		switch linesInSection++; {
		case h.name != "" && (!parsed || !indented || open == nil || !open.Defines):
			start := number
			if h.defines {
				start = f.preamble(number)
			}
			if open != nil && open.Name == "" && open.StartLine >= start {
				open = nil
			} else if open != nil {
				start = max(start, open.StartLine+1)
			}
			finish(start - 1)
			first, linesInSection = start, 0
			open = &piece{doc: strings.Join(f.lines[start-1:i], "\n"), Part: memory.Part{Defines: h.defines, Document: memory.Document{
				Collection: h.collection, StartLine: number, Name: h.name, Signature: strings.TrimRight(strings.TrimSpace(line), " {(")}}}
		case parsed && line == "/**" && i > 0:
			// A doc comment starts a section, even if the parser found no definition after it.
			finish(i)
			first, linesInSection = number, 0
			open = &piece{Part: memory.Part{Document: memory.Document{Collection: memory.Structure, StartLine: number}}}
		case open != nil && open.Defines && parsed && strings.HasPrefix(line, "}"):
			finish(number)
		case linesInSection > maxSectionLines && (open == nil || !open.Defines || linesInSection > 3*maxSectionLines):
			finish(i)
			first, linesInSection = number, 0
			open = &piece{Part: memory.Part{Document: memory.Document{Collection: memory.Structure, StartLine: number}}}
		}
	}
	finish(len(f.lines))
}

func (f *file) recogniser() func(line string) heading {
	switch strings.ToLower(path.Ext(f.path)) {
	case ".md", ".markdown", ".mdx":
		fenced := false
		return func(line string) heading {
			fenced = fenced != strings.HasPrefix(line, "```")
			if title := strings.TrimLeft(line, "#"); !fenced && title != line && strings.HasPrefix(title, " ") {
				return heading{name: strings.TrimSpace(title), collection: memory.Structure}
			}
			return heading{}
		}
	case ".sql":
		return statement
	case ".prisma":
		return func(line string) heading {
			if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "model" {
				return heading{fields[1], memory.Schema, true}
			}
			return heading{}
		}
	}
	if filekind.IsSource(f.path) {
		return declaration
	}
	return func(string) heading { return heading{} }
}

// statement recognises SQL's CREATE and ALTER.
func statement(line string) heading {
	fields := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("(;`\"[]", r) })
	if len(fields) < 3 || (!strings.EqualFold(fields[0], "create") && !strings.EqualFold(fields[0], "alter")) {
		return heading{}
	}
	h := heading{defines: true}
	for _, field := range fields[1:] {
		switch strings.ToLower(field) {
		case "table", "view":
			h.collection = memory.Schema
		case "function", "procedure", "trigger":
			h.collection = memory.Functions
		case "if", "not", "exists", "only":
		default:
			if h.collection != "" {
				h.name = field
				return h
			}
		}
	}
	return heading{}
}

// declaration recognises how most languages begin a type or a function.
func declaration(line string) heading {
	line = strings.TrimSpace(line)
	if line == "" || isComment(line) {
		return heading{}
	}
	if target, value, ok := strings.Cut(line, " = "); ok && isDotted(target) &&
		(strings.HasPrefix(strings.TrimPrefix(value, "async "), "function") || strings.HasSuffix(value, "=> {")) {
		return heading{strings.Replace(target, ".prototype.", ".", 1), memory.Functions, true}
	}
	head, rest, called := strings.Cut(line, "(")
	fields := strings.Fields(head)
	for i, field := range fields[:max(len(fields)-1, 0)] {
		name := firstToken(strings.TrimPrefix(fields[i+1], "self."))
		switch field {
		case "class", "interface", "struct", "enum", "trait", "module", "object", "protocol", "record", "defmodule":
			if !strings.HasSuffix(line, ";") && name != "" && unicode.IsUpper(rune(name[0])) {
				return heading{name, memory.Structure, true}
			}
		case "def", "defp", "function", "func", "fun", "fn", "sub":
			return heading{name, memory.Functions, true}
		}
		if !isDotted(field) {
			break
		}
	}
	// The C family: "int total(Cart cart) {", or a method as in "total() {".
	if !called || len(fields) == 0 || strings.ContainsAny(head, `="'.`) || isControl(fields[0]) {
		return heading{}
	}
	if strings.Contains(rest, "=>") || strings.Contains(rest, "function") {
		return heading{}
	}
	hasTypeAndParameters := len(fields) > 1 && (strings.HasSuffix(rest, ")") || strings.HasSuffix(rest, ",")) && isDotted(fields[0])
	if strings.HasSuffix(rest, "{") || hasTypeAndParameters {
		name := fields[len(fields)-1]
		return heading{firstToken(name[strings.LastIndexByte(name, ':')+1:]), memory.Functions, true}
	}
	return heading{}
}

func isControl(word string) bool {
	return slices.Contains([]string{
		"if", "else", "elif", "elsif", "unless", "for", "foreach", "while", "switch", "when", "match",
		"case", "catch", "try", "do",
		"return", "new", "throw", "raise", "await", "yield", "assert", "synchronized", "using", "with", "from",
		"import", "use", "impl", "and", "or", "not", "echo", "}",
	}, word)
}

func isDotted(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.$", r)
	})
}

func firstToken(text string) string {
	for token := range terms.Tokens(text) {
		return token
	}
	return ""
}
