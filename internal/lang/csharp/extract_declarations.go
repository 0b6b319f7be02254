package csharp

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/csharp/assembly"
)

func (x *extractor) declarations(list tree.Node) {
	for n := range list.Children() {
		switch n.Kind() {
		case "using_directive":
			x.using(n)
		case "extern_alias_directive":
			x.Define(code.Import, nameOf(n.Field("name")), n)
		case "namespace_declaration":
			x.In(x.namespace(n), func() { x.declarations(n.Field("body")) })
		case "file_scoped_namespace_declaration":
			x.Scope = x.namespace(n)
			x.Scope.EndLine = list.EndLine()
		case "class_declaration", "struct_declaration", "record_declaration":
			if strings.HasSuffix(extensionClass, " "+n.Field("name").Text()) {
				x.extensionBlock(n)
			} else {
				x.typeDeclaration(code.Class, n)
			}
		case "interface_declaration":
			x.typeDeclaration(code.Interface, n)
		case "enum_declaration":
			x.typeDeclaration(code.Enum, n)
		case "delegate_declaration":
			x.typeDeclaration(code.Class, n)
		default:
			x.Guard(n.HasError(), func() { x.member(n) })
		}
	}
}

// dotted is a name as written, without spaces or type arguments.
func dotted(n tree.Node) string {
	switch n.Kind() {
	case "qualified_name":
		return dotted(n.Field("qualifier")) + "." + dotted(n.Field("name"))
	case "alias_qualified_name":
		return n.Field("alias").Text() + "::" + dotted(n.Field("name"))
	case "generic_name":
		return nameOf(n.Child(0))
	case "identifier":
		return nameOf(n)
	}
	return ""
}

func (x *extractor) using(n tree.Node) {
	name := code.Wildcard
	target := n.Child(0)
	if n.Find("=").Exists() {
		name = nameOf(target)
		target = n.Child(1)
	}
	def := x.Define(code.Import, name, n)
	if n.Find("static").Exists() {
		def.Flags |= flagStaticUsing
	}
	if n.Find("global").Exists() {
		def.Flags |= flagGlobalUsing
		x.Announce(topicGlobalUsing, "")
	}
	if path := dotted(target); path != "" {
		def.Value = code.ModuleNamed(path)
		def.Value.Tag = tag{asUsing, tagOf(cmp.Or(withoutArguments(x.name(target, asType)), def.Value)).arity, x.isConditional(n)}.String()
		x.Guard(x.isConditional(n), func() { x.Refer(code.Imported, def.Value, target) })
	}
}

func (x *extractor) namespace(n tree.Node) *code.Def {
	def := x.Define(code.Namespace, dotted(n.Field("name")), n)
	def.Signature = "namespace " + def.Name
	for name := namespaceOf(def); name != ""; name, _ = splitLast(name) {
		x.Announce(topicNamespace, name)
		x.Announce(topicSegment, name[strings.LastIndexByte(name, '.')+1:])
	}
	return def
}

// declare defines the name that n declares, with its signature and documentation.
func (x *extractor) declare(kind code.Kind, n tree.Node) *code.Def {
	def := x.Define(kind, nameOf(n.Field("name")), n)
	x.describe(def, n)
	return def
}

func (x *extractor) describe(def *code.Def, n tree.Node) {
	def.Signature = code.Signature(n, cmp.Or(n.Field("body"), n.Field("accessors"), n.Field("value")))
	comments := strings.Split(code.CommentAbove(n), "\n")
	def.Doc = strings.Join(slices.DeleteFunc(comments, func(line string) bool { return strings.HasPrefix(line, markIf) }), "\n")
	isShared := hasModifier(n, "public") || hasModifier(n, "protected") || hasModifier(n, "internal")
	if x.Scope.Kind == code.Class && !isShared {
		def.Flags |= flagPrivate
	}
}

func hasModifier(n tree.Node, word string) bool {
	for child := range n.All() {
		if child.Kind() == word || (child.Kind() == "modifier" && child.Text() == word) {
			return true
		}
	}
	return false
}

func (x *extractor) typeDeclaration(kind code.Kind, n tree.Node) {
	def := x.declare(kind, n)
	if !x.Scope.Kind.IsType() {
		x.Announce(topicType, def.Name)
	}
	if hasModifier(n, "partial") {
		def.Flags |= flagPartial
		def.Value = &code.Expr{Op: code.OpApply, Args: x.attributes(n)}
	}
	x.bases(def, n)
	x.In(def, func() {
		def.Flags |= assembly.Numbered(x.typeParameters(n))
		switch parameters := n.Find("parameter_list"); n.Kind() {
		case "delegate_declaration":
			x.synthesized(n, "Invoke", "BeginInvoke", "EndInvoke")
		case "record_declaration":
			x.parameters(code.Field, parameters)
			x.synthesized(n, "Deconstruct", "PrintMembers", "EqualityContract")
		default:
			x.parameters(code.Parameter, parameters)
		}
		x.In(x.Define(code.Block, "", n), func() { x.visit(n.Find("base_list")) })
		x.declarations(n.Field("body"))
	})
}

// synthesized defines members that the compiler adds.
func (x *extractor) synthesized(n tree.Node, names ...string) {
	for _, name := range names {
		x.Define(code.Field, name, n)
	}
}

func (x *extractor) bases(def *code.Def, n tree.Node) {
	switch {
	case def.Kind == code.Enum:
		def.Flags |= assembly.ValueType
		def.Bases = []*code.Expr{systemType("Enum")}
		return
	case n.Kind() == "delegate_declaration":
		def.Bases = []*code.Expr{systemType("MulticastDelegate")}
	case n.Find("struct").Exists():
		def.Flags |= assembly.ValueType
		def.Bases = []*code.Expr{systemType("ValueType")}
	}
	for base := range n.Find("base_list").Children() {
		if base.Kind() != "argument_list" {
			def.Bases = append(def.Bases, x.typeOf(base))
		}
	}
}

// attributes lists the attribute types on a type and its members, any of which
// may ask a source generator for another part.
func (x *extractor) attributes(declaration tree.Node) (types []*code.Expr) {
	seen := map[string]bool{}
	for _, n := range slices.AppendSeq([]tree.Node{declaration}, declaration.Field("body").Children()) {
		for list := range n.Children() {
			for attribute := range list.Children() {
				if name := attribute.Field("name"); attribute.Kind() == "attribute" && !seen[name.Text()] {
					seen[name.Text()] = true
					e := withoutArguments(x.name(name, asType))
					if e != nil && !strings.HasSuffix(e.Name, "Attribute") {
						e.Name += "Attribute"
					}
					types = append(types, e)
				}
			}
		}
	}
	return types
}

func (x *extractor) typeParameters(n tree.Node) (count int) {
	for parameter := range n.Find("type_parameter_list").Children() {
		x.Define(code.TypeParam, nameOf(parameter.Field("name")), parameter).Flags = assembly.Numbered(count)
		count++
	}
	return count
}

func (x *extractor) member(n tree.Node) {
	switch n.Kind() {
	case "global_statement":
		x.topLevelStatement(n)
	case "field_declaration", "event_field_declaration":
		x.fields(n)
	case "enum_member_declaration":
		x.declare(code.Field, n)
		x.visit(n.Field("value"))
	case "property_declaration", "event_declaration":
		// An explicit implementation is not a member under its own name.
		if !n.Find("explicit_interface_specifier").Exists() {
			x.declare(code.Field, n).Type = x.typeOf(n.Field("type"))
		}
		x.callable(x.Define(code.Function, "", n), n)
	case "method_declaration":
		x.method(n)
	case "constructor_declaration":
		def := x.declare(code.Method, n)
		def.Flags |= flagConstructor
		x.callable(def, n)
	default:
		x.callable(x.Define(code.Function, "", n), n)
	}
}

func (x *extractor) fields(n tree.Node) {
	for _, def := range x.variables(code.Field, n.Find("variable_declaration")) {
		x.describe(def, n)
		def.Signature, _, _ = strings.Cut(def.Signature, " =")
	}
}

func (x *extractor) method(n tree.Node) {
	def := x.declare(code.Method, n)
	x.callable(def, n)
	if first := n.Field("parameters").Child(0); hasModifier(first, "this") {
		def.Flags |= assembly.Extends
		def.Value = x.typeOf(first.Field("type"))
		x.Announce(topicExtension, def.Name)
	}
}

// extensionBlock reads C# 14's "extension(T receiver) { ... }". Its members are walked in a scope
// that contains the receiver, and then also defined in the enclosing class.
func (x *extractor) extensionBlock(n tree.Node) {
	block := x.Define(code.Block, "", n)
	x.In(block, func() {
		x.typeParameters(n)
		for receiver := range n.Find("parameter_list").Children() {
			if declared := receiver.Field("type"); declared.Exists() {
				x.Define(code.Parameter, nameOf(receiver.Field("name")), receiver).Type = x.typeOf(declared)
			}
		}
		x.declarations(n.Field("body"))
	})
	for _, member := range block.Members() {
		if member.Kind == code.Method || member.Kind == code.Field {
			x.Scope.Add(&code.Def{
				Kind: member.Kind, Name: member.Name, Flags: assembly.Extends | assembly.InBlock,
				Line: member.Line, EndLine: member.EndLine, Signature: member.Signature, Doc: member.Doc,
			})
			x.Announce(topicExtension, member.Name)
			member.Name = "" // so that it does not hide the class's other members of that name
		}
	}
}

func (x *extractor) topLevelStatement(n tree.Node) {
	if x.topLevel == nil {
		x.topLevel = x.Define(code.Function, "", n)
		x.topLevel.Flags = flagTopLevel
		x.topLevel.Add(&code.Def{Kind: code.Parameter, Name: "args", Type: systemType("Array")})
	}
	x.In(x.topLevel, func() { x.children(n) })
}
