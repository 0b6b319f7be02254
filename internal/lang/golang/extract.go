package golang

import (
	"go/token"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// The flags of a file's root and of an import. The root's Name is the package name.
const (
	constrained    = code.FirstLanguageFlag << iota // the file has a build constraint
	standalone                                      // "//go:build ignore": the file is not part of its folder's package
	versioned                                       // its build constraint names a release of Go
	generated                                       // a tool wrote it
	generates                                       // it has a go:generate line
	generatesMocks                                  // it has a go:generate line that writes only test doubles
	hasAlias                                        // it declares an alias, on which methods may be declared
	guessed                                         // an import whose Name is guessed from its path
	unmatched                                       // a guessed import that the file never uses by that name
)

type extractor struct {
	*code.Builder
	declared   map[string]bool // the names in the innermost block, which ":=" does not declare again
	qualifiers map[string]bool // the names seen before a dot
}

func extract(b *code.Builder, root tree.Node) {
	x := &extractor{Builder: b, qualifiers: map[string]bool{}}
	for node := range root.All() {
		switch node.Kind() {
		case "comment":
			b.File.Root.Flags |= directiveFlags(node.Text())
		case "package_clause":
			b.File.Root.Name = node.Child(0).Text()
			b.File.Root.Doc = code.CommentAbove(node)
		case "function_declaration":
			x.function(x.document(code.Function, node.Field("name").Text(), node), node)
		case "method_declaration":
			x.method(node)
		default:
			x.visit(node)
		}
	}
	for _, def := range b.File.Root.Members() {
		if def.Has(guessed) && !x.qualifiers[def.Name] {
			def.Flags |= unmatched
		}
	}
}

func directiveFlags(comment string) code.Flags {
	has := func(word string) bool { return strings.Contains(comment, word) }
	switch {
	case strings.HasPrefix(comment, "//go:build ") || strings.HasPrefix(comment, "// +build "):
		if slices.Contains(strings.Fields(comment), "ignore") {
			return constrained | standalone
		}
		if has("go1.") {
			return constrained | versioned
		}
		return constrained
	case strings.HasPrefix(comment, "//go:generate "):
		if has("mock") || has("moq") || has("counterfeiter") {
			return generatesMocks
		}
		return generates
	case has("DO NOT EDIT"):
		return generated
	}
	return 0
}

func (x *extractor) importSpec(node tree.Node) {
	path := strings.Trim(node.Field("path").Text(), "\"`")
	name := node.Field("name").Text()
	def := x.Define(code.Import, name, node)
	def.Value = code.ModuleNamed(path)
	switch name {
	case ".":
		def.Name = code.Wildcard
	case "":
		def.Name = likelyName(path)
		def.Flags = guessed
	}
	x.Refer(code.Imported, def.Value, node.Field("path"))
}

// likelyName returns the conventional name of the package at path, such as "yaml" for "x.org/go-yaml/v3".
func likelyName(path string) string {
	parts := strings.Split(path, "/")
	name := parts[len(parts)-1]
	if len(parts) > 1 && len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == "" {
		name = parts[len(parts)-2]
	}
	name = strings.TrimPrefix(name, "go-")
	if end := strings.IndexFunc(name, func(r rune) bool { return !isWordPart(r) }); end > 0 {
		return name[:end]
	}
	return name
}

func isWordPart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// document defines a name with its signature and comment.
func (x *extractor) document(kind code.Kind, name string, node tree.Node) *code.Def {
	def := x.Define(kind, name, node)
	def.Signature = code.Signature(node, node.Field("body"))
	def.Doc = code.CommentAbove(node)
	if !kind.IsCallable() {
		def.Signature, _, _ = strings.Cut(def.Signature, "\n")
		def.Signature = strings.TrimRight(def.Signature, " {\r")
	}
	if keyword := node.Previous(); keyword.Kind() == "type" || keyword.Kind() == "var" || keyword.Kind() == "const" {
		def.Signature = keyword.Kind() + " " + def.Signature
		def.Doc = code.CommentAbove(node.Parent())
	}
	return def
}

func (x *extractor) method(node tree.Node) {
	receiver := node.Field("receiver").Child(0).Field("type")
	for receiver.Kind() == "pointer_type" || receiver.Kind() == "parenthesized_type" {
		receiver = receiver.Child(0)
	}
	parameters := receiver.Field("type_arguments")
	if parameters.Exists() {
		receiver = receiver.Field("type")
	}
	extension := x.Define(code.Extension, receiver.Text(), node)
	extension.Type = code.Name(receiver.Text())
	x.In(extension, func() {
		for parameter := range parameters.Children() {
			x.Define(code.TypeParam, parameter.Text(), parameter)
		}
		x.function(x.document(code.Method, node.Field("name").Text(), node), node)
	})
}

// function walks a signature and its body. Parameters get their own scope, because in "url
// *url.URL" the parameter must not shadow the package in its own type.
func (x *extractor) function(def *code.Def, node tree.Node) {
	x.In(def, func() {
		x.typeParameters(node)
		var parameters []*code.Def
		x.parameters(node.Field("receiver"), &parameters)
		x.parameters(node.Field("parameters"), &parameters)
		def.Type = x.results(node.Field("result"), &parameters)
		x.block(func() {
			x.bind(parameters, node)
			x.children(node.Field("body"))
		})
	})
}

func (x *extractor) typeParameters(owner tree.Node) {
	list := owner.Field("type_parameters")
	for declaration := range list.Children() {
		for _, name := range fields(declaration, "name") {
			x.Define(code.TypeParam, name.Text(), name)
		}
	}
	for declaration := range list.Children() {
		x.visit(declaration.Field("type"))
	}
}

// parameters returns the type at each position, and adds the named ones to named.
func (x *extractor) parameters(list tree.Node, named *[]*code.Def) (types []*code.Expr) {
	hasNames := slices.ContainsFunc(slices.Collect(list.Children()), func(declaration tree.Node) bool {
		return declaration.Field("name").Exists() && !isMisread(declaration)
	})
	var names []tree.Node
	for declaration := range list.Children() {
		names = append(names, fields(declaration, "name")...)
		switch {
		case isMisread(declaration):
			for _, name := range names[:len(names)-1] {
				types = append(types, x.use(code.Mentioned, name))
			}
			types = append(types, nil)
			names = nil
			continue
		case hasNames && !declaration.Field("name").Exists():
			// In a long list, the grammar parses the first names as types.
			names = append(names, declaration.Field("type"))
			continue
		}
		declared := x.visit(declaration.Field("type"))
		if declaration.Kind() == "variadic_parameter_declaration" {
			declared = composite(sliceType, nil, declared)
		}
		for _, name := range names {
			*named = append(*named, &code.Def{Kind: code.Parameter, Name: name.Text(), Type: declared})
		}
		types = append(types, slices.Repeat([]*code.Expr{declared}, max(1, len(names)))...)
		names = nil
	}
	return types
}

// isMisread detects where the grammar parses the types in "(A, map[K]V)" as two names and an array type.
func isMisread(declaration tree.Node) bool {
	return slices.ContainsFunc(fields(declaration, "name"), func(name tree.Node) bool { return token.IsKeyword(name.Text()) })
}

func (x *extractor) results(node tree.Node, named *[]*code.Def) *code.Expr {
	if node.Kind() != "parameter_list" {
		return x.visit(node)
	}
	types := x.parameters(node, named)
	if len(types) == 1 {
		return types[0]
	}
	return composite(tupleType, types...)
}

func (x *extractor) typeSpec(node tree.Node) {
	x.openIfLocal(node)
	def := x.document(code.Class, node.Field("name").Text(), node)
	body := node.Field("type")
	x.In(def, func() {
		x.typeParameters(node)
		switch {
		case node.Kind() == "type_alias" || strings.ContainsRune(node.Text()[:max(0, body.Start()-node.Start())], aliasMark):
			def.Kind = code.Alias
			def.Value = x.visit(body)
			x.File.Root.Flags |= hasAlias
		case body.Kind() == "struct_type":
			x.structFields(def, body.Child(0))
		case body.Kind() == "interface_type":
			def.Kind = code.Interface
			x.interfaceElements(def, body)
		default:
			if def.Value = x.visit(body); def.Value == nil {
				def.Flags |= code.Open
			}
		}
	})
}

func (x *extractor) structFields(def *code.Def, list tree.Node) {
	for field := range list.Children() {
		declared := x.visit(field.Field("type"))
		names := fields(field, "name")
		for _, name := range names {
			x.document(code.Field, name.Text(), field).Type = declared
		}
		if len(names) == 0 {
			x.document(code.Field, declared.LastName(), field).Type = declared
			def.Bases = append(def.Bases, declared)
		}
	}
}

func (x *extractor) interfaceElements(def *code.Def, body tree.Node) {
	for element := range body.Children() {
		if element.Kind() == "method_elem" {
			x.function(x.document(code.Method, element.Field("name").Text(), element), element)
		} else {
			def.Bases = append(def.Bases, x.visit(element))
		}
	}
}

// fields returns the children of node that have the given field name in the grammar.
func fields(node tree.Node, role string) (found []tree.Node) {
	for child := range node.Children() {
		if child.Role() == role {
			found = append(found, child)
		}
	}
	return found
}
