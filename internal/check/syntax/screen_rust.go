package syntax

import (
	"strings"

	"chainguard/internal/lang/code/tree"
)

const rustKeywords = " abstract as async await become box break const continue do dyn else enum extern false final fn for gen if impl in let" +
	" loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe unsized use virtual" +
	" where while yield "

func screenRust(root tree.Node, _ string) bool {
	for n := range root.Descendants() {
		if !isSoundRust(n) {
			return false
		}
	}
	return true
}

// isSoundRust is false for what Rust's parser rejects.
func isSoundRust(n tree.Node) bool {
	switch parent := n.Parent(); n.Kind() {
	case "identifier", "field_identifier", "type_identifier", "shorthand_field_identifier":
		return !isOneOf(rustKeywords, n.Text()) || strings.HasPrefix(parent.Kind(), "token_") || parent.Kind() == "lifetime"
	case "let_declaration", "expression_statement", "empty_statement":
		isMacro := n.Child(0).Kind() == "macro_invocation" || n.Previous().Kind() == "macro_invocation"
		return parent.Kind() == "block" || (isMacro && n.Kind() != "let_declaration")
	case "macro_invocation":
		isStatement := isOneOf(" source_file declaration_list block ", parent.Kind()) && !strings.HasSuffix(n.Text(), "}")
		next := nextCode(n)
		return !isStatement || next.Text() == ";" || (next.Kind() == "}" && parent.Kind() == "block")
	case "binary_expression":
		return !isComparison(n) || !isComparison(parent)
	case "attribute_item":
		return nextCode(n).Exists() && nextCode(n).Kind() != "}"
	case "inner_attribute_item":
		return isFirstItem(n)
	case "line_comment":
		return isSoundRustComment(n)
	case "escape_sequence":
		return strings.ContainsAny(n.Text()[1:2], "nrt\\0'\"xu\n")
	case "char_literal":
		return n.Text() != "''" && (n.Text()[1] != '\\' || strings.ContainsAny(n.Text()[2:3], "nrt\\0'\"xu"))
	case "struct_expression":
		return !isInCondition(n)
	case "self_parameter":
		return parent.Child(0) == n
	case "parameters":
		return hasNamedParameters(n)
	case "struct_item", "enum_item", "mod_item", "impl_item", "trait_item", "use_declaration":
		return !isOneOf(" impl_item trait_item ", parent.Parent().Kind()) && (n.Kind() != "impl_item" || n.Field("body").Exists())
	}
	return true
}

func isComparison(n tree.Node) bool {
	return n.Kind() == "binary_expression" && isOneOf(" == != < > <= >= ", n.Field("operator").Text())
}

// nextCode returns the next sibling that is no comment.
func nextCode(n tree.Node) tree.Node {
	for n = n.Next(); strings.HasSuffix(n.Kind(), "comment"); {
		n = n.Next()
	}
	return n
}

func isFirstItem(n tree.Node) bool {
	for before := n.Previous(); before.Exists(); before = before.Previous() {
		if !isOneOf(" { inner_attribute_item line_comment block_comment shebang ", before.Kind()) || strings.HasPrefix(before.Text(), "///") {
			return false
		}
	}
	return true
}

// isSoundRustComment checks that a doc comment has something to document.
func isSoundRustComment(n tree.Node) bool {
	if strings.HasPrefix(n.Text(), "//!") {
		return isFirstItem(n)
	}
	documentsSomething := nextCode(n).Exists() && !isOneOf(" } ) ] . , ; ", nextCode(n).Kind())
	return !strings.HasPrefix(n.Text(), "///") || documentsSomething
}

func isInCondition(n tree.Node) bool {
	for isOneOf(" binary_expression unary_expression reference_expression let_condition ", n.Parent().Kind()) {
		n = n.Parent()
	}
	return isOneOf(" if_expression while_expression match_expression for_expression ", n.Parent().Kind())
}

func hasNamedParameters(list tree.Node) bool {
	for parameter := range list.Children() {
		if strings.HasPrefix(list.Parent().Kind(), "function_") && list.Parent().Kind() != "function_type" &&
			!isOneOf(" parameter self_parameter attribute_item variadic_parameter ", parameter.Kind()) {
			return false
		}
	}
	return true
}
