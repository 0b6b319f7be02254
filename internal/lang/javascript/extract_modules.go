package javascript

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// exportOnly marks a name that is visible to importers but not inside this file.
const exportOnly = flagExported | flagMember

func (x *extractor) markModule() {
	if x.Scope == x.File.Root {
		x.Scope.Flags |= flagESM
	}
}

// module records a reference to the module that a string specifies.
func (x *extractor) module(source tree.Node, tag string) *code.Expr {
	specifier, ok := literal(source)
	if !ok || specifier == "" {
		return nil
	}
	module := &code.Expr{Op: code.OpModule, Name: specifier, Tag: tag}
	x.Guard(x.optional, func() { x.Refer(code.Imported, module, source) })
	return module
}

// load reads a call of require or import.
func (x *extractor) load(call tree.Node, tag string) *code.Expr {
	arguments := call.Field("arguments")
	x.visit(arguments)
	outer := x.optional
	x.optional = outer || isCaught(call)
	module := x.module(arguments.Child(0), tag)
	x.optional = outer
	return module
}

// isCaught reports whether a chain of promises from call has a "catch".
func isCaught(call tree.Node) bool {
	for link := call.Parent(); link.Kind() == "member_expression"; link = link.Parent().Parent() {
		if link.Field("property").Text() == "catch" {
			return true
		}
	}
	return false
}

// imported records a reference to a name that a module must export.
func (x *extractor) imported(module *code.Expr, name string, at tree.Node) *code.Expr {
	if module == nil {
		return nil
	}
	value := inSpace(spaceAny, module.Member(name))
	x.Refer(code.Imported, value, at)
	return value
}

func (x *extractor) importStatement(n tree.Node) {
	x.markModule()
	if clause := n.Find("import_require_clause"); clause.Exists() {
		x.Define(code.Import, clause.Child(0).Text(), n).Value = x.module(clause.Field("source"), tagRequire)
		return
	}
	module := x.module(n.Field("source"), "")
	for part := range n.Find("import_clause").Children() {
		switch part.Kind() {
		case "identifier":
			x.Define(code.Import, part.Text(), n).Value = x.imported(module, "default", part)
		case "namespace_import":
			x.Define(code.Import, part.Child(0).Text(), n).Value = module
		case "named_imports":
			x.specifiers(part, 0, func(name tree.Node) *code.Expr { return x.imported(module, unquote(name), name) })
		}
	}
}

func (x *extractor) specifiers(list tree.Node, flags code.Flags, value func(name tree.Node) *code.Expr) {
	for specifier := range list.All() {
		name := specifier.Field("name")
		alias := specifier.Field("alias")
		if !name.Exists() {
			x.visit(specifier)
			continue
		}
		if !alias.Exists() {
			alias = name
		}
		def := x.Define(code.Import, unquote(alias), specifier)
		def.Flags = flags
		def.Value = value(name)
	}
}

func (x *extractor) exportStatement(n tree.Node) {
	x.markModule()
	x.visit(n.Find("decorator"))
	declaration := n.Field("declaration")
	isDefault := n.Find("default").Exists()
	switch {
	case declaration.Exists() && isDefault:
		x.declare(declaration, 0)
		x.export("default", n).Value = code.Name(declaration.Field("name").Text())
	case declaration.Exists():
		x.declare(declaration, flagExported)
	case isDefault:
		x.exportValue("default", n, n.Field("value"))
	case n.Find("=").Exists():
		x.exportValue(wholeExport, n, n.Child(0))
	case n.Find("namespace").Exists():
		x.patch(n.Child(0).Text(), flagGlobal, n)
	default:
		x.reexport(n)
	}
}

func (x *extractor) export(name string, n tree.Node) *code.Def {
	def := x.Define(code.Import, name, n)
	def.Flags = exportOnly
	return def
}

func (x *extractor) exportValue(name string, n, value tree.Node) {
	if value.Kind() == "identifier" {
		x.export(name, n).Value = x.visit(value)
		return
	}
	x.property(x.define(code.Variable, name, n, exportOnly), value, tree.Node{})
}

func (x *extractor) reexport(n tree.Node) {
	source := n.Field("source")
	module := x.module(source, "")
	if list := n.Find("export_clause"); list.Exists() {
		x.specifiers(list, exportOnly, func(name tree.Node) *code.Expr {
			if source.Exists() {
				return x.imported(module, unquote(name), name)
			}
			return code.Name(name.Text())
		})
	} else if all := n.Find("namespace_export"); all.Exists() {
		words := strings.Fields(all.Text())
		x.export(strings.Trim(words[len(words)-1], `"'`), n).Value = module
	} else {
		x.export(code.Wildcard, n).Value = module
	}
}

// ambient reads what follows "declare".
func (x *extractor) ambient(n tree.Node, flags code.Flags) {
	if body := n.Find("statement_block"); body.Exists() {
		x.In(x.define(code.Namespace, globalBlock, n, flagAmbient), func() { x.children(body) })
		return
	}
	x.declare(n.Child(0), flags)
}

// namespace reads "namespace A.B {}" and "module 'name' {}".
func (x *extractor) namespace(n tree.Node, flags code.Flags) {
	outer, outerThis := x.Scope, x.this
	if outer.Has(flagAmbient) || n.Parent().Kind() == "ambient_declaration" {
		flags |= flagAmbient
	}
	name, body := n.Field("name"), n.Field("body")
	if name.Kind() == "string" {
		x.Scope = x.define(code.Module, unquote(name), n, flags|flagMember)
	} else {
		for part := range strings.SplitSeq(name.Text(), ".") {
			x.Scope = x.define(code.Namespace, strings.TrimSpace(part), n, flags)
			flags |= flagExported
		}
	}
	if !body.Exists() {
		x.Scope.Flags |= code.Open
	}
	x.this = nil
	x.children(body)
	x.Scope, x.this = outer, outerThis
}
