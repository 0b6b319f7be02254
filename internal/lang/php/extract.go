package php

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

type extractor struct {
	*code.Builder
	namespace  *code.Def
	namespaces map[string]*code.Def
	imports    map[string]*code.Expr // keyed by mark and lower-case alias
	untyped    map[string]*code.Def  // the current class's properties that declare no type
	optional   map[string]bool       // the lower-case names whose existence the file tests
	probing    map[*code.Def]bool    // the scopes that test what is installed
}

func extract(b *code.Builder, root tree.Node) {
	x := &extractor{
		Builder: b, namespace: b.File.Root, namespaces: map[string]*code.Def{}, imports: map[string]*code.Expr{},
		optional: map[string]bool{}, probing: map[*code.Def]bool{},
	}
	x.children(root)
	x.applyGuards()
}

func (x *extractor) children(n tree.Node) {
	for child := range n.All() {
		x.walk(child)
	}
}

// walk visits a node. It returns the node's value if that can be determined, or else nil.
func (x *extractor) walk(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "comment":
		x.inlineDoc(n)
	case "namespace_definition":
		x.enterNamespace(n)
	case "namespace_use_declaration":
		x.useDeclaration(n)
	case "class_declaration", "interface_declaration", "trait_declaration", "enum_declaration":
		x.namedClass(n)
	case "function_definition":
		x.In(x.namespace, func() { x.function(code.Function, n) })
	case "anonymous_function_creation_expression", "arrow_function":
		x.function(code.Function, n)
	case "const_declaration":
		x.constants(n)
	case "attribute_list":
		// An attribute's class is loaded only through reflection, so it need not exist.
	case "variable_name":
		if n.Text() == "$this" {
			return &code.Expr{Op: code.OpSelf}
		}
		return code.Name(n.Text())
	case "parenthesized_expression", "clone_expression", "argument":
		var last *code.Expr
		for child := range n.Children() {
			last = x.walk(child)
		}
		return last
	case "assignment_expression":
		return x.assignment(n)
	case "function_call_expression":
		return x.functionCall(n)
	case "object_creation_expression":
		return x.creation(n)
	case "member_call_expression", "nullsafe_member_call_expression":
		return x.methodCall(x.walk(n.Field("object")), n, tagMethod)
	case "scoped_call_expression":
		return x.methodCall(x.classOperand(n.Field("scope")), n, tagStatic)
	case "member_access_expression", "nullsafe_member_access_expression":
		return x.property(x.walk(n.Field("object")), n.Field("name"), "name")
	case "scoped_property_access_expression":
		return x.property(x.classOperand(n.Field("scope")), n.Field("name"), "variable_name")
	case "class_constant_access_expression":
		return x.classConstant(n)
	case "binary_expression":
		if left := x.walk(n.Field("left")); strings.EqualFold(n.Field("operator").Text(), "instanceof") {
			x.narrow(left)
		}
		x.walk(n.Field("right"))
	default:
		x.note(n)
		x.children(n)
	}
	return nil
}

// note records what a node binds or loads. The caller visits its children.
func (x *extractor) note(n tree.Node) {
	switch n.Kind() {
	case "foreach_statement":
		x.forget(n.Child(1))
	case "global_declaration", "by_ref", "reference_assignment_expression":
		x.forget(n)
	case "static_variable_declaration", "augmented_assignment_expression":
		x.forget(n.Child(0))
	case "catch_clause":
		caught := x.declaredType(n.Field("type"))
		if name := n.Field("name"); name.Exists() {
			x.Define(code.Variable, name.Text(), name).Type = caught
		}
	case "include_expression", "include_once_expression", "require_expression", "require_once_expression":
		x.include(n)
	case "name":
		if strings.HasPrefix(n.Text(), "PHP_") && strings.Contains(n.Text(), "VERSION") {
			x.probing[x.Scope] = true
		}
	}
}

// forget makes the value of every variable in a target unknown.
func (x *extractor) forget(target tree.Node) {
	switch target.Kind() {
	case "variable_name":
		x.Define(code.Variable, target.Text(), target)
	case "member_access_expression":
		x.assignProperty(target, nil)
	case "subscript_expression", "scoped_property_access_expression":
	default:
		for child := range target.Children() {
			x.forget(child)
		}
	}
}

func (x *extractor) assignment(n tree.Node) *code.Expr {
	left, right := n.Field("left"), n.Field("right")
	x.walk(left)
	value := x.walk(right)
	switch {
	case strings.EqualFold(right.Text(), "null"):
	case left.Kind() == "variable_name":
		x.Define(code.Variable, left.Text(), left).Value = value
	case left.Kind() == "member_access_expression":
		x.assignProperty(left, value)
	default:
		x.forget(left)
	}
	return value
}

// assignProperty infers the type of an untyped property from the values that the class stores in it.
func (x *extractor) assignProperty(target tree.Node, value *code.Expr) {
	declared := x.untyped["$"+target.Field("name").Text()]
	if declared == nil || target.Field("object").Text() != "$this" {
		return
	}
	if !declared.Has(flagPrivate) {
		value = hinted(value.Then(code.OpTyped))
	}
	if declared.Origin != nil {
		declared = declared.Parent.Add(&code.Def{Kind: code.Field, Name: declared.Name, Line: declared.Line, EndLine: declared.EndLine})
	}
	declared.Value, declared.Origin = value, x.Scope
}

func (x *extractor) arguments(call tree.Node) (values []*code.Expr) {
	for argument := range call.Find("arguments").Children() {
		values = append(values, x.walk(argument))
	}
	return values
}

// result returns the value of a call, or nil for f(...), which only creates a closure.
func result(callee *code.Expr, call tree.Node) *code.Expr {
	if call.Find("arguments").Find("variadic_placeholder").Exists() {
		return nil
	}
	return callee.Then(code.OpCall)
}

func (x *extractor) functionCall(n tree.Node) *code.Expr {
	name := n.Field("function")
	values := x.arguments(n)
	if !isName(name) {
		x.walk(name)
		return nil
	}
	switch strings.ToLower(name.Text()) {
	case "eval":
		x.File.Root.Flags |= code.Open
		return nil
	case "isset", "empty", "die", "exit", "unset", "list", "array", "clone", "print", "__halt_compiler":
		return nil
	}
	callee := x.functionName(name.Text())
	x.referToName(code.Called, callee, name)
	x.noteCall(callee.Name, n, values)
	return result(callee, n)
}

func (x *extractor) methodCall(receiver *code.Expr, n tree.Node, tag string) *code.Expr {
	name := n.Field("name")
	values := x.arguments(n)
	if name.Kind() != "name" || name.Previous().Kind() == "{" {
		x.walk(name)
		return nil
	}
	callee := member(receiver, name.Text(), tag)
	x.Refer(code.Called, callee, name)
	if strings.Contains(strings.ToLower(callee.Name), "instanceof") {
		x.narrow(values...)
	}
	return result(callee, n)
}

func (x *extractor) property(receiver *code.Expr, name tree.Node, plainKind string) *code.Expr {
	if name.Kind() != plainKind {
		x.walk(name)
		return nil
	}
	return member(receiver, "$"+strings.TrimPrefix(name.Text(), "$"), "")
}

// classOperand converts the operand before "::".
func (x *extractor) classOperand(n tree.Node) *code.Expr {
	if !isName(n) && n.Kind() != "relative_scope" {
		return x.walk(n)
	}
	class := x.className(n.Text())
	x.referToName(code.Mentioned, class, n)
	return class
}

func (x *extractor) classConstant(n tree.Node) *code.Expr {
	owner, name := n.Child(0), n.Child(1)
	if strings.EqualFold(name.Text(), "class") {
		// "::class" does not load the class. On an object, it is a test of its type.
		if isName(owner) {
			x.qualify(owner.Text())
		}
		x.narrow(x.walk(owner))
		return nil
	}
	constant := member(x.classOperand(owner), name.Text(), tagConstant)
	if strings.HasSuffix(n.Text(), "}") {
		return nil
	}
	x.Refer(code.Mentioned, constant, name)
	return constant
}

func (x *extractor) creation(n tree.Node) *code.Expr {
	x.arguments(n)
	if n.Find("declaration_list").Exists() {
		x.In(x.namespace, func() { x.class(x.Define(code.Class, "", n), n) })
		return nil
	}
	name := n.Child(0)
	if !isName(name) {
		x.walk(name)
		return nil
	}
	class := x.className(name.Text())
	x.referToName(code.Constructed, class, name)
	if class != nil && class.Op == code.OpSelf && class.Tag == "" {
		return class
	}
	return class.Then(code.OpNew)
}
