package rust

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

const (
	public      = code.FirstLanguageFlag << iota // any form of pub
	inFile                                       // "mod name;": its Value holds its #[path], if any
	constructor                                  // a tuple or unit struct, whose name is also a value
	async
	externCrate
	traitImpl
	conditional // an item under #[cfg]
	inMacro     // a scope for the arguments of a macro
	statement   // a macro call in a function's body
	attribute   // a derive or attribute macro; its Type names the item
	holdsItems  // a macro call whose arguments were read as items
	hoisted     // one of those items, which is defined beside the call
	usedAsType  // an import that the file uses where only a type can stand
	neverNamed  // an import that the file does not name again, as is usual for a trait
)

// Rust's namespaces, used as an Expr's Tag. The value namespace has an empty Tag.
const (
	typeSpace   = "t"
	anySpace    = "a" // the end of a use path
	fieldSpace  = "f"
	methodSpace = "m" // after a dot
)

type extractor struct {
	*code.Builder
	imports *importUses
}

func extract(b *code.Builder, root tree.Node) {
	x := extractor{b, &importUses{}}
	x.items(root)
	x.imports.mark(root)
}

func (x extractor) items(list tree.Node) {
	for node := range list.Children() {
		if node.Kind() == "expression_statement" {
			node = node.Child(0)
		}
		if node.Kind() == "macro_invocation" {
			x.macroCall(node)
		} else if !x.item(node) {
			x.visit(node)
		}
	}
}

// item walks node if it is an item, and reports whether it was.
func (x extractor) item(node tree.Node) bool {
	if node.Kind() != "attribute_item" && isNeverCompiled(node) {
		return true
	}
	switch node.Kind() {
	case "function_item", "function_signature_item":
		x.function(node)
	case "struct_item", "union_item":
		x.structure(node)
	case "enum_item":
		x.enum(node)
	case "trait_item":
		x.trait(node)
	case "impl_item":
		x.impl(node)
	case "mod_item":
		x.module(node)
	case "foreign_mod_item":
		x.items(node.Field("body"))
	case "const_item", "static_item":
		def := x.declare(code.Constant, node)
		def.Type = x.typeOf(node.Field("type"))
		x.In(def, func() { x.visit(node.Field("value")) })
	case "type_item", "associated_type":
		x.alias(node)
	case "use_declaration":
		flags := visibility(node)
		if isConditional(node) {
			flags |= conditional
		}
		x.Guard(flags&conditional != 0, func() { x.useTree(node.Field("argument"), nil, flags) })
	case "extern_crate_declaration":
		x.externCrate(node)
	case "macro_definition":
		x.macroDefinition(node)
	case "attribute_item", "inner_attribute_item":
	default:
		return false
	}
	return true
}

// nameOf drops the prefix of a raw identifier.
func nameOf(node tree.Node) string { return strings.TrimPrefix(node.Text(), "r#") }

func visibility(node tree.Node) code.Flags {
	if node.Find("visibility_modifier").Exists() {
		return public
	}
	return 0
}

func (x extractor) declare(kind code.Kind, node tree.Node) *code.Def {
	def := x.Define(kind, nameOf(node.Field("name")), node)
	def.Signature = code.Signature(node, node.Field("body"))
	def.Flags = visibility(node)
	if !kind.IsCallable() {
		def.Signature, _, _ = strings.Cut(def.Signature, "\n")
	}
	x.annotate(def, node)
	return def
}

func (x extractor) function(node tree.Node) {
	kind := code.Function
	if x.Scope.Kind == code.Extension || x.Scope.Kind == code.Trait {
		kind = code.Method
	}
	def := x.declare(kind, node)
	if node.Find("function_modifiers").Find("async").Exists() {
		def.Flags |= async
	}
	x.In(def, func() {
		x.typeParameters(node)
		def.Type = x.typeOf(node.Field("return_type"))
		x.parameters(node.Field("parameters"))
		if boundsSelf(node) {
			// Bounds on Self give self more methods than its type has.
			x.bind(node, &code.Def{Name: "self"})
		}
		x.visit(node.Field("body"))
	})
}

// boundsSelf reports whether an item's where clause may give Self more methods.
func boundsSelf(item tree.Node) bool {
	for predicate := range item.Find("where_clause").Children() {
		left := predicate.Field("left").Text()
		for bound := range predicate.Field("bounds").Children() {
			if strings.Contains(left, "Self") && bound.Kind() != "lifetime" && !listed(" Sized Send Sync Unpin ", bound.Text()) {
				return true
			}
		}
	}
	return false
}

func (x extractor) parameters(list tree.Node) {
	var locals []*code.Def
	for parameter := range list.Children() {
		switch parameter.Kind() {
		case "self_parameter":
			locals = append(locals, &code.Def{Name: "self", Value: &code.Expr{Op: code.OpSelf}})
		case "parameter":
			declared := x.typeOf(parameter.Field("type")).Then(code.OpTyped)
			locals = append(locals, bindings(parameter.Field("pattern"), declared)...)
		case "attribute_item":
		default:
			locals = append(locals, bindings(parameter, nil)...)
		}
	}
	x.bind(list, locals...)
}

func (x extractor) typeParameters(owner tree.Node) {
	for parameter := range owner.Field("type_parameters").Children() {
		if name := parameterName(parameter); name != "" {
			x.Define(code.TypeParam, name, parameter)
		}
	}
}

func parameterName(node tree.Node) string {
	for node.Exists() && node.Kind() != "lifetime" && node.Kind() != "attribute_item" {
		if strings.HasSuffix(node.Kind(), "identifier") {
			return nameOf(node)
		}
		node = node.Child(0)
	}
	return ""
}

func (x extractor) structure(node tree.Node) {
	def := x.declare(code.Class, node)
	body := node.Field("body")
	if body.Kind() != "field_declaration_list" {
		def.Flags |= constructor
	}
	x.In(def, func() {
		x.typeParameters(node)
		position := byte('0')
		for field := range body.Children() {
			if field.Kind() == "field_declaration" {
				x.declare(code.Field, field).Type = x.typeOf(field.Field("type"))
			} else if field.Role() == "type" && position <= '9' {
				x.Define(code.Field, string(position), field).Type = x.typeOf(field)
				position++
			}
		}
	})
}

func (x extractor) enum(node tree.Node) {
	x.In(x.declare(code.Enum, node), func() {
		x.typeParameters(node)
		for variant := range node.Field("body").Children() {
			if variant.Kind() == "enum_variant" {
				def := x.declare(code.Field, variant)
				def.Type = typeName("Self")
				def.Flags = public
			}
		}
	})
}

func (x extractor) trait(node tree.Node) {
	def := x.declare(code.Trait, node)
	if boundsSelf(node) {
		def.Flags |= code.Open
	}
	x.In(def, func() {
		x.typeParameters(node)
		for bound := range node.Field("bounds").Children() {
			if bound.Kind() != "lifetime" {
				def.Bases = append(def.Bases, x.typeOf(bound))
			}
		}
		x.items(node.Field("body"))
	})
}

func (x extractor) impl(node tree.Node) {
	def := x.Define(code.Extension, "", node)
	def.Signature = code.Signature(node, node.Field("body"))
	x.In(def, func() {
		x.typeParameters(node)
		def.Type = x.typeOf(node.Field("type"))
		def.Name = lastSegment(def.Type.LastName())
		if trait := node.Field("trait"); trait.Exists() {
			def.Bases = []*code.Expr{x.typeOf(trait)}
			def.Flags = traitImpl
		}
	})
	x.annotate(def, node)
	x.In(def, func() { x.items(node.Field("body")) })
	// Outlines omit function bodies, but an impl inside one applies everywhere, so the type is marked as open.
	if x.Scope.Kind != code.Module && (!def.Has(traitImpl) || isDeref(def)) {
		moduleOf(x.Scope).Add(&code.Def{Kind: code.Extension, Name: def.Name, Flags: code.Open, Line: def.Line, EndLine: def.Line})
	}
}

func isDeref(impl *code.Def) bool {
	return impl.Has(traitImpl) && len(impl.Lookup("deref")) > 0
}

func moduleOf(scope *code.Def) *code.Def {
	return scope.Enclosing(func(kind code.Kind) bool { return kind == code.Module })
}

func (x extractor) module(node tree.Node) {
	def := x.declare(code.Module, node)
	if !node.Field("body").Exists() {
		def.Flags |= inFile
	}
	x.In(def, func() { x.items(node.Field("body")) })
}

func (x extractor) alias(node tree.Node) {
	def := x.declare(code.Alias, node)
	x.In(def, func() {
		x.typeParameters(node)
		def.Value = x.typeOf(node.Field("type"))
	})
	// Only the first type argument is tracked, so an alias must pass its first parameter on as
	// its target's first argument.
	if parameters := def.Members(); len(parameters) > 0 && def.Value != nil {
		if args := def.Value.Args; len(args) == 0 || args[0] == nil || args[0].Op != code.OpName || args[0].Name != parameters[0].Name {
			def.Flags |= code.Opaque
		}
	}
}

func (x extractor) externCrate(node tree.Node) {
	def := x.Define(code.Import, nameOf(node.Field("name")), node)
	def.Value = code.ModuleNamed(def.Name)
	def.Flags = visibility(node) | externCrate
	def.Value.Tag = crateName
	if alias := node.Field("alias"); alias.Exists() {
		def.Name = nameOf(alias)
	}
	x.Guard(isConditional(node), func() { x.Refer(code.Imported, def.Value, node.Field("name")) })
}

func (x extractor) useTree(node tree.Node, prefix *code.Expr, flags code.Flags) {
	define := func(name string, value *code.Expr) {
		def := x.Define(code.Import, name, node)
		def.Value, def.Flags = value, flags
		x.imports.defs = append(x.imports.defs, def)
	}
	switch node.Kind() {
	case "use_list":
		for branch := range node.Children() {
			x.useTree(branch, prefix, flags)
		}
	case "scoped_use_list":
		x.useTree(node.Field("list"), x.usePath(node.Field("path"), prefix, typeSpace), flags)
	case "use_wildcard":
		define(code.Wildcard, x.usePath(node.Child(0), prefix, typeSpace))
	case "use_as_clause":
		define(nameOf(node.Field("alias")), x.usePath(node.Field("path"), prefix, anySpace))
	default:
		path := x.usePath(node, prefix, anySpace)
		define(path.LastName(), path)
	}
}

// usePath converts the path of a use declaration. Its first segment becomes an OpModule,
// whether that is a crate or a name in scope.
func (x extractor) usePath(node tree.Node, prefix *code.Expr, space string) *code.Expr {
	global := strings.HasPrefix(node.Text(), "::")
	if node.Kind() == "scoped_identifier" {
		prefix = x.usePath(node.Field("path"), prefix, typeSpace)
		node = node.Field("name")
	}
	if !node.Exists() || (node.Kind() == "self" && prefix != nil) {
		return prefix
	}
	path := &code.Expr{Op: code.OpMember, X: prefix, Name: nameOf(node), Tag: space}
	if prefix == nil {
		path.Op = code.OpModule
		if global {
			path.Tag = globalPath
		}
	}
	x.Refer(code.Imported, path, node)
	return path
}
