package python

import (
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// allowsForAbsence reports whether code expects that a name may be missing: it tests the
// platform or version, or catches the error.
func allowsForAbsence(n tree.Node) bool {
	for child := range n.Children() {
		var test string
		switch {
		case child.Kind() == "except_clause":
			test = child.Child(0).Text()
			catchesAll := child.Child(0).Kind() == "block" || strings.HasPrefix(test, "Exception")
			if catchesAll && strings.HasPrefix(n.Field("body").Child(0).Kind(), "import_") {
				return true
			}
		case child.Kind() == "decorator":
			if words.ContainsAny(child.Text(), "skipif", "skipIf", "skipUnless", "mark.xfail", "expectedFailure") {
				return true
			}
		case child.Kind() == "elif_clause":
			test = child.Field("condition").Text()
		case child.Role() == "condition" || child.Role() == "left" || child.Kind() == "with_clause" || n.Kind() == "conditional_expression":
			test = child.Text()
		}
		if test != "" && words.ContainsAny(test,
			"ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "hasattr(", "globals()", "locals()",
			"version_info", "sys.version", "__version__", "VERSION", "PY2", "PY3", "py2", "py3",
			"WINDOWS", "WIN32", "is_windows", "platform", "os.name", "TYPE_CHECKING",
		) {
			return true
		}
	}
	return false
}

// honourComments marks references as guarded where a comment suppresses another checker's warning. It
// also marks a notebook saved as a script as open, because its host defines names.
func (x extractor) honourComments(root tree.Node) {
	source := root.Text()
	for _, mark := range [...]string{"# Databricks notebook source", "# MAGIC %", "# ruff: noqa: F821", "# flake8: noqa: F821"} {
		if strings.HasPrefix(source, mark) || strings.Contains(source, "\n"+mark) {
			x.File.Root.Flags |= code.Open
		}
	}
	for i, ref := range x.File.Refs {
		if !ref.Node.Exists() {
			continue
		}
		rest, _, _ := strings.Cut(source[ref.Node.End()-root.Start():], "\n")
		_, comment, commented := strings.Cut(rest, "#")
		if !commented || ref.Expr.Op == code.OpModule {
			continue
		}
		blanket := strings.HasSuffix(comment, "type: ignore") || strings.HasSuffix(comment, "pyright: ignore") ||
			(strings.HasSuffix(strings.ToLower(comment), "noqa") && ref.Use != code.Imported)
		x.File.Refs[i].Guarded = ref.Guarded || blanket || words.ContainsAny(comment,
			"F821", "undefined-variable", "no-member", "no-name-in-module", "attr-defined", "name-defined", "union-attr",
			"reportAttributeAccessIssue", "reportUndefinedVariable", "unresolved-",
		)
	}
}
