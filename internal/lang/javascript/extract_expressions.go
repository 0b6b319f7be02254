package javascript

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

func (x *extractor) expression(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "identifier", "shorthand_property_identifier":
		x.noteUse(n)
		return code.Name(n.Text())
	case "this":
		return x.self()
	case "super":
		return step(stepSuper, x.self())
	case "member_expression", "nested_identifier":
		return x.member(n)
	case "call_expression":
		return x.call(n)
	case "new_expression":
		class := x.use(code.Constructed, n.Field("constructor"))
		x.visit(n.Field("arguments"))
		return class.Then(code.OpNew)
	case "jsx_opening_element", "jsx_self_closing_element":
		x.element(n)
	case "assignment_expression", "augmented_assignment_expression":
		return x.assignment(n)
	case "parenthesized_expression", "non_null_expression", "satisfies_expression":
		return x.visit(n.Child(0))
	case "as_expression":
		return x.cast(n.Child(0), n.Child(1))
	case "type_assertion":
		return x.cast(n.Child(1), n.Child(0).Child(0))
	case "await_expression":
		return x.await(n.Child(0))
	case "arrow_function", "function_expression", "generator_function", "method_definition":
		x.key(n.Field("name"))
		x.callable(x.Define(code.Function, "", n), n, nil)
	case "class":
		x.class(x.defineNameless(code.Class, n), n)
	default:
		x.noteTest(n)
		x.children(n)
		return literalValue(n)
	}
	return nil
}

func literalValue(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "string", "template_string":
		return builtinType("String")
	case "number":
		if !strings.HasSuffix(n.Text(), "n") {
			return builtinType("Number")
		}
	case "array":
		return builtinType("Array")
	case "regex":
		return builtinType("RegExp")
	}
	return nil
}

// self returns a copy of the current "this", because an Expr must not be shared between scopes.
func (x *extractor) self() *code.Expr {
	if x.thisIsComponent() {
		return nil
	}
	return clone(x.this)
}

func clone(e *code.Expr) *code.Expr {
	if e == nil {
		return nil
	}
	copied := *e
	copied.X = clone(e.X)
	return &copied
}

func (x *extractor) cast(value, target tree.Node) *code.Expr {
	original := x.visit(value)
	if !target.Exists() || target.Text() == "const" {
		return original
	}
	return x.typeOf(target).Then(code.OpTyped)
}

func (x *extractor) await(operand tree.Node) *code.Expr {
	if operand.Kind() == "call_expression" && operand.Field("function").Kind() == "import" {
		return x.load(operand, "")
	}
	return step(stepAwait, x.visit(operand))
}

func (x *extractor) member(n tree.Node) *code.Expr {
	x.noteUse(n)
	return shortened(x.visit(n.Field("object"))).Member(n.Field("property").Text())
}

// shortened returns nil for a very long member chain, because resolving one takes quadratic time.
func shortened(e *code.Expr) *code.Expr {
	const maxSteps = 24
	steps := 0
	for link := e; link != nil; link = link.X {
		steps++
	}
	if steps > maxSteps {
		return nil
	}
	return e
}

// use walks a callee, and records references to it and to the plain name that it starts from.
func (x *extractor) use(how code.Use, callee tree.Node) *code.Expr {
	value := x.visit(callee)
	for callee.Kind() == "non_null_expression" || callee.Kind() == "await_expression" {
		callee = callee.Child(0)
	}
	switch callee.Kind() {
	case "identifier":
		x.Refer(how, code.Name(callee.Text()), callee)
	case "member_expression":
		start := callee
		for start.Kind() == "member_expression" {
			start = start.Field("object")
		}
		if start.Kind() == "identifier" {
			x.Refer(code.Mentioned, code.Name(start.Text()), start)
		}
		if value != nil && value.Op == code.OpMember {
			x.Refer(how, value, callee.Field("property"))
		}
	}
	return value
}

func (x *extractor) call(n tree.Node) *code.Expr {
	callee := n.Field("function")
	arguments := n.Field("arguments")
	switch {
	case callee.Kind() == "import":
		x.load(n, "")
		return nil
	case callee.Text() == "require" && !x.isParameter("require"):
		x.File.Root.Flags |= flagRequires
		return x.load(n, tagRequire)
	case callee.Kind() == "await_expression":
		// The grammar reads "await f<T>()" as a call of "await f".
		value := x.use(code.Called, callee.Child(0))
		x.visit(arguments)
		return step(stepAwait, value.Then(code.OpCall))
	}
	value := x.use(code.Called, callee)
	name := value.LastName()
	x.noteCall(n, name, value)
	x.noteMutation(name, arguments)
	x.Guard(expectsFailure(name, arguments), func() { x.visit(arguments) })
	return value.Then(code.OpCall)
}

func (x *extractor) isParameter(name string) bool {
	_, defs := declaring(x.Scope, name)
	return len(defs) > 0 && defs[0].Kind == code.Parameter
}

// element records a reference to a JSX component. A plain lower-case name is an HTML tag instead.
func (x *extractor) element(n tree.Node) {
	for child := range n.Children() {
		if child.Role() != "name" {
			x.visit(child)
		} else if child.Kind() == "member_expression" || (isCapitalised(child.Text()) && !strings.Contains(child.Text(), "-")) {
			x.use(code.Called, child)
		}
	}
}
