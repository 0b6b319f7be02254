package packages

import (
	"slices"
	"strings"

	"chainguard/internal/code"
	"chainguard/internal/code/tree"
)

// moduleImports lists the modules that the model's references start from.
func moduleImports(file *code.File, refine func(imp *imported, ref code.Ref)) []imported {
	var imports []imported
	for _, ref := range file.Refs {
		if root := rootOf(ref.Expr); ref.Use == code.Imported && root.Op == code.OpModule {
			imp := imported{name: root.Name, node: ref.Node, optional: ref.Guarded}
			refine(&imp, ref)
			imports = append(imports, imp)
		}
	}
	return imports
}

func rootOf(e *code.Expr) *code.Expr {
	for e.X != nil {
		e = e.X
	}
	return e
}

// inside reports whether the node, or one around it, passes the test.
func inside(node tree.Node, test func(tree.Node) bool) bool {
	for ; node.Exists(); node = node.Parent() {
		if test(node) {
			return true
		}
	}
	return false
}

func insideError(node tree.Node) bool {
	return inside(node, func(n tree.Node) bool { return n.Kind() == "ERROR" })
}

func pythonImports(file *code.File) []imported {
	return moduleImports(file, func(imp *imported, ref code.Ref) {
		imp.optional = imp.optional || inside(ref.Node, catchesImportError)
	})
}

// catchesImportError adds the broad handlers to the guards that the model knows.
func catchesImportError(n tree.Node) bool {
	switch n.Kind() {
	case "with_statement":
		header := n.Child(0).Text()
		return (strings.Contains(header, "suppress(") || strings.Contains(header, "aises(")) &&
			(strings.Contains(header, "Import") || strings.Contains(header, "ModuleNotFound") || strings.Contains(header, "Exception"))
	case "try_statement":
		for clause := range n.Children() {
			caught := clause.Child(0)
			names := identifiers(caught.Text(), "")
			if clause.Kind() == "except_clause" && (caught.Kind() == "block" || slices.Contains(names, "Exception") || slices.Contains(names, "BaseException")) {
				return true
			}
		}
	}
	return false
}

func nodeImports(file *code.File) []imported {
	return moduleImports(file, func(*imported, code.Ref) {})
}
func goImports(file *code.File) []imported  { return moduleImports(file, func(*imported, code.Ref) {}) }
func phpImports(file *code.File) []imported { return moduleImports(file, func(*imported, code.Ref) {}) }
func rustImports(file *code.File) []imported {
	return moduleImports(file, func(*imported, code.Ref) {})
}
func csharpImports(file *code.File) []imported {
	return moduleImports(file, func(*imported, code.Ref) {})
}
