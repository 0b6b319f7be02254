package python

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// noteReflectiveCall records the names that a call may create.
func (x extractor) noteReflectiveCall(name string, call tree.Node) {
	arguments := call.Field("arguments")
	first := arguments.Child(0)
	switch {
	case name == "globals" && !isOnlyRead(call), name == "_convert_" || name == "_convert":
		x.File.Root.Flags |= code.Open
	case name == "exec" && !arguments.Child(1).Exists(), name == "execfile",
		(name == "locals" || name == "vars") && !first.Exists() && !isOnlyRead(call):
		// Inside a function, these calls cannot create names.
		if !x.Scope.Kind.IsCallable() {
			x.Scope.Flags |= code.Open
		}
	case name == "vars" && first.Exists() && !isOnlyRead(call):
		x.markOpen(first)
	case name == "setattr" || name == "__setattr__" || (name == "object" && strings.Contains(arguments.Text(), "create=")):
		x.noteSetattr(call)
	case name == "patch" && strings.Contains(arguments.Text(), "create="):
		x.noteDottedPatch(first)
	}
}

func (x extractor) noteSetattr(call tree.Node) {
	arguments := call.Field("arguments")
	object, key := arguments.Child(0), arguments.Child(1)
	if callee := call.Field("function"); lastName(callee) == "__setattr__" && !arguments.Child(2).Exists() {
		object, key = callee.Field("object"), object
	}
	switch {
	case object.Kind() == "string":
		x.noteDottedPatch(object)
	case literal(key) != "":
		x.defineOn(object, literal(key), key)
	case x.Scope.Name != "__setattr__":
		x.markOpen(object)
		if x.isForeign(object) && looksCallable(arguments.Child(2)) {
			x.File.Root.Flags |= flagBindsMethods
			x.Announce(topicOpened, anyInstance)
		}
	}
}

// anyInstance is the index key for objects whose class is unknown.
const anyInstance = "any instance"

// isForeign reports whether object is a local variable or parameter, which may be of any class.
func (x extractor) isForeign(object tree.Node) bool {
	name := object.Text()
	isClass := slices.ContainsFunc(x.Scope.Lookup(name), func(def *code.Def) bool { return def.Kind == code.Class })
	return x.Scope.Kind.IsCallable() && object.Kind() == "identifier" && x.classOf(object) == nil &&
		name != "cls" && name != "module" && !isClass && len(x.File.Root.Lookup(name)) == 0
}

// looksCallable reports whether a value looks like a function. It distinguishes adding a
// method from copying data, which is far more common.
func looksCallable(value tree.Node) bool {
	switch value.Kind() {
	case "lambda":
		return true
	case "call":
		name := lastName(value.Field("function"))
		return name == "partial" || name == "MethodType" || name == "__get__"
	case "identifier":
		name := value.Text()
		switch name[strings.LastIndexByte(name, '_')+1:] {
		case "fn", "func", "function", "method":
			return true
		}
	}
	return false
}

// noteDottedPatch records the name that a test creates by patching "module.name".
func (x extractor) noteDottedPatch(target tree.Node) {
	if path := literal(target); path != "" {
		x.defineOn(target, path[strings.LastIndexByte(path, '.')+1:], target)
	}
}

func (x extractor) noteReflection(attribute tree.Node) {
	switch object, name := attribute.Field("object"), attribute.Field("attribute").Text(); {
	case name == "__dict__" && !isOnlyRead(attribute),
		name == "__class__" && attribute.Role() == "left" && attribute.Parent().Kind() == "assignment":
		x.markOpen(object)
	case name == "modules" && object.Text() == "sys" &&
		(!isOnlyRead(attribute) || attribute.Parent().Field("subscript").Text() == "__name__"):
		x.File.Root.Flags |= flagGetattr
	case name == "path" && object.Text() == "sys":
		x.File.Root.Flags |= flagAltersPath
	}
}

// isOnlyRead reports whether a dictionary is used in a way that adds no key.
func isOnlyRead(dictionary tree.Node) bool {
	switch user := dictionary.Parent(); user.Kind() {
	case "subscript":
		return user.Role() != "left" && user.Parent().Kind() != "pattern_list"
	case "attribute":
		switch user.Field("attribute").Text() {
		case "get", "items", "keys", "values", "copy", "pop":
			return true
		}
	case "argument_list":
		switch lastName(user.Parent().Field("function")) {
		case "eval", "dict", "list", "set", "sorted", "len", "repr", "str", "print", "update", "format_map", "dumps", "deepcopy":
			return true
		}
	case "comparison_operator", "dictionary_splat", "for_statement", "for_in_clause", "binary_operator", "interpolation":
		return true
	}
	return false
}

// markOpen records that an object gets members with computed names.
func (x extractor) markOpen(object tree.Node) {
	x.Narrow(expression(object))
	switch object.Text() {
	case "type(self)", "self.__class__", "super()":
		if class := x.Scope.Enclosing(code.Kind.IsType); class != nil {
			class.Flags |= code.Open
		}
		return
	case "sys.modules[__name__]":
		x.File.Root.Flags |= code.Open
		return
	}
	if class := x.classOf(object); class != nil {
		if x.storesKeywords(object) {
			class.Flags |= flagGainsData
		} else {
			class.Flags |= code.Open
		}
		return
	}
	extension := x.extend(object)
	extension.Flags |= code.Open
	x.Announce(topicOpened, extension.Name)
	for _, def := range x.File.Root.Lookup(object.Text()) {
		def.Flags |= code.Open
		if def.Value != nil && def.Value.X != nil && def.Value.X.Name == "modules" {
			x.File.Root.Flags |= code.Open
		}
	}
}

// storesKeywords reports whether the statement around a node is in a constructor, and takes from its **kwargs.
func (x extractor) storesKeywords(n tree.Node) bool {
	_, rest, _ := strings.Cut(x.Scope.Signature, "**")
	keywords := rest[:max(0, strings.IndexAny(rest, ":,) \r\n"))]
	for n.Exists() && n.Parent().Parent().Kind() != "function_definition" {
		n = n.Parent()
	}
	return x.Scope.Name == "__init__" && keywords != "" && strings.Contains(n.Text(), keywords)
}

// noteMagic handles a special name, such as __getattr__, that changes how the members of its scope are looked up.
func (x extractor) noteMagic(name string, definition tree.Node) {
	switch name {
	case "__slots__":
		x.defineLiterals(definition.Field("right"))
	case "__getattr__", "__getattribute__", "__new__", "__path__":
		switch {
		case x.Scope.Kind == code.Class && name == "__new__":
			x.Scope.Flags |= flagGainsData
			if !createsOwnClass(definition) {
				x.Scope.Flags |= flagFactory
			}
		case x.Scope.Kind == code.Class:
			x.Scope.Flags |= code.Open
		case name == "__getattr__" && answersOnlyLiterals(definition):
			for statement := range definition.Field("body").Children() {
				x.defineLiterals(statement.Field("condition"))
			}
		default:
			x.Scope.Flags |= flagGetattr
		}
	}
}

// createsOwnClass reports whether a __new__ makes an instance of the class that it is called for, unlike a factory.
func createsOwnClass(function tree.Node) bool {
	body := function.Field("body").Text()
	return strings.Contains(body, ".__new__(cls") && !strings.Contains(body, "cls =") && strings.Count(body, "return ") == 1
}

func (x extractor) defineLiterals(n tree.Node) {
	for part := range n.Descendants() {
		if name := literal(part); isIdentifier(name) {
			x.Define(code.Field, name, part)
		}
	}
}

// answersOnlyLiterals recognises the usual __getattr__ for deprecated names, which
// compares the name with literals and then raises.
func answersOnlyLiterals(function tree.Node) bool {
	name := function.Field("parameters").Child(0)
	if name.Kind() != "identifier" {
		name = name.Child(0)
	}
	for statement := range function.Field("body").Children() {
		switch statement.Kind() {
		case "raise_statement":
			return true
		case "if_statement":
			if statement.Field("alternative").Exists() || !comparesWithLiterals(statement.Field("condition"), name.Text()) {
				return false
			}
		case "import_statement", "import_from_statement", "expression_statement":
		default:
			return false
		}
	}
	return false
}

func comparesWithLiterals(test tree.Node, name string) bool {
	if test.Kind() != "comparison_operator" || test.Child(0).Text() != name {
		return false
	}
	other := test.Child(1)
	if test.Find("==").Exists() {
		return literal(other) != ""
	}
	for item := range other.Children() {
		if literal(item) == "" {
			return false
		}
	}
	return test.Find("in").Exists() && other.Child(0).Exists()
}
