package javascript

import (
	"cmp"
	"strconv"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

const maxSignature = 200

func (x *extractor) declare(n tree.Node, flags code.Flags) {
	name := n.Field("name").Text()
	switch n.Kind() {
	case "lexical_declaration", "variable_declaration":
		for declarator := range n.Children() {
			x.variable(declarator, cmp.Or(n.Field("kind").Text(), "var"), flags)
		}
	case "function_declaration", "generator_function_declaration", "function_signature":
		x.callable(x.define(code.Function, name, n, flags), n, nil)
		if x.Scope.Kind == code.Block && !x.typed {
			// Outside strict mode, the function is also visible after its block.
			x.bindName(n.Field("name"), nil, binding{kind: code.Variable, scope: x.scopeFor("var")})
		}
	case "class_declaration", "abstract_class_declaration":
		x.class(x.define(code.Class, name, n, flags), n)
	case "interface_declaration":
		x.shape(x.define(code.Interface, name, n, flags), n)
	case "type_alias_declaration":
		x.typeAlias(n, flags)
	case "enum_declaration":
		x.enum(x.define(code.Enum, name, n, flags), n.Field("body"))
	case "module", "internal_module":
		x.namespace(n, flags)
	case "ambient_declaration":
		x.ambient(n, flags)
	case "import_alias":
		x.define(code.Import, n.Child(0).Text(), n, flags).Value = x.qualified(n.Child(1), spaceAny)
	}
}

// define adds a definition with the span, signature and comment of its statement.
func (x *extractor) define(kind code.Kind, name string, n tree.Node, flags code.Flags) *code.Def {
	statement := n
	for isWrapper(statement.Parent()) {
		statement = statement.Parent()
	}
	def := x.Define(kind, name, statement)
	def.Flags = flags
	if x.Scope.Kind.IsContainer() {
		def.Signature = signature(n)
		for statement.Previous().Kind() == "decorator" {
			statement = statement.Previous()
		}
		def.Doc = code.CommentAbove(statement)
	}
	return def
}

func isWrapper(n tree.Node) bool {
	switch n.Kind() {
	case "export_statement", "ambient_declaration", "expression_statement":
		return true
	case "lexical_declaration", "variable_declaration":
		return !n.Child(1).Exists()
	}
	return false
}

func signature(n tree.Node) string {
	for _, holder := range []tree.Node{n, n.Field("value"), n.Field("right")} {
		if body := holder.Field("body"); body.Exists() {
			return code.Signature(n, body)
		}
	}
	line, _, _ := strings.Cut(n.Text()[:min(len(n.Text()), maxSignature)], "\n")
	return strings.ToValidUTF8(strings.TrimRight(line, "\r {"), "")
}

func (x *extractor) variable(n tree.Node, keyword string, flags code.Flags) {
	name := n.Field("name")
	value := n.Field("value")
	annotation := n.Field("type")
	how := binding{kind: code.Variable, scope: x.scopeFor(keyword), flags: flags | x.boundByMarkup(keyword)}
	if keyword == "const" {
		how.kind = code.Constant
	}
	switch {
	case name.Kind() == "identifier" && how.scope == x.Scope:
		x.property(x.define(how.kind, name.Text(), n, how.flags), value, annotation)
	case annotation.Exists():
		x.visit(value)
		x.bind(name, x.typeOf(annotation).Then(code.OpTyped), how)
	default:
		x.bind(name, x.visit(value), how)
	}
}

// property sets the value of def. If the value is a function, class or object literal, def
// becomes that definition, unless a declared type overrides it.
func (x *extractor) property(def *code.Def, value, annotation tree.Node) {
	if annotation.Exists() {
		def.Flags |= code.Opaque
	}
	switch value.Kind() {
	case "arrow_function", "function_expression", "generator_function":
		def.Kind = code.Function
		if def.Parent.Kind == code.Class {
			def.Kind = code.Method
		}
		x.callable(def, value, nil)
		return
	case "class":
		def.Kind = code.Class
		x.class(def, value)
		return
	case "object":
		if !annotation.Exists() {
			x.object(def, value)
			return
		}
	case "", "null", "undefined":
		if !annotation.Exists() && def.Kind != code.Field {
			def.Flags |= flagUnset
		}
	}
	def.Value = x.visit(value)
	if def.Type = x.typeOf(annotation); def.Type != nil {
		def.Flags &^= code.Opaque
	}
	if def.Value != nil && isRequired(def.Value) {
		def.Kind = code.Import
	}
}

func (x *extractor) object(def *code.Def, n tree.Node) {
	def.Kind, def.Flags = code.Namespace, def.Flags|flagObject
	if !n.Child(0).Exists() {
		def.Flags |= code.Open // an empty object literal is usually filled later
	}
	x.In(def, func() {
		for part := range n.All() {
			switch part.Kind() {
			case "pair":
				x.property(x.defineMember(code.Field, part.Field("key"), part), part.Field("value"), tree.Node{})
			case "shorthand_property_identifier":
				x.defineMember(code.Import, part, part).Value = x.visit(part)
			case "method_definition":
				x.callable(x.defineMember(code.Method, part.Field("name"), part), part, thisIn(def))
			case "spread_element":
				def.Flags |= code.Open
				x.visit(part)
			case "comment":
				x.directive(part)
			}
		}
	})
}

// thisIn is "this" in a method of an object literal. Only one that a variable holds is likely to be called as it is.
func thisIn(object *code.Def) *code.Expr {
	if !isLexical(object) {
		return nil
	}
	return &code.Expr{Op: code.OpOwn, Tag: stepObject, Name: strconv.Itoa(object.Line)}
}

// defineMember adds a member. A computed name marks its owner as open, unless the name is a symbol.
func (x *extractor) defineMember(kind code.Kind, key, n tree.Node) *code.Def {
	name := x.key(key)
	flags := flagMember
	if (name == "" && !namesSymbol(key.Child(0).Text())) || name == "__proto__" {
		x.Scope.Flags |= code.Open
	}
	if name == "" {
		name = key.Text()
	}
	for token := range n.All() {
		switch token.Kind() {
		case "static", "static get":
			flags |= flagStatic
		case "get":
			flags |= flagGetter
		case "set":
			flags |= flagUnset
		}
	}
	return x.define(kind, name, n, flags)
}

// namesSymbol reports whether a computed key looks like a symbol: Symbol.iterator, inspect.custom, kState.
func namesSymbol(key string) bool {
	return strings.Contains(key, "ymbol") || strings.HasSuffix(key, ".custom") || (strings.HasPrefix(key, "k") && isCapitalised(key[1:]))
}

// callable walks a function. An arrow function keeps the enclosing "this".
func (x *extractor) callable(def *code.Def, n tree.Node, this *code.Expr) {
	outerThis, outerFunction := x.this, x.function
	if n.Kind() != "arrow_function" {
		x.this, x.function = this, def
	}
	x.In(def, func() {
		if name := n.Field("name"); name.Kind() == "identifier" && !bindsItself(def, name) {
			x.Define(code.Variable, name.Text(), name)
		}
		x.typeParameters(n)
		x.parameter(n.Field("parameter"))
		for parameter := range n.Field("parameters").Children() {
			x.parameter(parameter)
		}
		def.Type = x.resultType(n)
		if body := n.Field("body"); body.Kind() == "statement_block" {
			x.children(body)
		} else {
			x.visit(body)
		}
	})
	x.this, x.function = outerThis, outerFunction
}

// bindsItself reports whether the name of a function or class expression already resolves to def inside its body.
func bindsItself(def *code.Def, name tree.Node) bool {
	return name.Text() == def.Name && isLexical(def)
}

func (x *extractor) resultType(n tree.Node) *code.Expr {
	for _, field := range []string{"return_type", "type"} {
		if annotation := n.Field(field); annotation.Exists() {
			return x.typeOf(annotation)
		}
	}
	if n.Find("async").Exists() && !n.Find("*").Exists() {
		return builtinType("Promise")
	}
	return nil
}

func (x *extractor) parameter(n tree.Node) {
	how := binding{kind: code.Parameter, scope: x.Scope}
	if n.Kind() != "required_parameter" && n.Kind() != "optional_parameter" {
		x.bind(n, nil, how)
		return
	}
	x.visit(n.Field("value"))
	pattern := n.Field("pattern")
	value := x.typeOf(n.Field("type")).Then(code.OpTyped)
	if pattern.Kind() == "this" {
		// Resolve the type here, because the body's scopes may shadow its name or lack an anonymous type.
		x.Define(code.Parameter, "this", n).Value = value
		x.this = code.Name("this")
		return
	}
	x.bind(pattern, value, how)
	isField := n.Find("accessibility_modifier").Exists() || n.Find("readonly").Exists() || n.Find("override_modifier").Exists()
	if class := x.Scope.Parent; isField && class.Kind == code.Class {
		x.In(class, func() { x.defineMember(code.Field, pattern, n).Type = x.typeOf(n.Field("type")) })
	}
}

func (x *extractor) class(def *code.Def, n tree.Node) {
	for part := range n.Find("class_heritage").Children() {
		switch part.Kind() {
		case "implements_clause":
		case "extends_clause":
			def.Bases = append(def.Bases, x.use(code.Mentioned, part.Field("value")))
		default:
			def.Bases = append(def.Bases, x.use(code.Mentioned, part))
		}
	}
	if !x.typed && (n.Find("decorator").Exists() || n.Parent().Find("decorator").Exists()) {
		def.Flags |= code.Open
	}
	x.visit(n.Find("decorator"))
	outerThis, outerFunction := x.this, x.function
	x.In(def, func() {
		if name := n.Field("name"); name.Exists() && !bindsItself(def, name) {
			x.Define(code.Variable, name.Text(), name)
		}
		x.typeParameters(n)
		x.function = nil
		x.members(n.Field("body"))
	})
	x.this, x.function = outerThis, outerFunction
}

// members walks the body of a class, an interface or an object type.
func (x *extractor) members(body tree.Node) {
	for n := range body.All() {
		key := n.Field("name")
		if n.HasError() && !n.Field("body").Exists() && !n.Field("type").HasError() {
			x.Scope.Flags |= code.Open
		}
		switch n.Kind() {
		case "method_definition", "method_signature", "abstract_method_signature":
			method := x.defineMember(code.Method, key, n)
			x.callable(method, n, selfOf(method))
			if method.Name == "constructor" && method.Has(flagReturns) && !x.typed {
				x.Scope.Flags |= code.Open
			}
		case "field_definition", "public_field_definition", "property_signature":
			if !key.Exists() {
				key = n.Field("property")
			}
			field := x.defineMember(code.Field, key, n)
			x.this = selfOf(field)
			x.property(field, n.Field("value"), n.Field("type"))
		case "class_static_block":
			x.this = &code.Expr{Op: code.OpSelf, Tag: tagStatic}
			x.callable(x.Define(code.Function, "", n), n, x.this)
		case "call_signature":
			x.callable(x.define(code.Method, callSignature, n, flagMember), n, nil)
		case "construct_signature":
			x.callable(x.define(code.Method, constructSignature, n, flagMember), n, nil)
		case "index_signature":
			if n.Field("index_type").Text() != "number" {
				x.Scope.Flags |= code.Open
			}
		case "comment":
			x.directive(n)
		case "decorator":
			x.this = nil
			x.visit(n)
		}
	}
}

func selfOf(member *code.Def) *code.Expr {
	if member.Has(flagStatic) {
		return &code.Expr{Op: code.OpSelf, Tag: tagStatic}
	}
	return &code.Expr{Op: code.OpSelf}
}

func (x *extractor) enum(def *code.Def, body tree.Node) {
	x.In(def, func() {
		for member := range body.Children() {
			name := member
			if member.Kind() == "enum_assignment" {
				name = member.Child(0)
			}
			x.define(code.Field, unquote(name), member, flagExported)
		}
	})
}
