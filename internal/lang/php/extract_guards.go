package php

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// loaderWord is a pseudo-name that is recorded for every file that includes another or needs a host
// program, so that the index can list those files. No function can have this name.
const loaderWord = "require_once"

// noteCall handles the built-in functions that test for names or define them.
func (x *extractor) noteCall(function string, call tree.Node, values []*code.Expr) {
	argument := func(i int) tree.Node { return call.Find("arguments").Child(i).Child(0) }
	switch strings.ToLower(function) {
	case "function_exists", "class_exists", "interface_exists", "trait_exists", "enum_exists":
		x.allowAbsence(x.spelledName(argument(0)))
		x.probing[x.Scope] = true
	case "extension_loaded", "version_compare", "phpversion":
		x.probing[x.Scope] = true
	case "method_exists":
		x.allowAbsence(x.spelledName(argument(1)))
		x.narrow(values...)
	case "is_callable":
		x.allowAbsence(x.spelledName(argument(0)))
		x.allowAbsence(x.spelledName(argument(0).Child(1).Child(0)))
	case "is_a", "is_subclass_of", "get_class", "property_exists", "assertinstanceof":
		x.narrow(values...)
	case "defined":
		name := x.spelledName(argument(0))
		x.allowAbsence(name)
		if name != "" && !x.Scope.Kind.IsCallable() && exitsWithout(call) {
			x.load(name, tagHost, call)
		} else {
			x.probing[x.Scope] = true
		}
	case "define":
		x.defineByName(code.Constant, x.spelledName(argument(0)), call)
	case "class_alias":
		x.defineByName(code.Alias, x.spelledName(argument(1)), call)
	}
}

func (x *extractor) narrow(values ...*code.Expr) {
	for _, value := range values {
		if value != nil {
			x.Narrow(value)
		}
	}
}

func (x *extractor) allowAbsence(name string) {
	if parts := splitWords(name); len(parts) > 0 {
		x.optional[strings.ToLower(parts[len(parts)-1])] = true
	}
}

func (x *extractor) defineByName(kind code.Kind, full string, call tree.Node) {
	if namespace, name := splitName(strings.TrimPrefix(full, `\`)); name != "" {
		x.In(x.namespaceNamed(namespace, call), func() { x.Define(kind, name, call).Flags = code.Opaque })
	}
}

// spelledName reads a name given as a string or as A::class. It is empty if computed.
func (x *extractor) spelledName(n tree.Node) string {
	switch {
	case n.Kind() == "class_constant_access_expression" && isName(n.Child(0)) && strings.EqualFold(n.Child(1).Text(), "class"):
		return x.qualify(n.Child(0).Text())
	case n.Kind() == "binary_expression" && n.Field("left").Text() == "__NAMESPACE__":
		return x.namespace.Name + x.spelledName(n.Field("right"))
	case n.Kind() == "string", n.Kind() == "encapsed_string" && !strings.Contains(n.Text(), "$"):
		return strings.ReplaceAll(strings.Trim(n.Text(), `'"`), `\\`, `\`)
	}
	return ""
}

// exitsWithout recognises "defined('HOST') or die" and "if (!defined('HOST')) exit".
func exitsWithout(call tree.Node) bool {
	var consequence tree.Node
	switch parent := call.Parent(); {
	case parent.Kind() == "binary_expression" && parent.Field("operator").Text() != "&&":
		consequence = parent.Field("right")
	case parent.Kind() == "unary_op_expression":
		consequence = parent.Parent().Parent().Field("body")
	}
	text := strings.ToLower(strings.TrimLeft(consequence.Text(), "{ \t\r\n"))
	return strings.HasPrefix(text, "die") || strings.HasPrefix(text, "exit")
}

// include records the literal suffix of an included path. A path that is entirely computed
// is assumed to be one of the project's own files.
func (x *extractor) include(n tree.Node) {
	path := n.Child(0)
	for path.Kind() == "parenthesized_expression" {
		path = path.Child(0)
	}
	prefix := ""
	if path.Kind() == "binary_expression" {
		computed := strings.Contains(path.Field("left").Text(), "$")
		if path = path.Field("right"); computed && strings.HasSuffix(x.spelledName(path), ".php") {
			return
		}
		prefix = "./"
	}
	if tail := x.spelledName(path); tail != "" {
		x.load(prefix+tail, tagInclude, n)
	}
}

// load records that the file gets names from another file or from a host program.
func (x *extractor) load(source, tag string, n tree.Node) {
	x.In(x.File.Root, func() {
		x.Define(code.Import, code.Wildcard, n).Value = &code.Expr{Op: code.OpModule, Name: source, Tag: tag}
	})
	x.Refer(code.Mentioned, &code.Expr{Op: code.OpOwn, Name: loaderWord}, n)
}

// applyGuards marks references as guarded: to a name that the file tests for, and to any
// class or function in a scope that tests what is installed.
func (x *extractor) applyGuards() {
	if len(x.optional)+len(x.probing) == 0 {
		return
	}
	for i := range x.File.Refs {
		ref := &x.File.Refs[i]
		_, last := splitName(strings.ToLower(ref.Expr.Name))
		ref.Guarded = ref.Guarded || x.optional[last] || x.isProbed(ref)
	}
}

func (x *extractor) isProbed(ref *code.Ref) bool {
	if ref.Expr.Op != code.OpName && ref.Expr.Tag != tagInline {
		return false
	}
	scope := ref.Scope
	for !x.probing[scope] && isClosure(scope) {
		scope = scope.Parent
	}
	return x.probing[scope]
}

func isClosure(def *code.Def) bool { return def.Kind == code.Function && def.Name == "" }
