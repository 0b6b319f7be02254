package javascript

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/component"
	"chainguard/internal/project/languages"
)

type extractor struct {
	*code.Builder
	typed bool // the file is TypeScript

	this     *code.Expr // what "this" is here; nil if the caller decides
	function *code.Def  // the nearest function with a "this" of its own
	optional bool       // inside "try", where a module may be absent

	nameless    map[*code.Def]int
	assignments []*code.Def
	patches     *code.Def
	patched     map[patch]bool
	guards
}

func extract(b *code.Builder, root tree.Node) {
	x := &extractor{
		Builder: b, typed: languages.IsTypeScript(b.File.Path), this: &code.Expr{Op: code.OpSelf, Tag: tagTopLevel},
		nameless: map[*code.Def]int{}, patched: map[patch]bool{},
		guards: guards{tested: map[string]bool{}, suppressed: map[int]bool{}},
	}
	if isDeclaration(b.File.Path) {
		b.Scope.Flags |= flagAmbient
	}
	if component.Is(b.File.Path) {
		b.Scope.Flags |= flagESM
	}
	b.File.Broken = b.File.Broken && hidesNames(root)
	x.Guard(isMinified(root) || strings.HasSuffix(b.File.Path, ".min.js"), func() { x.children(root) })
	x.resolveAssignments()
	x.applyGuards()
}

func (x *extractor) children(n tree.Node) {
	for child := range n.All() {
		x.visit(child)
	}
}

// visit walks a statement or an expression, and returns the expression's value.
func (x *extractor) visit(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "", "type_annotation", "type_arguments", "jsx_closing_element", "jsx_text":
	case "comment":
		x.directive(n)
	case "import_statement":
		x.importStatement(n)
	case "export_statement":
		x.exportStatement(n)
	case "lexical_declaration", "variable_declaration", "function_declaration", "generator_function_declaration",
		"function_signature", "class_declaration", "abstract_class_declaration", "interface_declaration",
		"type_alias_declaration", "enum_declaration", "module", "internal_module", "ambient_declaration", "import_alias":
		x.declare(n, 0)
	case "statement_block", "switch_body", "for_statement":
		x.block(n, func() { x.children(n) })
	case "for_in_statement":
		x.block(n, func() { x.loop(n) })
	case "catch_clause":
		x.block(n, func() {
			x.bind(n.Field("parameter"), nil, binding{kind: code.Variable, scope: x.Scope})
			x.visit(n.Field("body"))
		})
	case "try_statement":
		outer := x.optional
		x.optional = outer || n.Field("handler").Exists()
		x.children(n)
		x.optional = outer
	case "with_statement":
		x.Guard(true, func() { x.children(n) })
	default:
		return x.expression(n)
	}
	return nil
}

func (x *extractor) block(n tree.Node, visit func()) { x.In(x.Define(code.Block, "", n), visit) }

func (x *extractor) loop(n tree.Node) {
	element := step(stepElement, x.visit(n.Field("right")))
	if !n.Find("of").Exists() {
		element = nil
	}
	how := binding{kind: code.Variable}
	if keyword := n.Field("kind"); keyword.Exists() {
		how.scope = x.scopeFor(keyword.Text())
	}
	x.bind(n.Field("left"), element, how)
	x.visit(n.Field("body"))
}

// scopeFor returns the scope in which a declaration with that keyword binds its names.
func (x *extractor) scopeFor(keyword string) *code.Def {
	if keyword != "var" {
		return x.Scope
	}
	return x.Scope.Enclosing(func(kind code.Kind) bool { return kind != code.Block })
}

// A binding says how the names in a destructuring pattern are defined.
type binding struct {
	kind  code.Kind
	scope *code.Def // nil for an assignment
	flags code.Flags
}

// bind binds the names of a pattern.
func (x *extractor) bind(pattern tree.Node, value *code.Expr, how binding) {
	switch pattern.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		x.bindName(pattern, value, how)
	case "object_pattern":
		for part := range pattern.Children() {
			x.bindProperty(part, value, how)
		}
	case "array_pattern", "rest_pattern", "parenthesized_expression", "non_null_expression":
		for part := range pattern.Children() {
			x.bind(part, nil, how)
		}
	case "assignment_pattern", "object_assignment_pattern":
		x.visit(pattern.Field("right"))
		x.bind(pattern.Field("left"), nil, how)
	case "member_expression", "subscript_expression":
		x.assignMember(pattern, tree.Node{})
	}
}

func (x *extractor) bindName(name tree.Node, value *code.Expr, how binding) {
	def := &code.Def{Kind: how.kind, Name: name.Text(), Flags: how.flags, Value: value, Line: name.Line(), EndLine: name.Line()}
	if value != nil && how.scope != nil && isRequired(value) {
		def.Kind = code.Import
	}
	if how.scope != x.Scope {
		def.Origin = x.Scope
	}
	if how.scope == nil {
		x.assignments = append(x.assignments, def)
	} else {
		how.scope.Add(def)
	}
}

func isRequired(e *code.Expr) bool {
	return e.Op == code.OpModule || (e.Op == code.OpMember && e.X != nil && e.X.Op == code.OpModule)
}

func (x *extractor) bindProperty(part tree.Node, object *code.Expr, how binding) {
	key, target := part, part
	switch part.Kind() {
	case "pair_pattern":
		key, target = part.Field("key"), part.Field("value")
	case "rest_pattern", "object_assignment_pattern":
		x.bind(part, nil, how)
		return
	}
	var value *code.Expr
	if name := x.key(key); name != "" && object != nil && target.Kind() != "assignment_pattern" {
		value = object.Member(name)
		if object.Op == code.OpModule {
			x.Guard(x.optional, func() { x.Refer(code.Imported, value, key) })
		}
	}
	x.bind(target, value, how)
}

// resolveAssignments adds each assignment to the scope that declares its name. An undeclared name becomes a global.
func (x *extractor) resolveAssignments() {
	scopes := make([]*code.Def, len(x.assignments))
	for i, assignment := range x.assignments {
		scope, declared := declaring(assignment.Origin, assignment.Name)
		switch {
		case len(declared) == 0:
			assignment.Flags |= code.Opaque | flagImplicit
			scopes[i] = x.File.Root
		case declared[0].Type == nil || declared[0].Kind.IsCallable():
			assignment.Flags |= declared[0].Flags & flagExported
			scopes[i] = scope
		}
	}
	for i, scope := range scopes {
		if scope != nil {
			scope.Add(x.assignments[i])
		}
	}
}

func declaring(scope *code.Def, name string) (*code.Def, []*code.Def) {
	for ; scope != nil; scope = scope.Parent {
		if defs := code.Filter(scope.Lookup(name), isLexical); len(defs) > 0 {
			return scope, defs
		}
	}
	return nil, nil
}

func isLexical(def *code.Def) bool { return !def.Has(flagMember) }

// key is the name of a property, or "" if it is computed.
func (x *extractor) key(n tree.Node) string {
	if n.Kind() != "computed_property_name" {
		return unquote(n)
	}
	if text, ok := literal(n.Child(0)); ok {
		return text
	}
	x.children(n)
	return ""
}

func unquote(n tree.Node) string {
	if text, ok := literal(n); ok {
		return text
	}
	return n.Text()
}

// literal is the text of a string that has no escape or substitution.
func literal(n tree.Node) (string, bool) {
	text := n.Text()
	isString := n.Kind() == "string" || n.Kind() == "template_string"
	if !isString || len(text) < 2 || strings.Contains(text, `\`) || strings.Contains(text, "${") {
		return "", false
	}
	return text[1 : len(text)-1], true
}
