package python

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

func (x extractor) function(n tree.Node) {
	kind := code.Function
	body := n.Field("body")
	if x.Scope.Kind == code.Class && n.Kind() != "lambda" {
		kind = code.Method
	}
	def := x.declare(kind, n)
	x.noteMagic(def.Name, n)
	def.Type = declaredType(n.Field("return_type"))
	if n.Find("async").Exists() {
		def.Flags |= flagAsync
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
	takesSelf := kind == code.Method && !slices.Contains(decorators, "staticmethod") && !isPlainFunction(n)
	for parameter := range n.Field("parameters").Children() {
		x.visit(parameter.Field("value"))
		x.parameter(def, parameter, takesSelf)
		takesSelf = false
	}
	x.In(def, func() { x.visit(body) })
}

// isPlainFunction reports whether a function in a class body is not meant as a method, as in a migration's RunPython(fill):
// its first parameter has another name than usual, and the body of the class calls it or passes it on.
func isPlainFunction(n tree.Node) bool {
	if first := n.Field("parameters").Child(0).Text(); first == "self" || first == "cls" || n.Parent().Kind() != "block" {
		return false
	}
	name := n.Field("name").Text()
	var uses func(tree.Node) bool
	uses = func(parent tree.Node) bool {
		for child := range parent.Children() {
			if (child.Kind() == "identifier" && child.Text() == name && child.Role() != "attribute") ||
				(child.Kind() != "function_definition" && uses(child)) {
				return true
			}
		}
		return false
	}
	return uses(n.Parent())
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
		def.Type = declaredType(n.Field("type"))
		def.Origin = x.Scope
	case isSelf:
		def.Value = &code.Expr{Op: code.OpSelf}
	}
}

func (x extractor) class(n tree.Node) {
	def := x.declare(code.Class, n)
	// Type holds the metaclass, and as its Args the decorators whose effect is not known by name.
	makers := &code.Expr{Op: code.OpOwn}
	for i, decorator := range decoratorsOf(n) {
		switch decorator {
		case "dataclass":
			def.Flags |= flagRecord
		case "define", "frozen", "mutable", "attrs", "s":
			def.Flags |= flagRecord | flagRebuilt
		case "register":
			def.Flags |= flagGainsData
		case "final", "total_ordering", "runtime_checkable", "deprecated", "implementer", "deconstructible", "method_decorator",
			"mark", "skip", "skipIf", "skipUnless", "patch", "override_settings":
		default:
			def.Flags |= flagGainsData
			def.Type, makers.Args = makers, append(makers.Args, decoratorAt(n, i))
		}
	}
	for base := range n.Field("superclasses").Children() {
		x.visit(base)
		if base.Kind() != "keyword_argument" {
			x.refer(code.Mentioned, base)
			def.Bases = append(def.Bases, annotation(base))
		} else if base.Field("name").Text() == "metaclass" && expression(base.Field("value")).LastName() != "ABCMeta" {
			def.Flags |= flagMetaclass
			def.Type, makers.X = makers, expression(base.Field("value"))
		}
	}
	x.In(def, func() { x.visit(n.Field("body")) })
	x.noteNeeds(def)
}

// noteRead records the attributes that a class reads from self or cls, and marks it as a
// mixin if it calls super() without a real base class.
func (x extractor) noteRead(attribute tree.Node) {
	object := attribute.Field("object").Text()
	name := attribute.Field("attribute").Text()
	if (object != "self" && object != "cls" && object != "super()") || isDunder(name) {
		return
	}
	switch class := x.Scope.Enclosing(code.Kind.IsType); {
	case class == nil:
	case object != "super()" && (attribute.Role() != "function" || (isTestCaseMember(name) && !strings.HasPrefix(class.Name, "Test"))):
		x.reads[class] = append(x.reads[class], name)
	case object == "super()" && !slices.ContainsFunc(class.Bases, func(base *code.Expr) bool { return !isEmptyBase(base.LastName()) }):
		class.Flags |= flagMixin
	}
}

// noteNeeds records the signs that a class relies on members of classes that it does not inherit
// from. The attributes that it reads but never sets become the Args of its Value.
func (x extractor) noteNeeds(class *code.Def) {
	if words.ContainsAny(strings.ToLower(class.Name+" "+class.Doc), "mixin", "mix-in", "mixed in") {
		class.Flags |= flagMixin
	}
	class.Value = &code.Expr{Op: code.OpOwn}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(x.reads[class]))) {
		if len(class.Lookup(name)) == 0 {
			class.Value.Args = append(class.Value.Args, code.Name(name))
		}
	}
	if class.Value.Args == nil {
		class.Value = nil
	}
}

func isTestCaseMember(name string) bool {
	rest, asserts := strings.CutPrefix(name, "assert")
	return (asserts && rest != "" && rest[0] != '_') || name == "subTest" || name == "addCleanup" || name == "skipTest"
}

func isEmptyBase(name string) bool {
	return name == "object" || name == "ABC" || name == "Generic" || name == "Protocol"
}

func (x extractor) declare(kind code.Kind, n tree.Node) *code.Def {
	def := x.Define(kind, n.Field("name").Text(), n)
	body := n.Field("body")
	def.Signature = code.Signature(n, n.Find(":"))
	def.Doc = docstring(body)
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
			if strings.HasPrefix(child.Text(), "@pytest.mark.") {
				names = append(names, "mark")
			} else if child.Kind() == "decorator" {
				names = append(names, expression(child.Child(0)).LastName())
			}
		}
	}
	return names
}

// decoratorAt returns the function that a decorator names, without its arguments.
func decoratorAt(definition tree.Node, i int) *code.Expr {
	decorator := definition.Parent().Child(i).Child(0)
	if decorator.Kind() == "call" {
		decorator = decorator.Field("function")
	}
	return expression(decorator)
}

func docstring(body tree.Node) string {
	if first := body.Child(0); first.Kind() == "expression_statement" && first.Child(0).Kind() == "string" {
		return strings.TrimSpace(first.Child(0).Find("string_content").Text())
	}
	return ""
}
