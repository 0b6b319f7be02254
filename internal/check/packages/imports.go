package packages

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// moduleImports lists the modules that the model says are imported.
func moduleImports(file *code.File, refine func(imp *imported, ref code.Ref)) []imported {
	var imports []imported
	for _, ref := range file.Refs {
		if ref.Use == code.Imported && ref.Expr.Op == code.OpModule {
			imp := imported{name: ref.Expr.Name, node: ref.Node, optional: ref.Guarded}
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
		imp.optional = imp.optional || inside(ref.Node, catchesImportError) || inside(ref.Node, hasMissingImportComment)
	})
}

// hasMissingImportComment recognises an import whose comment tells a type checker that the module may be missing.
func hasMissingImportComment(n tree.Node) bool {
	comment := n.Next()
	if !strings.HasPrefix(n.Kind(), "import_") || comment.Kind() != "comment" || comment.Line() != n.EndLine() {
		return false
	}
	return slices.ContainsFunc([]string{"import-not-found", "unresolved-import", "reportMissingImports", "import-error"},
		func(rule string) bool {
			return strings.Contains(comment.Text(), rule)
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
			if clause.Kind() == "except_clause" &&
				(caught.Kind() == "block" || slices.Contains(names, "Exception") || slices.Contains(names, "BaseException")) {
				return true
			}
		}
	}
	return false
}

func csharpImports(file *code.File) []imported {
	return moduleImports(file, func(imp *imported, ref code.Ref) {
		directive := ref.Node.Parent()
		imp.mayBeType = directive.Find("static").Exists() || directive.Find("=").Exists()
	})
}

func plainImports(file *code.File) []imported {
	return moduleImports(file, func(*imported, code.Ref) {})
}

func nodeImports(file *code.File) []imported {
	return moduleImports(file, func(imp *imported, ref code.Ref) {
		// A require that is a parameter belongs to another loader, such as AMD's.
		for scope := ref.Scope; scope != nil && ref.Node.Parent().Previous().Text() == "require"; scope = scope.Parent {
			imp.optional = imp.optional || slices.ContainsFunc(scope.Lookup("require"), func(def *code.Def) bool {
				return def.Kind == code.Parameter
			})
		}
		imp.typeOnly = strings.Contains(filepath.Base(file.Path), ".d.") || ref.Node.Parent().Find("type").Exists()
	})
}
