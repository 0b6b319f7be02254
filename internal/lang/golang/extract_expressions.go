package golang

import (
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// The expression steps that are specific to Go, used as the Name of an OpOwn. The "#"
// keeps them distinct from identifiers.
const (
	// Types, with their parts as Args. The first three have a key and an element.
	sliceType = "#slice"
	mapType   = "#map"
	chanType  = "#chan"
	funcType  = "#func"
	tupleType = "#tuple"

	keyStep     = "#key"
	elementStep = "#element"
	resultStep  = "#result" // the position is the Tag
)

// qualifier tags a name before a dot, which is the only place where a package name can appear.
const qualifier = "q"

func composite(name string, parts ...*code.Expr) *code.Expr {
	return &code.Expr{Op: code.OpOwn, Name: name, Args: parts}
}

func step(operand *code.Expr, name, tag string) *code.Expr {
	if operand == nil {
		return nil
	}
	return &code.Expr{Op: code.OpOwn, Name: name, X: operand, Tag: tag}
}

// visit walks any node. It returns the node as an expression or type, or nil if that cannot be determined.
func (x *extractor) visit(node tree.Node) *code.Expr {
	switch node.Kind() {
	case "":
	case "identifier":
		return code.Name(node.Text())
	case "selector_expression", "qualified_type", "type_identifier":
		return x.use(code.Mentioned, node)
	case "call_expression":
		return x.call(node)
	case "composite_literal":
		literal := x.use(code.Constructed, node.Field("type"))
		x.children(node.Field("body"))
		return literal.Then(code.OpNew)
	case "type_assertion_expression", "type_conversion_expression":
		return x.conversion(node)
	case "index_expression":
		x.visit(node.Field("index"))
		return step(x.visit(node.Field("operand")), elementStep, "")
	case "unary_expression":
		return x.unary(node)
	case "func_literal":
		x.function(x.Define(code.Function, "", node), node)
	case "parenthesized_expression", "parenthesized_type", "pointer_type", "type_elem":
		if !node.Child(1).Exists() {
			return x.visit(node.Child(0))
		}
		x.children(node)
	default:
		return x.typeLiteral(node)
	}
	return nil
}

func (x *extractor) typeLiteral(node tree.Node) *code.Expr {
	switch node.Kind() {
	case "generic_type":
		x.children(node.Field("type_arguments"))
		return x.visit(node.Field("type"))
	case "slice_type", "array_type", "implicit_length_array_type":
		return composite(sliceType, nil, x.visit(node.Field("element")))
	case "map_type":
		return composite(mapType, x.visit(node.Field("key")), x.visit(node.Field("value")))
	case "channel_type":
		element := x.visit(node.Field("value"))
		return composite(chanType, element, element)
	case "function_type":
		var unbound []*code.Def
		x.parameters(node.Field("parameters"), &unbound)
		return composite(funcType, x.results(node.Field("result"), &unbound))
	}
	x.statement(node)
	return nil
}

// use records a reference to a name or a selector. Any other node is just visited.
func (x *extractor) use(use code.Use, node tree.Node) *code.Expr {
	var e *code.Expr
	name := node
	switch node.Kind() {
	case "identifier", "type_identifier":
		e = code.Name(node.Text())
	case "selector_expression":
		name = node.Field("field")
		e = x.receiver(node.Field("operand")).Member(name.Text())
	case "qualified_type":
		name = node.Field("name")
		e = x.receiver(node.Field("package")).Member(name.Text())
	default:
		return x.visit(node)
	}
	x.Refer(use, e, name)
	return e
}

func (x *extractor) receiver(node tree.Node) *code.Expr {
	if node.Kind() != "identifier" && node.Kind() != "package_identifier" {
		return x.visit(node)
	}
	e := &code.Expr{Op: code.OpName, Name: node.Text(), Tag: qualifier}
	x.qualifiers[e.Name] = true
	x.Refer(code.Mentioned, e, node)
	return e
}

func (x *extractor) call(node tree.Node) *code.Expr {
	function := node.Field("function")
	arguments := node.Field("arguments")
	if function.Kind() == "index_expression" {
		// Either F[T](x) or handlers[i](x).
		x.visit(function.Field("index"))
		callee := x.use(code.Called, function.Field("operand"))
		x.children(arguments)
		return step(callee, elementStep, "").Then(code.OpCall)
	}
	callee := x.use(code.Called, function)
	x.children(node.Field("type_arguments"))
	var first *code.Expr
	for argument := range arguments.Children() {
		if value := x.visit(argument); argument == arguments.Child(0) {
			first = value
		}
	}
	switch {
	case function.Text() == "new" || function.Text() == "make":
		return first.Then(code.OpNew)
	case node.Field("type_arguments").Exists():
		callee = step(callee, elementStep, "")
	}
	return callee.Then(code.OpCall)
}

func (x *extractor) conversion(node tree.Node) *code.Expr {
	x.visit(node.Field("operand"))
	target := x.visit(node.Field("type"))
	if node.Kind() == "type_assertion_expression" {
		return target.Then(code.OpTyped)
	}
	// The grammar also parses F[T](x) and handlers[i](x) as conversions.
	if node.Field("type").Kind() == "generic_type" {
		target = step(target, elementStep, "")
	}
	return target.Then(code.OpCall)
}

func (x *extractor) unary(node tree.Node) *code.Expr {
	operand := x.visit(node.Field("operand"))
	switch node.Field("operator").Text() {
	case "&", "*":
		return operand
	case "<-":
		return step(operand, elementStep, "")
	}
	return nil
}
