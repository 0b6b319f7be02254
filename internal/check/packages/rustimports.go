package packages

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// rustImports lists the starts of paths that nothing in scope explains.
func rustImports(file *code.File) []imported {
	var imports []imported
	for _, ref := range append(macroPaths(file), file.Refs...) {
		imp := imported{name: ref.Expr.Name, node: ref.Node, statement: ref.Use == code.Imported}
		if startsPath := ref.Expr.Op == code.OpName && ref.Node.Role() == "path"; !startsPath && ref.Expr.Op != code.OpModule {
			continue
		}
		// "use anyhow::anyhow" does not explain itself, and a variable starts no path.
		explains := func(def *code.Def) bool {
			return def.Kind.IsContainer() || def.Kind == code.Alias || def.Kind == code.TypeParam ||
				(def.Kind == code.Import && (def.Value == nil || rootOf(def.Value).Name != imp.name))
		}
		bound := false
		for scope := ref.Scope; scope != nil && !bound; scope = scope.Parent {
			bound = slices.ContainsFunc(scope.Lookup(imp.name), explains)
			imp.shadowable = imp.shadowable || slices.ContainsFunc(scope.Lookup(code.Wildcard), func(glob *code.Def) bool {
				ofEnum := glob.Value.LastName() != strings.ToLower(glob.Value.LastName())
				return glob.Value == nil || (!ofEnum && rootOf(glob.Value).Name != imp.name)
			})
		}
		if !bound && !isRustBuiltin(imp.name) {
			imp.shadowable = imp.shadowable && ref.Node.Parent().Kind() != "extern_crate_declaration"
			imp.optional = inside(ref.Node, isConfiguredOut)
			imports = append(imports, imp)
		}
	}
	// An import statement is stronger evidence, so it is checked first.
	slices.SortStableFunc(imports, func(a, b imported) int {
		if a.statement == b.statement {
			return a.node.Start() - b.node.Start()
		}
		if a.statement {
			return -1
		}
		return 1
	})
	return imports
}

// macroPaths adds the starts of #[tokio::main] and log::info!(), to which the model has no reference.
func macroPaths(file *code.File) (refs []code.Ref) {
	if len(file.Refs) == 0 {
		return nil
	}
	var visit func(node tree.Node)
	visit = func(node tree.Node) {
		if kind := node.Kind(); kind != "attribute" && kind != "macro_invocation" {
			for child := range node.Children() {
				visit(child)
			}
			return
		}
		start := node.Child(0)
		for start.Kind() == "scoped_identifier" {
			start = start.Field("path")
		}
		if start.Role() == "path" {
			refs = append(refs, code.Ref{Use: code.Mentioned, Expr: code.Name(start.Text()), Scope: file.Root, Node: start})
		}
	}
	root := file.Refs[0].Node
	for root.Parent().Exists() {
		root = root.Parent()
	}
	visit(root)
	return refs
}

// isConfiguredOut reports whether an ordinary build or test run may leave the item out.
func isConfiguredOut(item tree.Node) bool {
	for above := item.Previous(); above.Kind() == "attribute_item" || strings.HasSuffix(above.Kind(), "comment"); above = above.Previous() {
		if text := above.Text(); strings.HasPrefix(text, "#[cfg(") && text != "#[cfg(test)]" {
			return true
		}
	}
	return false
}
