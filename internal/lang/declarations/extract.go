package declarations

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// A Declaration is the same view of a type, function or constant in each grammar.
type Declaration struct {
	Kind code.Kind
	Name string
	Body tree.Node
}

// At returns what a node declares. The Kind is empty if it declares nothing.
func At(n tree.Node) Declaration {
	switch n.Kind() {
	case "class_declaration", "object_declaration", "record_declaration", "class", "module":
		return named(code.Class, n)
	case "interface_declaration", "annotation_type_declaration", "protocol_declaration":
		return named(code.Interface, n)
	case "enum_declaration":
		return named(code.Enum, n)
	case "class_specifier", "struct_specifier", "union_specifier", "enum_specifier":
		if n.Field("body").Exists() && n.Field("name").Exists() {
			return named(code.Class, n)
		}
	case "method_declaration", "constructor_declaration", "function_declaration", "protocol_function_declaration",
		"init_declaration", "method", "singleton_method", "preproc_function_def":
		return named(code.Function, n)
	case "type_alias", "typealias_declaration", "alias_declaration":
		return named(code.Alias, n)
	case "function_definition":
		return Declaration{code.Function, declaredName(n), n.Field("body")}
	case "type_definition":
		return Declaration{Kind: code.Alias, Name: declaredName(n)}
	case "assignment":
		if n.Field("left").Kind() == "constant" {
			return Declaration{Kind: code.Constant, Name: n.Field("left").Text()}
		}
	}
	return Declaration{}
}

// named finds the name and the body by their fields, or in Kotlin's grammar, which has none, by their kinds.
func named(kind code.Kind, n tree.Node) Declaration {
	name, body := n.Field("name"), n.Field("body")
	for child := range n.Children() {
		if !name.Exists() && strings.HasSuffix(child.Kind(), "_identifier") {
			name = child
		} else if !body.Exists() && strings.HasSuffix(child.Kind(), "_body") {
			body = child
		}
	}
	return Declaration{kind, dotted(strings.Trim(name.Text(), "`")), body}
}

// declaredName looks through the pointers and parameters around a name in C.
func declaredName(n tree.Node) string {
	for n = n.Field("declarator"); strings.HasSuffix(n.Kind(), "_declarator"); {
		if inner := n.Field("declarator"); inner.Exists() {
			n = inner
		} else {
			n = n.Child(0)
		}
	}
	return dotted(n.Text())
}

func dotted(name string) string { return strings.ReplaceAll(name, "::", ".") }

func extract(b *code.Builder, parent tree.Node) {
	for n := range parent.Children() {
		found := At(n)
		if found.Name == "" {
			extract(b, n)
			continue
		}
		def := b.Define(found.Kind, found.Name, n)
		def.Doc = code.CommentAbove(n)
		def.Signature = signature(n, found.Body)
		if found.Kind.IsType() {
			b.In(def, func() { extract(b, found.Body) })
		}
	}
}

// signature is the first line of a declaration that is not an annotation.
func signature(n, body tree.Node) string {
	const maxLength = 200
	for line := range strings.Lines(code.Signature(n, body)) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "@") || strings.HasSuffix(code.Signature(n, body), line) {
			return strings.ToValidUTF8(line[:min(len(line), maxLength)], "")
		}
	}
	return ""
}
