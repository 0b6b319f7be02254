package javascript

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// A patch is a member that is added to an object outside the object's definition. Which object
// that is cannot be determined, so a patched name is not reported as missing from any object. A
// file's patches are the members of its nameless Extension.
type patch struct {
	name  string
	flags code.Flags
}

func (x *extractor) patch(name string, flags code.Flags, n tree.Node) {
	if x.patched[patch{name, flags}] {
		return
	}
	x.patched[patch{name, flags}] = true
	if x.patches == nil {
		x.patches = x.File.Root.Add(&code.Def{Kind: code.Extension, Line: n.Line(), EndLine: n.Line()})
	}
	x.patches.Add(&code.Def{Kind: code.Field, Name: name, Flags: flags, Line: n.Line(), EndLine: n.Line()})
}

// patchOn notes that target gains a member.
func (x *extractor) patchOn(target tree.Node, name string) {
	var flags code.Flags
	target = bare(target)
	// In the anonymous function that wraps a script, "this" and "root" are the global object.
	inWrapper := x.function == nil || x.function.Name == ""
	if isGlobalObject(target) || (target.Kind() == "this" && inWrapper) || target.Text() == "root" {
		flags = flagGlobal
	}
	x.patch(name, flags, target)
}

// bare strips parentheses and casts.
func bare(n tree.Node) tree.Node {
	for n.Kind() == "parenthesized_expression" || n.Kind() == "as_expression" || n.Kind() == "non_null_expression" {
		n = n.Child(0)
	}
	return n
}

func isGlobalObject(n tree.Node) bool {
	name := n.Text()
	return name == globalObject || name == "window" || name == "global" || name == "self"
}

func isExports(n tree.Node) bool { return n.Text() == "exports" || n.Text() == wholeExport }

// open records that target gains members with unknown names.
func (x *extractor) open(target tree.Node) {
	target = bare(target)
	if isExports(target) {
		x.File.Root.Flags |= code.Open | flagCommonJS
	}
	if isGlobalObject(target) {
		x.patch(globalObject+anyMember, 0, target)
	}
	switch name := target.Field("property").Text(); {
	case target.Kind() == "this" || x.isAliasOfThis(target.Text()):
		x.openSelf(target)
	case target.Kind() == "identifier":
		x.patch(target.Text()+anyMember, 0, target)
	case name == "prototype" || name == "constructor":
		x.open(target.Field("object"))
	case name != "":
		x.patch(name+anyMember, 0, target)
	}
}

func (x *extractor) isAliasOfThis(name string) bool {
	_, defs := declaring(x.Scope, name)
	return len(defs) > 0 && defs[0].Value != nil && defs[0].Value.Op == code.OpSelf
}

func (x *extractor) openSelf(at tree.Node) {
	switch class := x.Scope.Enclosing(code.Kind.IsType); {
	case x.typed:
	case class != nil:
		class.Flags |= code.Open
	case x.this != nil && x.this.Tag == stepPrototype:
		x.patch(x.this.LastName()+anyMember, 0, at)
	case x.function != nil:
		x.function.Flags |= code.Open
	default:
		x.File.Root.Flags |= code.Open
	}
}

// noteUse records a test of n. If n is an exports object or a prototype that is passed elsewhere, it marks it as open.
func (x *extractor) noteUse(n tree.Node) {
	x.noteTested(n)
	if n.Role() == "object" || n.Role() == "left" {
		return
	}
	isWhole := isExports(n) || (n.Text() == "module" && n.Parent().Kind() == "arguments")
	switch {
	case isWhole && !x.File.Root.Has(flagESM) && !isTest(n) && !isDescribed(n):
		x.File.Root.Flags |= code.Open
	case n.Field("property").Text() == "prototype" && !isTest(n) && !isDescribed(n) && !isOnlyRead(n):
		x.open(n)
	}
}

// isDescribed reports whether n is an argument of a call such as defineProperty, whose effect noteMutation records.
func isDescribed(n tree.Node) bool {
	callee := n.Parent().Previous().Text()
	return strings.HasSuffix(callee, ".defineProperty") || (n.Field("property").Text() == "prototype" &&
		(callee == "Object.defineProperties" || callee == "Object.assign"))
}

// isOnlyRead reports whether n is what a new object inherits from or is compared with.
func isOnlyRead(n tree.Node) bool {
	return (n.Parent().Kind() == "arguments" && (n.Parent().Child(0) != n || n.Parent().Previous().Text() == "Object.create")) ||
		n.Parent().Kind() == "binary_expression"
}

// noteMutation handles a call that may add members to its first argument.
func (x *extractor) noteMutation(callee string, arguments tree.Node) {
	target, second := arguments.Child(0), arguments.Child(1)
	name, named := literal(second)
	switch {
	case !target.Exists():
	case !x.typed && (callee == "mock" || callee == "doMock" || (!named && (callee == "stub" || callee == "spy"))):
		x.unchecked = true // a test double has its own members
	case named && target.Kind() != "string" && (callee == "set" || isTestDouble(callee) || strings.HasPrefix(callee, "define")):
		x.patchOn(target, name)
		if isExports(target) {
			x.File.Root.Flags |= flagCommonJS
		}
	case (callee == "assign" || callee == "defineProperties") && hasPlainKeys(second) && !arguments.Child(2).Exists():
		for part := range second.Children() {
			x.patchOn(target, unquote(keyOf(part)))
		}
	case isMutator(callee) || ((callee == "call" || callee == "apply") && x.isConstructing(target)):
		x.open(target)
	case target.Kind() == "this" && x.function != nil && x.function.Name == "constructor" && !x.typed:
		x.function.Parent.Flags |= flagLeaksThis
	}
}

func isTestDouble(callee string) bool {
	return callee == "stub" || callee == "spy" || callee == "spyOn" || callee == "method"
}

// isConstructing recognises "Base.call(this)", which runs another constructor or a mixin on this object.
func (x *extractor) isConstructing(target tree.Node) bool {
	return target.Kind() == "this" && x.function != nil && (x.function.Name == "constructor" || x.function.Kind == code.Function)
}

func keyOf(part tree.Node) tree.Node {
	if part.Kind() == "shorthand_property_identifier" {
		return part
	}
	return part.Child(0)
}

func hasPlainKeys(object tree.Node) bool {
	for part := range object.Children() {
		if part.Kind() == "spread_element" || keyOf(part).Kind() == "computed_property_name" {
			return false
		}
	}
	return object.Kind() == "object"
}

func isMutator(callee string) bool {
	callee = strings.ToLower(callee)
	for _, verb := range [...]string{
		"assign", "extend", "mix", "merge", "define", "inherit", "setprototype", "copy", "decorate",
		"promisifyall", "delegate", "augment", "patch", "install", "defaults", "emitter",
	} {
		if strings.Contains(callee, verb) {
			return true
		}
	}
	return false
}

func (x *extractor) assignment(n tree.Node) *code.Expr {
	target := bare(n.Field("left"))
	value := n.Field("right")
	switch {
	case n.Kind() != "assignment_expression":
		x.visit(value)
		if operator := n.Field("operator").Text(); target.Kind() == "identifier" || operator == "||=" || operator == "??=" {
			x.bind(target, nil, binding{kind: code.Variable})
		} else {
			x.visit(target)
		}
	case target.Kind() == "member_expression" || target.Kind() == "subscript_expression":
		x.assignMember(target, value)
	case target.Text() == "exports":
		x.visit(value)
		if n.Parent().Kind() != "expression_statement" && n.Parent().Field("left").Text() != wholeExport {
			x.File.Root.Flags |= code.Open
		}
	default:
		how := binding{kind: code.Variable}
		if isNullish(value) {
			how.flags = flagUnset
		}
		x.bind(target, x.visit(value), how)
	}
	return nil
}

// assignMember reads "object.name = value". The value may be absent.
func (x *extractor) assignMember(target, value tree.Node) {
	object := target.Field("object")
	name := target.Field("property").Text()
	if index := target.Field("index"); index.Exists() {
		x.visit(index)
		name, _ = literal(index)
	}
	x.visit(object)
	switch {
	case target.Text() == wholeExport:
		x.assignExport(wholeExport, target, value)
		return
	case name == "" || name == "__proto__" || name == "prototype":
		if index := target.Field("index"); index.Kind() != "number" && !namesSymbol(index.Text()) {
			x.open(object)
		}
	case isExports(object):
		x.assignExport(name, target, value)
		return
	case object.Kind() == "this" && x.this != nil && x.this.Op == code.OpSelf && x.this.Tag != tagTopLevel:
		x.assignField(name, target, value)
		return
	default:
		x.patchOn(object, name)
		if object.Kind() == "this" && x.function != nil {
			x.function.Flags |= flagConstructs
		}
		if isFunction(value) && x.Scope == x.File.Root {
			x.attachedFunction(target, value)
			return
		}
	}
	x.visit(value)
}

func isFunction(n tree.Node) bool {
	return n.Kind() == "function_expression" || n.Kind() == "arrow_function" || n.Kind() == "generator_function"
}

// attachedFunction defines "app.use = function" and "View.prototype.render = function" under their
// dotted names. Name resolution never finds those, but the memory's search does.
func (x *extractor) attachedFunction(target, value tree.Node) {
	var this *code.Expr
	if object := target.Field("object"); object.Field("property").Text() == "prototype" {
		this = step(stepPrototype, x.qualified(object.Field("object"), spaceValue))
	}
	name := strings.Replace(target.Text(), ".prototype.", ".", 1)
	x.callable(x.define(code.Method, name, target.Parent(), flagMember), value, this)
}

func (x *extractor) assignExport(name string, target, value tree.Node) {
	root := x.File.Root
	root.Flags |= flagCommonJS
	isAliased := name == wholeExport && target.Parent().Parent().Kind() == "variable_declarator"
	if x.Scope != root || isAliased || !value.Exists() {
		root.Flags |= code.Open
	}
	if x.Scope != root || !value.Exists() {
		x.visit(value)
		return
	}
	for value.Kind() == "assignment_expression" && value.Field("left").Text() == "exports" {
		value = value.Field("right")
	}
	x.exportValue(name, target.Parent(), value)
}

// assignField reads "this.name = value" in a class, which declares a field in JavaScript.
func (x *extractor) assignField(name string, target, value tree.Node) {
	assigned := x.visit(value)
	class := x.Scope.Enclosing(code.Kind.IsType)
	if x.typed || class == nil {
		return
	}
	field := &code.Def{
		Kind: code.Field, Name: name, Flags: flagMember, Value: assigned, Origin: x.Scope,
		Line: target.Line(), EndLine: target.Line(),
	}
	if x.this.Tag == tagStatic {
		field.Flags |= flagStatic
	}
	class.Add(field)
}
