package python

import (
	"strings"
	"unicode"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// The expression steps that are specific to Python. The operand of stepAwait is the function that was called.
const (
	stepSuper = "super"
	stepAwait = "await"
	stepType  = "type" // the operand if it is a class, and not a value such as a TypeVar
)

// expression converts a node to a [code.Expr]. It returns nil if the value cannot be determined from names.
func expression(n tree.Node) *code.Expr {
	builtin := func(name string) *code.Expr { return code.ModuleNamed("builtins").Member(name).Then(code.OpNew) }
	switch n.Kind() {
	case "identifier":
		return code.Name(n.Text())
	case "attribute":
		return expression(n.Field("object")).Member(n.Field("attribute").Text())
	case "call":
		return callResult(n)
	case "await":
		if call := expression(n.Child(0)); call != nil && call.Op == code.OpCall {
			return &code.Expr{Op: code.OpOwn, Tag: stepAwait, X: call.X}
		}
	case "parenthesized_expression":
		return expression(n.Child(0))
	case "list", "list_comprehension":
		return builtin("list")
	case "dictionary", "dictionary_comprehension":
		return builtin("dict")
	case "set", "set_comprehension":
		return builtin("set")
	case "string":
		if !strings.ContainsAny(n.Child(0).Text(), "bBtT") {
			return builtin("str")
		}
	}
	return nil
}

func callResult(call tree.Node) *code.Expr {
	if call.Text() == "super()" {
		return &code.Expr{Op: code.OpOwn, Tag: stepSuper}
	}
	return expression(call.Field("function")).Then(code.OpCall)
}

// declaredType is the type that an annotation gives, or nil if there is no annotation.
func declaredType(n tree.Node) *code.Expr {
	if !n.Exists() {
		return nil
	}
	return &code.Expr{Op: code.OpOwn, Tag: stepType, X: annotation(n)}
}

// annotation converts a type annotation to a [code.Expr]. It drops type arguments, and
// None from a union. Any other union is unknown.
func annotation(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "type", "parenthesized_expression":
		return annotation(n.Child(0))
	case "generic_type":
		return applied(n.Child(0), n.Child(1), 0)
	case "subscript":
		return applied(n.Child(0), n, 1)
	case "binary_operator", "union_type":
		return withoutNone(n, 0)
	case "identifier", "attribute":
		return expression(n)
	case "string":
		return quotedAnnotation(literal(n))
	}
	return nil
}

// applied converts a generic type. Its arguments are the children of list, starting at index first.
func applied(generic, list tree.Node, first int) *code.Expr {
	switch lastName(generic) {
	case "Optional", "Annotated", "Final", "ClassVar":
		return annotation(list.Child(first))
	case "Union":
		return withoutNone(list, first)
	}
	return annotation(generic)
}

func withoutNone(union tree.Node, first int) *code.Expr {
	switch left, right := union.Child(first), union.Child(first+1); {
	case union.Child(first + 2).Exists():
	case right.Text() == "None":
		return annotation(left)
	case left.Text() == "None":
		return annotation(right)
	}
	return nil
}

// quotedAnnotation converts a forward reference that is a dotted name, optionally followed by "| None".
func quotedAnnotation(text string) (e *code.Expr) {
	for name := range strings.SplitSeq(strings.TrimSuffix(text, " | None"), ".") {
		switch {
		case !isIdentifier(name):
			return nil
		case e == nil:
			e = code.Name(name)
		default:
			e = e.Member(name)
		}
	}
	return e
}

func isIdentifier(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// literal is the text of a string without interpolations, or "".
func literal(n tree.Node) string {
	if n.Kind() != "string" || n.Find("interpolation").Exists() {
		return ""
	}
	return n.Find("string_content").Text()
}

// lastName is an identifier, or the part of an attribute after the dot.
func lastName(n tree.Node) string {
	if n.Kind() == "attribute" {
		return n.Field("attribute").Text()
	}
	return n.Text()
}
