package javascript

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// guards holds the signs that a file expects some names to be missing.
type guards struct {
	tested     map[string]bool // what the code tests for: globals as "name", members as ".name", variables as "?name"
	suppressed map[int]bool    // the lines where a comment suppresses errors
	anyName    bool            // eval, or a linter told to allow undefined names
	unchecked  bool            // the compiler is told to skip the file, or it mocks modules
}

// isTest reports whether n is used only for its truth value or its type.
func isTest(n tree.Node) bool {
	parent := n.Parent()
	switch parent.Kind() {
	case "parenthesized_expression":
		return isTest(parent) || parent.Role() == "condition"
	case "unary_expression":
		return true
	case "binary_expression":
		switch parent.Field("operator").Text() {
		case "&&", "||", "??":
			return n.Role() == "left" || isTest(parent)
		case "==", "===", "!=", "!==":
			return true
		}
	}
	return n.Role() == "condition" || (n.Next().Text() == "?." && parent.Kind() == "call_expression")
}

func (x *extractor) noteTested(n tree.Node) {
	switch name := n.Field("property").Text(); {
	case name == "":
		// Any other test of an undeclared name throws.
		if n.Previous().Kind() == "typeof" || n.Parent().Previous().Kind() == "typeof" {
			x.tested[n.Text()] = true
		}
		if isTest(n) {
			x.tested["?"+n.Text()] = true
		}
	case isGlobalObject(bare(n.Field("object"))):
		x.tested[name] = true
	case isTest(n):
		x.tested["."+name] = true
	}
}

// noteTest records what a return statement or a type test reveals about types.
func (x *extractor) noteTest(n tree.Node) {
	switch n.Kind() {
	case "return_statement":
		returnsValue := n.Child(0).Exists() && n.Child(0).Kind() != "this"
		if returnsValue && x.function != nil && x.Scope.Enclosing(code.Kind.IsCallable) == x.function {
			x.function.Flags |= flagReturns
		}
	case "binary_expression":
		switch left := n.Field("left"); n.Field("operator").Text() {
		case "instanceof":
			x.narrow(left)
		case "in":
			x.narrow(n.Field("right"))
			x.tested[unquote(left)] = true
			x.tested["."+unquote(left)] = true
		}
	case "unary_expression":
		if n.Field("operator").Text() == "typeof" {
			x.narrow(n.Field("argument"))
		}
	}
}

// noteCall narrows the arguments of a call that may be a type guard or an assertion.
func (x *extractor) noteCall(call tree.Node, name string, callee *code.Expr) {
	x.anyName = x.anyName || (name == "eval" && callee.Op == code.OpName) || name == "importScripts"
	asserts := looksLikeGuard(name) || strings.HasPrefix(call.Text(), "assert.")
	isAsserted := call.Parent().Kind() == "arguments" && looksLikeGuard(call.Parent().Previous().Text())
	if !asserts && !isAsserted && !isTest(call) {
		return
	}
	arguments := call.Field("arguments")
	for argument := range arguments.Children() {
		x.narrow(argument)
	}
	if receiver := call.Field("function").Field("object"); x.typed && asserts && !arguments.Child(0).Exists() {
		x.narrow(receiver)
	}
}

func looksLikeGuard(name string) bool {
	name = strings.TrimLeft(name, "$_")
	for _, verb := range [...]string{"is", "has", "can", "assert", "ensure", "invariant", "validate", "verify", "check", "must"} {
		if rest, ok := strings.CutPrefix(name, verb); ok && (rest == "" || isCapitalised(rest) || verb == "assert" || verb == "is") {
			return true
		}
	}
	return false
}

func (x *extractor) narrow(n tree.Node) {
	if path := x.path(n); path != nil {
		x.Narrow(path)
	}
}

// path converts a dotted name to an expression, without recording any reference.
func (x *extractor) path(n tree.Node) *code.Expr {
	switch n = bare(n); n.Kind() {
	case "identifier":
		return code.Name(n.Text())
	case "this":
		return x.self()
	case "member_expression":
		if object := x.path(n.Field("object")); object != nil {
			return object.Member(n.Field("property").Text())
		}
	}
	return nil
}

// expectsFailure reports whether a call passes a test callback that is meant to throw.
func expectsFailure(callee string, arguments tree.Node) bool {
	return (callee == "throws" || callee == "rejects" || callee == "expect") && isFunction(arguments.Child(0))
}

// directive reads a comment for the compiler or a linter.
func (x *extractor) directive(n tree.Node) {
	text := strings.TrimSpace(strings.Trim(n.Text(), "/*"))
	word, rest, _ := strings.Cut(strings.ReplaceAll(text[:min(len(text), 32)], "\n", " "), " ")
	allowsUndefined := strings.Contains(text, "no-undef") || rest == ""
	switch strings.TrimRight(word, ":\r") {
	case "@ts-ignore", "@ts-expect-error":
		for n.Next().Kind() == "comment" {
			n = n.Next()
		}
		x.suppressed[n.EndLine()+1] = true
	case "@ts-nocheck":
		x.unchecked = true
	case "eslint-disable-next-line":
		x.suppressed[n.EndLine()+1] = x.suppressed[n.EndLine()+1] || allowsUndefined
	case "eslint-disable-line":
		x.suppressed[n.Line()] = x.suppressed[n.Line()] || allowsUndefined
	case "eslint-disable", "eslint":
		x.anyName = x.anyName || allowsUndefined
	case "@require", "@grant":
		// A userscript's header loads other scripts, and asks for functions of its host.
		x.anyName = x.anyName || strings.Contains(n.Parent().Text()[:n.Start()-n.Parent().Start()], "==UserScript==")
	case "global", "globals":
		for name := range strings.FieldsFuncSeq(text, separatesNames) {
			x.tested[name] = true
		}
	}
}

func separatesNames(r rune) bool {
	return r < 0x80 && r != '_' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// isMinified reports whether a file is minified. Nobody edits such a file, and its dynamic
// definitions cannot be recognised.
func isMinified(root tree.Node) bool {
	const longLine = 500
	return root.End() > 2*longLine && root.End()/max(1, root.EndLine()) > longLine
}

func (x *extractor) applyGuards() {
	for i := range x.File.Refs {
		ref := &x.File.Refs[i]
		switch ref.Expr.Op {
		case code.OpName:
			ref.Guarded = ref.Guarded || x.anyName || x.tested[ref.Expr.Name]
		case code.OpMember:
			if ref.Use != code.Imported {
				ref.Guarded = ref.Guarded || x.unchecked || x.tested["."+ref.Expr.Name]
			} else if ref.Expr.Tag != spaceAny {
				// Unlike an import statement, destructuring only leaves the name undefined.
				ref.Guarded = ref.Guarded || x.tested["?"+ref.Expr.Name]
			}
		}
		ref.Guarded = ref.Guarded || x.suppressed[ref.Node.Line()]
	}
}
