package javascript

import (
	"slices"
	"strconv"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// typeOf converts a type to an expression if it has a single set of members. It returns nil for any other type.
func (x *extractor) typeOf(n tree.Node) *code.Expr {
	if n.HasError() {
		return nil
	}
	switch n.Kind() {
	case "type_annotation", "parenthesized_type":
		return x.typeOf(n.Child(0))
	case "type_identifier", "nested_type_identifier":
		return x.qualified(n, spaceType)
	case "generic_type":
		generic := x.typeOf(n.Field("name"))
		if name := n.Field("name").Text(); name == "Promise" || name == "Array" || name == "ReadonlyArray" {
			return applied(generic, x.typeOf(n.Field("type_arguments").Child(0)))
		}
		return generic
	case "array_type":
		return applied(builtinType("Array"), x.typeOf(n.Child(0)))
	case "readonly_type":
		return x.typeOf(n.Child(0))
	case "tuple_type":
		return builtinType("Array")
	case "predefined_type":
		return primitive(n.Text())
	case "type_query":
		return step(stepTypeOf, x.qualified(n.Child(0), spaceValue))
	case "union_type":
		if options := slices.DeleteFunc(operands(n), isNullish); len(options) == 1 {
			return x.typeOf(options[0])
		}
	case "object_type", "intersection_type":
		position := strconv.Itoa(x.nameless[x.Scope])
		x.shape(x.defineNameless(code.Interface, n), n)
		return &code.Expr{Op: code.OpOwn, Tag: stepNameless, Name: position}
	}
	return nil
}

func applied(generic, argument *code.Expr) *code.Expr {
	if argument == nil {
		return generic
	}
	return &code.Expr{Op: code.OpApply, X: generic, Args: []*code.Expr{argument}}
}

func primitive(keyword string) *code.Expr {
	switch keyword {
	case "string":
		return builtinType("String")
	case "number":
		return builtinType("Number")
	case "symbol", "unique symbol":
		return builtinType("Symbol")
	case "boolean":
		return builtinType("Boolean")
	}
	return nil
}

// operands flattens a union or an intersection.
func operands(n tree.Node) []tree.Node {
	var flat []tree.Node
	for child := range n.Children() {
		if child.Kind() == n.Kind() {
			flat = append(operands(child), flat...)
		} else {
			flat = append(flat, child)
		}
	}
	return flat
}

func isNullish(n tree.Node) bool { return n.Text() == "null" || n.Text() == "undefined" }

// qualified reads a dotted name whose last part is in space.
func (x *extractor) qualified(n tree.Node, space string) *code.Expr {
	switch n.Kind() {
	case "identifier", "type_identifier":
		return inSpace(space, code.Name(n.Text()))
	case "nested_type_identifier", "nested_identifier", "member_expression":
		outer := spaceNamespace
		if space == spaceValue {
			outer = spaceValue
		}
		return inSpace(space, x.qualified(n.Child(0), outer).Member(n.Child(1).Text()))
	case "call_expression":
		if specifier, ok := literal(n.Field("arguments").Child(0)); ok {
			return code.ModuleNamed(specifier)
		}
	}
	return nil
}

func (x *extractor) defineNameless(kind code.Kind, n tree.Node) *code.Def {
	x.nameless[x.Scope]++
	return x.Define(kind, "", n)
}

// shape fills an interface from a declaration, an object type or an intersection.
func (x *extractor) shape(def *code.Def, n tree.Node) {
	outer := x.this
	x.In(def, func() {
		x.typeParameters(n)
		if n.Kind() == "type_alias_declaration" {
			n = n.Field("value")
		}
		parts := []tree.Node{n}
		switch n.Kind() {
		case "intersection_type":
			parts = operands(n)
		case "interface_declaration":
			parts = append(slices.Collect(n.Find("extends_type_clause").Children()), n.Field("body"))
		}
		for _, part := range parts {
			if part.Kind() == "object_type" || part.Kind() == "interface_body" {
				x.members(part)
			} else {
				def.Bases = append(def.Bases, x.typeOf(part))
			}
		}
	})
	x.this = outer
}

func (x *extractor) typeAlias(n tree.Node, flags code.Flags) {
	name := n.Field("name").Text()
	value := n.Field("value")
	if value.Kind() == "object_type" || value.Kind() == "intersection_type" {
		x.shape(x.define(code.Interface, name, n, flags), n)
		return
	}
	alias := x.define(code.Alias, name, n, flags)
	x.In(alias, func() {
		x.typeParameters(n)
		alias.Value = x.typeOf(value)
	})
}

func (x *extractor) typeParameters(n tree.Node) {
	for parameter := range n.Field("type_parameters").Children() {
		x.Define(code.TypeParam, parameter.Field("name").Text(), parameter)
	}
}
