package python

import (
	"slices"
	"strings"

	"chainguard/internal/code"
	"chainguard/internal/code/tree"
)

func (x extractor) function(n tree.Node) {
	kind, body := code.Function, n.Field("body")
	if x.Scope.Kind == code.Class && n.Kind() != "lambda" {
		kind = code.Method
	}
	def := x.declare(kind, n)
	x.noteMagic(def.Name)
	if !n.Find("async").Exists() {
		def.Type = annotation(n.Field("return_type"))
	}
	decorators := decoratorsOf(n)
	for _, decorator := range decorators {
		switch decorator {
		case "property", "cached_property":
			def.Flags |= flagProperty
		case "staticmethod", "classmethod", "abstractmethod", "overload", "override", "final":
		default:
			def.Flags |= code.Opaque
		}
	}
	takesSelf := kind == code.Method && !slices.Contains(decorators, "staticmethod")
	for parameter := range n.Field("parameters").Children() {
		x.visit(parameter.Field("value"))
		x.parameter(def, parameter, takesSelf)
		takesSelf = false
	}
	x.In(def, func() { x.visit(body) })
}

func (x extractor) parameter(function *code.Def, n tree.Node, isSelf bool) {
	name, variadic := n, false
	for name.Exists() && name.Kind() != "identifier" {
		variadic = variadic || strings.HasSuffix(name.Kind(), "splat_pattern")
		name = name.Child(0)
	}
	if !name.Exists() {
		return
	}
	def := function.Add(&code.Def{Kind: code.Parameter, Name: name.Text(), Line: n.Line(), EndLine: n.EndLine()})
	switch {
	case variadic:
	case n.Field("type").Exists():
		def.Type, def.Origin = annotation(n.Field("type")), x.Scope
	case isSelf:
		def.Value = &code.Expr{Op: code.OpSelf}
	}
}

func (x extractor) class(n tree.Node) {
	def := x.declare(code.Class, n)
	for _, decorator := range decoratorsOf(n) {
		if !slices.Contains([]string{"dataclass", "final", "total_ordering", "runtime_checkable"}, decorator) {
			def.Flags |= code.Open
		}
	}
	if strings.Contains(def.Name, "Mixin") {
		def.Flags |= code.Open
	}
	for base := range n.Field("superclasses").Children() {
		x.visit(base)
		if base.Kind() != "keyword_argument" {
			x.refer(code.Mentioned, base)
			def.Bases = append(def.Bases, annotation(base))
		} else if base.Field("name").Text() == "metaclass" && expression(base.Field("value")).LastName() != "ABCMeta" {
			def.Flags |= code.Open
		}
	}
	x.In(def, func() { x.visit(n.Field("body")) })
}

func (x extractor) declare(kind code.Kind, n tree.Node) *code.Def {
	def, body := x.Define(kind, n.Field("name").Text(), n), n.Field("body")
	def.Signature, def.Doc = strings.TrimSuffix(code.Signature(n, body), ":"), docstring(body)
	for parameter := range n.Field("type_parameters").Children() {
		for parameter.Child(0).Exists() {
			parameter = parameter.Child(0)
		}
		def.Add(&code.Def{Kind: code.TypeParam, Name: parameter.Text()})
	}
	return def
}

func decoratorsOf(definition tree.Node) []string {
	var names []string
	if decorated := definition.Parent(); decorated.Kind() == "decorated_definition" {
		for child := range decorated.Children() {
			if child.Kind() == "decorator" {
				names = append(names, expression(child.Child(0)).LastName())
			}
		}
	}
	return names
}

func docstring(body tree.Node) string {
	if first := body.Child(0); first.Kind() == "expression_statement" && first.Child(0).Kind() == "string" {
		return strings.TrimSpace(first.Child(0).Find("string_content").Text())
	}
	return ""
}

// expression follows a value as far as names can.
func expression(n tree.Node) *code.Expr {
	builtin := func(name string) *code.Expr { return code.ModuleNamed("builtins").Member(name).Then(code.OpNew) }
	switch n.Kind() {
	case "identifier":
		return code.Name(n.Text())
	case "attribute":
		return expression(n.Field("object")).Member(n.Field("attribute").Text())
	case "call":
		return expression(n.Field("function")).Then(code.OpCall)
	case "parenthesized_expression":
		return expression(n.Child(0))
	case "list", "list_comprehension":
		return builtin("list")
	case "dictionary", "dictionary_comprehension":
		return builtin("dict")
	case "string":
		if !strings.ContainsAny(n.Child(0).Text(), "bBtT") {
			return builtin("str")
		}
	}
	return nil
}

// annotation follows a type. A union is unknown, and type arguments are dropped.
func annotation(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "type", "generic_type", "subscript":
		return annotation(n.Child(0))
	case "identifier", "attribute":
		return expression(n)
	}
	return nil
}
