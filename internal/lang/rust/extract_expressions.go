package rust

import (
	"strings"
	"unicode"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// The expression steps that are specific to Rust, used as the Name of an OpOwn. The "#"
// keeps them distinct from identifiers.
const (
	tryStep   = "#try"
	awaitStep = "#await"
)

// Tags of an OpModule.
const (
	globalPath   = "g" // the path starts with "::"
	crateName    = "c" // after "extern crate"
	standardPath = "s" // its Name is a whole path below std
)

func typeName(name string) *code.Expr { return &code.Expr{Op: code.OpName, Name: name, Tag: typeSpace} }

// standard returns a type of the standard library, whatever is in scope.
func standard(path string) *code.Expr {
	return &code.Expr{Op: code.OpModule, Name: path, Tag: standardPath}
}

func step(operand *code.Expr, name string) *code.Expr {
	if operand == nil {
		return nil
	}
	return &code.Expr{Op: code.OpOwn, Name: name, X: operand}
}

// visit walks an expression. It returns its value, or nil if that cannot be determined.
func (x extractor) visit(node tree.Node) *code.Expr {
	switch node.Kind() {
	case "identifier", "self":
		return code.Name(nameOf(node))
	case "scoped_identifier":
		return x.path(code.Mentioned, node, "")
	case "call_expression":
		return x.call(node)
	case "field_expression":
		return &code.Expr{Op: code.OpMember, X: x.visit(node.Field("value")), Name: nameOf(node.Field("field")), Tag: fieldSpace}
	case "struct_expression":
		x.children(node.Field("body"))
		return x.path(code.Constructed, node.Field("name"), typeSpace).Then(code.OpTyped)
	case "try_expression":
		return step(x.visit(node.Child(0)), tryStep)
	case "await_expression":
		return step(x.visit(node.Child(0)), awaitStep)
	case "reference_expression":
		return x.visit(node.Field("value"))
	case "parenthesized_expression":
		return x.visit(node.Child(0))
	case "string_literal", "raw_string_literal":
		if text := node.Text(); text[0] == '"' || text[0] == 'r' {
			return standard("primitive::str").Then(code.OpTyped)
		}
	default:
		x.control(node)
	}
	return nil
}

// control walks control flow, bindings and any other node whose value is not tracked.
func (x extractor) control(node tree.Node) {
	switch node.Kind() {
	case "", "attribute_item", "type_arguments":
	case "macro_invocation":
		x.macroArguments(lastSegment(node.Field("macro").Text()), node.Find("token_tree"))
	case "block":
		x.block(node)
	case "let_declaration", "let_condition":
		x.let(node)
	case "if_expression", "while_expression":
		x.In(x.Scope, func() {
			x.visit(node.Field("condition"))
			x.visit(node.Field("consequence"))
			x.visit(node.Field("body"))
		})
		x.visit(node.Field("alternative"))
	case "for_expression":
		x.visit(node.Field("value"))
		x.In(x.Scope, func() {
			x.bind(node, bindings(node.Field("pattern"), nil)...)
			x.visit(node.Field("body"))
		})
	case "match_arm":
		x.In(x.Scope, func() {
			x.bind(node, bindings(node.Field("pattern").Child(0), nil)...)
			x.visit(node.Field("pattern").Field("condition"))
			x.visit(node.Field("value"))
		})
	case "closure_expression":
		x.In(x.Define(code.Function, "", node), func() {
			x.parameters(node.Field("parameters"))
			x.visit(node.Field("body"))
		})
	case "type_cast_expression":
		x.visit(node.Field("value"))
	default:
		x.children(node)
	}
}

func (x extractor) children(node tree.Node) {
	for child := range node.Children() {
		x.visit(child)
	}
}

// block walks a block. Its items share one scope, because they are visible from the
// block's start. Each let opens a new scope below that.
func (x extractor) block(node tree.Node) {
	items := x.Define(code.Block, "", node)
	x.In(items, func() {
		for child := range node.Children() {
			isItem := false
			x.In(items, func() { isItem = x.item(child) })
			if child.Kind() == "expression_statement" {
				child = child.Child(0)
			}
			if child.Kind() == "macro_invocation" {
				x.In(items, func() { x.macroCall(child) })
				x.bind(child, reboundBy(child)...)
			} else if !isItem {
				x.visit(child)
			}
		}
	})
}

func (x extractor) let(node tree.Node) {
	value := x.visit(node.Field("value"))
	if declared := node.Field("type"); declared.Exists() {
		value = x.typeOf(declared).Then(code.OpTyped)
	}
	if isConditional(node) {
		value = nil // another let may apply under another cfg
	}
	x.visit(node.Field("alternative"))
	x.bind(node, bindings(node.Field("pattern"), value)...)
}

// bind opens a scope for new locals. Their values are resolved in the scope before it.
func (x extractor) bind(node tree.Node, locals ...*code.Def) {
	if len(locals) == 0 {
		return
	}
	origin := x.Scope
	x.Scope = x.Define(code.Block, "", node)
	for _, local := range locals {
		local.Kind = code.Variable
		local.Origin = origin
		local.Line = node.Line()
		local.EndLine = node.EndLine()
		x.Scope.Add(local)
	}
}

// bindings lists the names that a pattern binds when it is matched with value.
func bindings(pattern tree.Node, value *code.Expr) (locals []*code.Def) {
	switch pattern.Kind() {
	case "identifier", "shorthand_field_identifier", "self":
		return []*code.Def{{Name: nameOf(pattern), Value: value}}
	case "scoped_identifier":
		return nil
	case "mut_pattern", "ref_pattern":
	case "tuple_struct_pattern":
		if variant := pattern.Field("type").Text(); variant == "Some" || variant == "Ok" {
			value = step(value, tryStep)
		} else {
			value = nil
		}
	default:
		value = nil
	}
	for part := range pattern.Children() {
		if part.Role() != "type" {
			locals = append(locals, bindings(part, value)...)
		}
	}
	return locals
}

func (x extractor) call(node tree.Node) *code.Expr {
	function := node.Field("function")
	if function.Kind() == "generic_function" {
		function = function.Field("function")
	}
	var callee *code.Expr
	switch function.Kind() {
	case "identifier", "scoped_identifier":
		if name, rewritten := macroBehind(function.Text()); rewritten {
			x.children(node.Field("arguments"))
			if name == "format" {
				return standard("string::String").Then(code.OpTyped)
			}
			return nil
		}
		callee = x.path(code.Called, function, "")
	case "field_expression":
		callee = x.visit(function)
		callee.Tag = methodSpace
		if receiver := function.Field("value"); receiver.Kind() == "self" || receiver.Kind() == "identifier" {
			x.Refer(code.Mentioned, callee.X, receiver)
		}
		if name := function.Field("field"); name.Kind() == "field_identifier" {
			x.Refer(code.Called, callee, name)
		}
	default:
		x.visit(function)
	}
	x.children(node.Field("arguments"))
	return callee.Then(code.OpCall)
}

// path records a reference to each segment of a path. The last segment is in the given namespace.
func (x extractor) path(use code.Use, node tree.Node, space string) *code.Expr {
	e := &code.Expr{Op: code.OpName, Tag: space}
	switch node.Kind() {
	case "identifier", "type_identifier", "primitive_type":
	case "self", "super", "crate":
		e.Op = code.OpModule
	case "scoped_identifier", "scoped_type_identifier":
		if prefix := node.Field("path"); prefix.Exists() {
			e.Op = code.OpMember
			e.X = x.path(code.Mentioned, prefix, typeSpace)
		} else {
			e.Op, e.Tag = code.OpModule, globalPath
		}
		node = node.Field("name")
	case "generic_type", "generic_type_with_turbofish":
		return x.applied(x.path(use, node.Field("type"), space), node.Field("type_arguments"))
	default:
		return nil
	}
	e.Name = nameOf(node)
	if e.Name == "_" {
		return nil
	}
	x.Refer(use, e, node)
	return e
}

func (x extractor) applied(generic *code.Expr, arguments tree.Node) *code.Expr {
	var args []*code.Expr
	for argument := range arguments.Children() {
		// An upper-case name may be a const argument, so it is not checked as a type.
		if text := argument.Text(); argument.Kind() == "type_identifier" && !strings.ContainsFunc(text, unicode.IsLower) {
			args = append(args, typeName(text))
		} else if argument.Kind() != "lifetime" {
			args = append(args, x.typeOf(argument))
		}
	}
	applied := generic.Then(code.OpApply)
	if applied != nil {
		applied.Args = args[:min(1, len(args))]
	}
	return applied
}

// typeOf walks a type. A reference has the methods of what it refers to.
func (x extractor) typeOf(node tree.Node) *code.Expr {
	switch node.Kind() {
	case "reference_type":
		return x.typeOf(node.Field("type"))
	case "array_type":
		if x.typeOf(node.Field("element")); node.Field("length").Exists() {
			return nil
		}
		return standard("primitive::slice")
	}
	return x.path(code.Mentioned, node, typeSpace)
}
