package php

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// The Tag of a plain name is one of these marks, then the name's namespace.
// An import's Tag is the mark alone.
const (
	markClass     = "c"
	markInterface = "i" // a class name after "implements"
	markFunction  = "f"
	markFallback  = "g" // a function that is global if the namespace lacks it
	markConstant  = "k"
	markNamespace = "n" // an import that the file uses as a namespace prefix
)

// The other tags.
const (
	tagMethod   = "->"
	tagStatic   = "::"
	tagConstant = "const"
	tagSelf     = "self"    // on OpSelf: the class itself
	tagParent   = "parent"  // on OpSelf: the class it extends
	tagHint     = "hint"    // on OpOwn: a type that PHP does not enforce
	tagInline   = "inline"  // on OpModule: a full name in code, for the package check
	tagInclude  = "include" // on OpModule: the known end of an included path
	tagHost     = "host"    // on OpModule: a constant without which the file exits
)

// describe.php uses the same flag values.
const (
	flagFinal code.Flags = code.FirstLanguageFlag << iota
	flagAbstract
	flagPrivate
	flagFluent     // a method that returns its receiver's type
	flagOwnVersion // a built-in class whose extension is versioned separately from PHP
	flagArrow      // an arrow function, which sees the enclosing variables
)

// splitName cuts a full name into its namespace and its last part.
func splitName(full string) (namespace, name string) {
	at := strings.LastIndexByte(full, '\\')
	return full[:max(at, 0)], full[at+1:]
}

func joinName(namespace, name string) string { return strings.TrimPrefix(namespace+`\`+name, `\`) }

func named(mark, full string) *code.Expr {
	namespace, name := splitName(full)
	return &code.Expr{Op: code.OpName, Name: name, Tag: mark + namespace}
}

func member(receiver *code.Expr, name, tag string) *code.Expr {
	return &code.Expr{Op: code.OpMember, X: receiver, Name: name, Tag: tag}
}

func hinted(e *code.Expr) *code.Expr {
	if e == nil {
		return nil
	}
	return &code.Expr{Op: code.OpOwn, X: e, Tag: tagHint}
}

func isName(n tree.Node) bool { return n.Kind() == "name" || n.Kind() == "qualified_name" }

// qualify gives the full name of a class, or of a function written with a namespace.
func (x *extractor) qualify(written string) string {
	first, rest, qualified := strings.Cut(written, `\`)
	imported, isImported := x.imports[markClass+strings.ToLower(first)]
	switch {
	case first == "":
		return rest
	case qualified && strings.EqualFold(first, "namespace"):
		return joinName(x.namespace.Name, rest)
	case isImported && qualified:
		imported.Tag = markNamespace
		return joinName(imported.Name, rest)
	case isImported:
		return imported.Name
	}
	return joinName(x.namespace.Name, written)
}

// className returns nil for the types that are not classes.
func (x *extractor) className(written string) *code.Expr {
	switch lower := strings.ToLower(written); lower {
	case "static", "$this":
		return &code.Expr{Op: code.OpSelf}
	case tagSelf, tagParent:
		return &code.Expr{Op: code.OpSelf, Tag: lower}
	case "", "array", "bool", "callable", "false", "float", "int", "iterable", "mixed", "never", "null", "object", "string", "true", "void":
		return nil
	}
	return named(markClass, x.qualify(written))
}

func (x *extractor) functionName(written string) *code.Expr {
	if strings.Contains(written, `\`) {
		return named(markFunction, x.qualify(written))
	}
	if imported, ok := x.imports[markFunction+strings.ToLower(written)]; ok {
		return named(markFunction, imported.Name)
	}
	return named(markFallback, joinName(x.namespace.Name, written))
}

// referToName records a class or function that must exist for the code to run.
func (x *extractor) referToName(use code.Use, e *code.Expr, n tree.Node) {
	x.Refer(use, e, n)
	if full, absolute := strings.CutPrefix(n.Text(), `\`); absolute && strings.Contains(full, `\`) {
		x.Refer(code.Imported, &code.Expr{Op: code.OpModule, Name: full, Tag: tagInline}, n)
	}
}

func (x *extractor) enterNamespace(n tree.Node) {
	x.namespace = x.namespaceNamed(n.Field("name").Text(), n)
	x.imports = map[string]*code.Expr{}
	x.Scope = x.namespace
	x.walk(n.Field("body"))
}

func (x *extractor) namespaceNamed(name string, n tree.Node) *code.Def {
	if name == "" {
		return x.File.Root
	}
	key := strings.ToLower(name)
	if x.namespaces[key] == nil {
		x.namespaces[key] = x.File.Root.Add(&code.Def{Kind: code.Namespace, Name: name, Line: n.Line(), EndLine: n.EndLine()})
	}
	return x.namespaces[key]
}

func (x *extractor) useDeclaration(n tree.Node) {
	clauses, prefix := n, ""
	if group := n.Find("namespace_use_group"); group.Exists() {
		clauses = group
		prefix = n.Find("namespace_name").Text() + `\`
	}
	for clause := range clauses.Children() {
		mark := markClass
		if n.Find("function").Exists() || clause.Find("function").Exists() {
			mark = markFunction
		} else if n.Find("const").Exists() || clause.Find("const").Exists() {
			mark = markConstant
		}
		path := clause.Child(0)
		full := strings.TrimPrefix(prefix+path.Text(), `\`)
		_, alias := splitName(full)
		if renamed := clause.Find("namespace_aliasing_clause"); renamed.Exists() {
			alias = renamed.Child(0).Text()
		}
		if alias == "" {
			continue
		}
		def := x.Define(code.Import, alias, clause)
		def.Value = &code.Expr{Op: code.OpModule, Name: full, Tag: mark}
		x.imports[mark+strings.ToLower(alias)] = def.Value
		x.Refer(code.Imported, def.Value, path)
	}
}

// declaredType records a reference to every class in a type, and returns the class if there is exactly one.
func (x *extractor) declaredType(n tree.Node) *code.Expr {
	if n.Kind() == "named_type" {
		class := x.className(n.Text())
		x.Refer(code.Mentioned, class, n)
		return class
	}
	var only *code.Expr
	count := 0
	for part := range n.Children() {
		if !isNothing(part.Text()) {
			only = x.declaredType(part)
			count++
		}
	}
	if count != 1 {
		return nil
	}
	return only
}

func isNothing(text string) bool {
	return strings.EqualFold(text, "null") || strings.EqualFold(text, "false")
}
