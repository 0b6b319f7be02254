package csharp

import (
	"cmp"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

type extractor struct {
	*code.Builder
	conditional []bool // for each line, whether it is inside an #if
	topLevel    *code.Def

	// One dynamic argument makes a call's result dynamic, whatever the method declares.
	usesDynamic bool
}

func extract(b *code.Builder, root tree.Node) {
	text := root.Text()
	x := &extractor{
		Builder: b, conditional: conditionalLines(text, root.Line()),
		usesDynamic: strings.Contains(text, "dynamic") || strings.Contains(text, "ViewBag"),
	}
	b.File.Broken = hidesDeclarations(root)
	if strings.Contains(text, markScript) {
		// A file-based app names its own SDK and packages, which may define any name.
		b.Define(code.Import, code.Wildcard, root).Flags = flagStaticUsing
	}
	x.declarations(root)
}

// hidesDeclarations reports whether there is a parse error that is not confined to the body of a member.
func hidesDeclarations(n tree.Node) bool {
	if !n.HasError() {
		return false
	}
	if kind := n.Kind(); kind == "block" || kind == "arrow_expression_clause" {
		return !isBalanced(mask(n.Text()))
	}
	inChild := false
	for child := range n.All() {
		if hidesDeclarations(child) {
			return true
		}
		inChild = inChild || child.HasError()
	}
	return !inChild || n.Kind() == "ERROR"
}

func (x *extractor) isConditional(n tree.Node) bool {
	return n.Line() < len(x.conditional) && x.conditional[n.Line()]
}

func nameOf(n tree.Node) string { return strings.TrimPrefix(n.Text(), "@") }

func (x *extractor) children(n tree.Node) {
	for child := range n.Children() {
		x.visit(child)
	}
}

// visit walks a statement or an expression, and returns its value, or nil if that is unknown.
func (x *extractor) visit(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "attribute_list":
	case "block", "for_statement", "while_statement", "do_statement", "using_statement", "fixed_statement",
		"catch_clause", "switch_body", "switch_expression_arm":
		x.In(x.Define(code.Block, "", n), func() { x.children(n) })
	case "subpattern":
		// The name before a colon is a member of the matched value, not a name in scope.
		x.visit(cmp.Or(n.Child(1), n.Child(0)))
	case "foreach_statement":
		x.foreach(n)
	case "query_expression":
		x.query(n)
	case "local_function_statement":
		x.callable(x.declare(code.Function, n), n)
	case "lambda_expression", "anonymous_method_expression":
		x.callable(x.Define(code.Function, "", n), n)
	case "variable_declaration":
		x.variables(code.Variable, n)
	case "declaration_expression", "declaration_pattern", "recursive_pattern", "var_pattern", "list_pattern",
		"catch_declaration", "tuple_pattern", "parenthesized_variable_designation":
		x.designations(n)
	default:
		return x.expression(n)
	}
	return nil
}

// designations binds the variables that a pattern or an out argument declares.
func (x *extractor) designations(n tree.Node) {
	for child := range n.Children() {
		if child.Role() == "name" {
			x.Define(code.Variable, nameOf(child), child).Type = x.typeOf(n.Field("type"))
		} else if child.Role() != "type" {
			x.visit(child)
		}
	}
}

func (x *extractor) variables(kind code.Kind, declaration tree.Node) (defs []*code.Def) {
	declared := declaration.Field("type")
	for declarator := range declaration.Children() {
		if declarator.Kind() != "variable_declarator" {
			continue
		}
		var value *code.Expr
		for child := range declarator.Children() {
			if child.Role() != "name" {
				value = x.visit(child)
			}
		}
		if name := declarator.Field("name"); name.Exists() {
			def := x.Define(kind, nameOf(name), declarator)
			if def.Type = x.typeOf(declared); declared.Kind() == "implicit_type" {
				def.Value = value
			}
			defs = append(defs, def)
		}
	}
	return defs
}

func (x *extractor) foreach(n tree.Node) {
	x.In(x.Define(code.Block, "", n), func() {
		items := x.visit(n.Field("right"))
		left, declared := n.Field("left"), n.Field("type")
		if left.Kind() == "identifier" {
			// The variable is not in scope in the collection.
			def := x.Define(code.Block, "", n).Add(&code.Def{Kind: code.Variable, Name: nameOf(left), Origin: x.Scope})
			if def.Type = x.typeOf(declared); declared.Kind() == "implicit_type" {
				def.Value = step(stepElement, items)
			}
			x.Scope = def.Parent
		} else {
			x.visit(left)
		}
		x.visit(n.Field("body"))
	})
}

// query binds the range variables of a LINQ query. Their types are not inferred.
func (x *extractor) query(n tree.Node) {
	x.In(x.Define(code.Block, "", n), func() {
		var bind func(tree.Node)
		bind = func(clause tree.Node) {
			for child := range clause.Children() {
				if child.Kind() == "identifier" {
					x.Define(code.Variable, nameOf(child), child)
				} else if strings.HasSuffix(child.Kind(), "_clause") {
					bind(child)
				}
			}
		}
		bind(n)
		x.children(n)
	})
}

// callable walks a method, lambda or anything else that has parameters and a body.
func (x *extractor) callable(def *code.Def, n tree.Node) {
	x.In(def, func() {
		x.typeParameters(n)
		for child := range n.Children() {
			switch {
			case child.Kind() == "implicit_parameter":
				x.Define(code.Parameter, nameOf(child), child)
			case child.Role() == "parameters":
				x.parameters(code.Parameter, child)
			case child.Role() == "returns" || child.Role() == "type":
				def.Type = x.typeOf(child)
			case child.Kind() == "accessor_list":
				x.Define(code.Parameter, "value", child)
				x.children(child)
			default:
				x.visit(child)
			}
		}
	})
}

func (x *extractor) parameters(kind code.Kind, list tree.Node) {
	for parameter := range list.Children() {
		x.Define(kind, nameOf(parameter.Field("name")), parameter).Type = x.typeOf(parameter.Field("type"))
	}
}
