package python

import (
	"slices"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

const (
	flagProperty = code.FirstLanguageFlag << iota
	flagGetattr  // a module that resolves any attribute dynamically, though not the plain names inside it
	flagAsync
	flagMixin        // a class that is only complete when combined with others
	flagAltersPath   // a module that changes sys.path
	flagBindsMethods // a file that adds methods with computed names to other objects
	flagGainsData    // a class whose __new__, constructor or decorator may set more attributes, which are rarely called
	flagFactory      // a class whose __new__ may return another type
	flagMetaclass    // a class with a metaclass other than ABCMeta
	flagRebuilt      // a class whose decorator replaces the values that its body assigns
	flagRecord       // a dataclass
)

// The index topics for a file that modifies objects defined elsewhere.
const (
	topicPatched = "patched" // it sets an attribute of this name
	topicOpened  = "opened"  // it sets computed attributes on an object of this name
)

type extractor struct {
	*code.Builder
	reads map[*code.Def][]string // the attributes that each class reads from itself
}

func extract(b *code.Builder, root tree.Node) {
	b.File.Root.Doc = docstring(root)
	x := extractor{b, map[*code.Def][]string{}}
	x.children(root)
	x.honourComments(root)
}

func (x extractor) children(n tree.Node) {
	for child := range n.Children() {
		x.visit(child)
	}
}

func (x extractor) visit(n tree.Node) {
	switch n.Kind() {
	case "function_definition", "lambda":
		x.function(n)
	case "class_definition":
		x.class(n)
	case "import_statement":
		x.importModules(n)
	case "import_from_statement":
		x.importNames(n)
	case "if_statement", "conditional_expression", "boolean_operator", "try_statement", "with_statement", "decorated_definition":
		x.Guard(allowsForAbsence(n), func() { x.children(n) })
	default:
		x.note(n)
		x.children(n)
	}
}

// note records the names that a node binds or uses. The caller visits its children.
func (x extractor) note(n tree.Node) {
	switch n.Kind() {
	case "call":
		x.call(n)
	case "assignment":
		x.bind(n.Field("left"), declaredType(n.Field("type")), expression(n.Field("right")))
	case "named_expression":
		x.bind(n.Field("name"), nil, expression(n.Field("value")))
	case "for_statement", "for_in_clause", "augmented_assignment":
		x.bind(n.Field("left"), nil, nil)
	case "as_pattern_target", "case_pattern":
		x.bind(n, nil, nil)
	case "type_alias_statement":
		x.bind(n.Child(0), nil, nil)
	case "match_statement":
		x.Narrow(expression(n.Field("subject")))
	case "global_statement", "nonlocal_statement":
		x.shareWithOuterScope(n)
	case "attribute":
		x.noteReflection(n)
		x.noteRead(n)
	case "decorator":
		x.refer(code.Mentioned, n.Child(0))
	}
}

func (x extractor) call(n tree.Node) {
	callee := n.Field("function")
	subject := n.Field("arguments").Child(0)
	x.refer(code.Called, callee)
	switch name := lastName(callee); name {
	case "isinstance", "issubclass", "hasattr", "getattr", "type", "assertIsInstance":
		x.Narrow(expression(subject))
	default:
		x.noteReflectiveCall(name, n)
	}
}

// refer records a name or an attribute, and the plain name that it starts from.
func (x extractor) refer(use code.Use, n tree.Node) {
	switch n.Kind() {
	case "identifier":
		x.Refer(use, expression(n), n)
	case "attribute":
		x.Refer(use, expression(n), n.Field("attribute"))
		for n.Kind() == "attribute" {
			n = n.Field("object")
		}
		x.refer(code.Mentioned, n)
	}
}

// classOf returns the enclosing class if the node is its self or cls, or else nil.
func (x extractor) classOf(n tree.Node) *code.Def {
	for scope := x.Scope; scope != nil && n.Kind() == "identifier"; scope = scope.Parent {
		if members := scope.Members(); scope.Kind == code.Method && slices.ContainsFunc(members, func(def *code.Def) bool {
			return def.Name == n.Text() && def.Value != nil && def.Value.Op == code.OpSelf
		}) {
			return scope.Parent
		}
	}
	return nil
}

func (x extractor) bind(target tree.Node, declared, value *code.Expr) {
	switch target.Kind() {
	case "identifier":
		kind := code.Variable
		if x.Scope.Kind == code.Class {
			kind = code.Field
		}
		def := x.Define(kind, target.Text(), target.Parent())
		def.Type, def.Value = declared, value
		x.noteMagic(def.Name, target.Parent())
	case "attribute":
		field := x.defineOn(target.Field("object"), target.Field("attribute").Text(), target)
		field.Type, field.Value = declared, value
	case "subscript":
	default:
		for part := range target.Children() {
			x.bind(part, nil, nil)
		}
	}
}

// defineOn records "self.name = ..." as a field of the class, and "other.name = ..." as a
// field of an extension named after other.
func (x extractor) defineOn(object tree.Node, name string, at tree.Node) *code.Def {
	owner := x.classOf(object)
	if owner == nil {
		owner = x.extend(object)
		x.Announce(topicPatched, name)
	}
	return owner.Add(&code.Def{Kind: code.Field, Name: name, Origin: x.Scope, Line: at.Line(), EndLine: at.EndLine()})
}

func (x extractor) extend(object tree.Node) *code.Def {
	return x.File.Root.Add(&code.Def{
		Kind: code.Extension, Name: expression(object).LastName(), Line: object.Line(), EndLine: object.EndLine(),
	})
}

func (x extractor) shareWithOuterScope(statement tree.Node) {
	outer := x.File.Root
	if statement.Kind() == "nonlocal_statement" && x.Scope.Parent != nil {
		outer = x.Scope.Parent
	}
	for name := range statement.Children() {
		x.In(outer, func() { x.Assign(name.Text(), nil, name) })
	}
}

func (x extractor) importModules(statement tree.Node) {
	for item := range statement.Children() {
		path, alias := splitAlias(item)
		x.Refer(code.Imported, code.ModuleNamed(path.Text()), path)
		if !alias.Exists() {
			path, alias = path.Child(0), path.Child(0)
		}
		x.Define(code.Import, alias.Text(), item).Value = code.ModuleNamed(path.Text())
	}
}

func (x extractor) importNames(statement tree.Node) {
	from := statement.Field("module_name")
	module := code.ModuleNamed(from.Text())
	x.Refer(code.Imported, module, from)
	for item := range statement.Children() {
		if item.Kind() == "wildcard_import" {
			x.Define(code.Import, code.Wildcard, item).Value = module
		} else if item != from {
			name, alias := splitAlias(item)
			if !alias.Exists() {
				alias = name
			}
			def := x.Define(code.Import, alias.Text(), item)
			def.Value = module.Member(name.Text())
			x.Refer(code.Imported, def.Value, name)
		}
	}
}

func splitAlias(item tree.Node) (name, alias tree.Node) {
	if item.Kind() == "aliased_import" {
		return item.Field("name"), item.Field("alias")
	}
	return item, tree.Node{}
}
