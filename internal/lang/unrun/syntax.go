package unrun

import (
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/tree"
)

// The grammars name their nodes alike, so these questions need no table for each language.

func isBlock(n tree.Node) bool {
	switch kind := n.Kind(); kind {
	case "module", "program", "source_file", "statement_list", "compound_statement":
		return true
	default:
		return strings.HasSuffix(kind, "block")
	}
}

func isStatement(n tree.Node) bool {
	kind := n.Kind()
	switch {
	case isBlock(n):
		return false
	case isBlock(n.Parent()), strings.HasSuffix(kind, "_statement"), kind == "elif_clause":
		return true
	case strings.HasSuffix(kind, "_declaration"):
		return words.ContainsAny(n.Parent().Kind(), "case", "default")
	}
	return n.Role() == "body" && isFunction(n.Parent())
}

func isFunction(n tree.Node) bool {
	return words.ContainsAny(n.Kind(), "func", "method", "lambda", "closure", "constructor", "accessor") && n.Field("body").Exists()
}

func definesFunction(n tree.Node) bool {
	for inner := range n.Descendants() {
		if isFunction(inner) && definedName(inner) != "" {
			return true
		}
	}
	return isFunction(n)
}

// definedName returns the name of a function or type, or "". A function literal has the name that it is assigned to.
func definedName(n tree.Node) string {
	switch {
	case n.Kind() == "impl_item":
		return typeName(n.Field("type"))
	case !isFunction(n):
		if words.ContainsAny(n.Kind(), "class", "struct", "trait", "interface") && n.Field("body").Exists() {
			return n.Field("name").Text()
		}
		return ""
	case n.Field("receiver").Exists():
		return typeName(n.Field("receiver")) + "." + n.Field("name").Text()
	case n.Field("name").Exists():
		return n.Field("name").Text()
	case n.Role() == "value" || n.Role() == "right":
		for _, field := range []string{"name", "key", "left", "property"} {
			if name := n.Parent().Field(field); name.Exists() && name.Line() == name.EndLine() {
				return name.Text()
			}
		}
	}
	return ""
}

// typeName drops pointers and type arguments.
func typeName(n tree.Node) string {
	for inner := range n.Descendants() {
		if inner.Kind() == "type_identifier" {
			return inner.Text()
		}
	}
	return n.Text()
}

// statementsOf returns a body's statements, or the body itself if it is an expression.
func statementsOf(body tree.Node) (statements []tree.Node) {
	if isDocstring(body) {
		return nil
	}
	if !isBlock(body) {
		return []tree.Node{body}
	}
	for child := range body.Children() {
		statements = append(statements, statementsOf(child)...)
	}
	return statements
}

func isDocstring(n tree.Node) bool {
	isString := n.Kind() == "string" || (n.Kind() == "expression_statement" && n.Child(0).Kind() == "string")
	return isString && isBlock(n.Parent())
}

// codeLines returns the lines that hold more than comments, imports and brackets.
func codeLines(root tree.Node) map[int]bool {
	code := map[int]bool{}
	pending := []tree.Node{root}
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		kind := n.Kind()
		if strings.Contains(kind, "comment") || (strings.Contains(kind, "import_") && isStatement(n)) || isDocstring(n) {
			continue
		}
		children := slices.Collect(n.All())
		if len(children) > 0 && !strings.Contains(kind, "string") {
			pending = append(pending, children...)
		} else if strings.ContainsFunc(n.Text(), isCode) {
			for line := n.Line(); line <= n.EndLine(); line++ {
				code[line] = true
			}
		}
	}
	return code
}

func isCode(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("()[]{},;", r) }
