package syntax

import (
	"strings"

	"chainguard/internal/lang/code/tree"
)

const phpKeywords = " abstract and array as break callable case catch class clone const continue declare default do echo else elseif" +
	" enddeclare endfor endforeach endif endswitch endwhile extends final finally fn for foreach function global goto if implements" +
	" include instanceof insteadof interface list match namespace new or print private protected public readonly require return static" +
	" switch throw trait try unset use var while xor yield "

func screenPHP(root tree.Node, text string) bool {
	// What the parser's Prepare rewrote is newer than the grammar, and perhaps than the project's PHP.
	if !strings.HasPrefix(text, "<?php") || root.Text() != text[:root.End()] || !areDistinctDeclarations(root) {
		return false
	}
	for n := range root.Descendants() {
		if !isSoundPHP(n) {
			return false
		}
	}
	return true
}

// isSoundPHP is false for what PHP's compiler rejects, and for what is too rare to have a rule here.
func isSoundPHP(n tree.Node) bool {
	switch parent := n.Parent(); n.Kind() {
	case "text_interpolation", "goto_statement", "heredoc", "nowdoc", "colon_block":
		return false
	case "name":
		mayBeKeyword := isOneOf(" variable_name member_access_expression member_call_expression nullsafe_member_access_expression"+
			" nullsafe_member_call_expression method_declaration namespace_name argument enum_case const_element ", parent.Kind())
		isType := parent.Kind() == "named_type" && isOneOf(" static callable array ", n.Text())
		return mayBeKeyword || isType || n.Previous().Kind() == "::" || !isOneOf(phpKeywords, strings.ToLower(n.Text()))
	case "declare_statement":
		return parent.Child(1) == n
	case "namespace_definition":
		isFirst := parent.Child(1) == n || (parent.Child(2) == n && parent.Child(1).Kind() == "declare_statement")
		return isFirst && parent.Kind() == "program" && !n.Field("body").Exists()
	case "namespace_use_declaration", "const_declaration":
		return parent.Kind() != "compound_statement"
	case "declaration_list", "enum_declaration_list", "formal_parameters":
		return areDistinctDeclarations(n)
	case "method_declaration":
		return isSoundPHPMethod(n)
	case "property_declaration":
		return !isOneOf(" interface_declaration enum_declaration ", parent.Parent().Kind()) && !n.Find("abstract_modifier").Exists() &&
			(!n.Find("readonly_modifier").Exists() || (n.Field("type").Exists() && !strings.Contains(n.Text(), "=")))
	case "property_promotion_parameter":
		return strings.EqualFold(parent.Parent().Field("name").Text(), "__construct")
	case "visibility_modifier":
		return parent.Find("visibility_modifier") == n && parent.Kind() != "class_declaration"
	case "return_statement":
		declared := strings.ToLower(phpFunction(n).Field("return_type").Text())
		return declared == "" || (declared != "never" && (declared == "void") != n.Child(0).Exists())
	case "yield_expression":
		return phpFunction(n).Exists()
	case "break_statement", "continue_statement":
		around := enclosing(n, "for_statement", "foreach_statement", "while_statement", "do_statement", "switch_statement",
			"function_definition", "method_declaration", "anonymous_function_creation_expression", "anonymous_function")
		return strings.HasSuffix(around.Kind(), "_statement") && !n.Child(0).Exists()
	}
	return isSoundPHPExpression(n)
}

func isSoundPHPExpression(n tree.Node) bool {
	switch parent := n.Parent(); n.Kind() {
	case "try_statement":
		return n.Find("catch_clause").Exists() || n.Find("finally_clause").Exists()
	case "conditional_expression":
		return parent.Kind() != "conditional_expression"
	case "assignment_expression", "augmented_assignment_expression":
		left := n.Field("left")
		return left.Text() != "$this" && !strings.HasSuffix(left.Kind(), "call_expression") && !strings.Contains(left.Text(), "?->")
	case "subscript_expression":
		return n.Child(1).Exists() || n.Role() == "left"
	case "argument":
		before := n.Previous().Previous()
		return n.Field("name").Exists() || before.Kind() != "argument" || !before.Field("name").Exists()
	case "property_initializer", "const_element":
		return !strings.ContainsAny(n.Text(), "$(")
	case "function_call_expression":
		isCheck := strings.EqualFold(n.Field("function").Text(), "isset")
		return !isCheck || !strings.HasSuffix(n.Field("arguments").Child(0).Text(), ")")
	}
	return true
}

func phpFunction(n tree.Node) tree.Node {
	return enclosing(n, "function_definition", "method_declaration", "anonymous_function_creation_expression", "anonymous_function")
}

func isSoundPHPMethod(method tree.Node) bool {
	owner := method.Parent().Parent()
	isAbstract := method.Find("abstract_modifier").Exists()
	visibility := strings.ToLower(method.Find("visibility_modifier").Text())
	switch {
	case owner.Kind() == "interface_declaration":
		return !isAbstract && !method.Field("body").Exists() && isOneOf("  public ", visibility)
	case isAbstract:
		mayHaveAbstract := owner.Kind() == "trait_declaration" || owner.Find("abstract_modifier").Exists()
		return mayHaveAbstract && !method.Field("body").Exists() && visibility != "private"
	}
	isConstructor := strings.EqualFold(method.Field("name").Text(), "__construct")
	return method.Field("body").Exists() && (!isConstructor || !method.Field("return_type").Exists())
}

// areDistinctDeclarations reports whether the imports, classes, members or parameters in a list all have different names.
func areDistinctDeclarations(list tree.Node) bool {
	names := nameSet{}
	for n := range list.Children() {
		for _, name := range declaredBy(n) {
			if !names.add(strings.ToLower(name)) {
				return false
			}
		}
	}
	return true
}

func declaredBy(n tree.Node) (names []string) {
	switch n.Kind() {
	case "function_definition", "method_declaration":
		return []string{n.Field("name").Text() + "()"}
	case "namespace_use_declaration", "property_declaration", "const_declaration":
		for part := range n.Descendants() {
			switch part.Kind() {
			case "namespace_use_clause", "namespace_use_group_clause":
				names = append(names, part.Text()[strings.LastIndexAny(part.Text(), `\ `)+1:])
			case "property_element", "const_element":
				names = append(names, part.Child(0).Text())
			}
		}
	case "namespace_definition":
	default:
		if name := n.Field("name"); name.Exists() {
			return []string{name.Text()}
		}
	}
	return names
}
