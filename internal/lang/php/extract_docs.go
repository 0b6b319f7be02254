package php

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// docAbove returns a declaration's comments. A doc block counts even after blank
// lines or attributes, as it does for PHP.
func docAbove(n tree.Node) string {
	if doc := code.CommentAbove(n); doc != "" {
		return doc
	}
	for _, comment := range []tree.Node{n.Previous(), n.Find("comment")} {
		if comment.Kind() == "comment" && strings.HasPrefix(comment.Text(), "/**") {
			return comment.Text()
		}
	}
	return ""
}

// docTags yields the rest of the line after each @name, @phpstan-name and @psalm-name.
func docTags(doc, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			var found bool
			if _, doc, found = strings.Cut(doc, "@"); !found {
				return
			}
			line, _, _ := strings.Cut(doc, "\n")
			rest, matches := strings.CutPrefix(strings.TrimPrefix(strings.TrimPrefix(line, "phpstan-"), "psalm-"), name)
			if !matches || strings.IndexAny(rest, " \t") != 0 {
				continue
			}
			if !yield(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(rest), "*/"))) {
				return
			}
		}
	}
}

func isWordRune(r rune) bool {
	return r == '_' || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) && r != '$' })
}

// docTypes returns the types that the tags give, for one variable if it is named.
func docTypes(doc, tag, variable string) (types []string) {
	for text := range docTags(doc, tag) {
		if variable == "" || slices.Contains(splitWords(text), variable) {
			types = append(types, leadingType(text))
		}
	}
	return types
}

// leadingType returns the type at the start of text, without spaces or type arguments.
func leadingType(text string) string {
	var kept []byte
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case depth > 0:
		case c != ' ' && c != '\t':
			kept = append(kept, c)
		case !strings.HasSuffix(string(kept), "|") && !strings.HasSuffix(string(kept), "&") &&
			!strings.HasPrefix(text[i+1:], "|") && !strings.HasPrefix(text[i+1:], "& "):
			return string(kept)
		}
	}
	return string(kept)
}

// docClass returns the class that a documented type names, if it is just one.
func (x *extractor) docClass(written string) *code.Expr {
	parts := slices.DeleteFunc(strings.Split(strings.TrimPrefix(written, "?"), "|"), isNothing)
	isNotNamePart := func(r rune) bool { return !isWordRune(r) && r != '\\' }
	if len(parts) != 1 || (parts[0] != "$this" && strings.ContainsFunc(parts[0], isNotNamePart)) {
		return nil
	}
	return x.className(parts[0])
}

// refine overrides a declared type with the type in a doc block, which is often more precise.
func (x *extractor) refine(declared *code.Expr, written []string) *code.Expr {
	if len(written) == 0 {
		return declared
	}
	class := x.docClass(written[0])
	switch {
	case slices.ContainsFunc(written, func(other string) bool { return other != written[0] }):
		return nil
	case class.String() == declared.String():
		return declared
	}
	return hinted(class)
}

func (x *extractor) documentedMembers(class *code.Def) {
	add := func(kind code.Kind, name string) *code.Def {
		return class.Add(&code.Def{Kind: kind, Name: name, Line: class.Line, EndLine: class.Line})
	}
	for range docTags(class.Doc, "mixin") {
		class.Flags |= code.Open
	}
	for text := range docTags(class.Doc, "method") {
		if name := documentedMethod(text); name != "" {
			add(code.Method, name).Signature = text
		}
	}
	for _, tag := range []string{"property", "property-read"} {
		for text := range docTags(class.Doc, tag) {
			names := splitWords(text)
			if at := slices.IndexFunc(names, func(word string) bool { return word[0] == '$' }); at >= 0 {
				add(code.Field, names[at]).Type = hinted(x.docClass(leadingType(text)))
			}
		}
	}
}

// documentedMethod finds the name in "static Type name(parameters) remarks".
func documentedMethod(text string) string {
	for head := range strings.SplitSeq(text, "(") {
		if open := strings.LastIndexByte(head, '<'); open > 0 && strings.HasSuffix(head, ">") {
			head = head[:open]
		}
		if names := splitWords(head); len(names) > 0 {
			if name := names[len(names)-1]; name != "callable" && name != "Closure" && name != "static" {
				return name
			}
		}
	}
	return ""
}

// inlineDoc handles "@var Type $name" by making the variable's type unknown, since the inferred one may be wrong.
func (x *extractor) inlineDoc(comment tree.Node) {
	for text := range docTags(comment.Text(), "var") {
		names := slices.DeleteFunc(splitWords(text), func(word string) bool { return word[0] != '$' })
		if len(names) == 0 {
			x.forget(comment.Next().Child(0).Field("left"))
		} else if names[0] == "$this" {
			x.Narrow(&code.Expr{Op: code.OpSelf})
		} else {
			x.Define(code.Variable, names[0], comment)
		}
	}
}
