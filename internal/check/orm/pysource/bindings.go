package pysource

import (
	"strings"

	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/code/tree"
)

// A scope maps each name to the nodes that bind it, in order. A node is an assignment, a
// parameter, a definition or an import's item. For a loop or any other target, it is the name itself.
type scope map[string][]tree.Node

func (f *File) scopeOf(owner tree.Node) scope {
	names, known := f.scopes[owner]
	if known {
		return names
	}
	names = scope{}
	f.scopes[owner] = names
	for parameter := range owner.Field("parameters").Children() {
		name := parameter
		for name.Child(0).Exists() {
			name = name.Child(0)
		}
		names.add(name, parameter)
	}
	switch {
	case isComprehension(owner):
		for clause := range owner.Children() {
			if clause.Kind() == "for_in_clause" {
				names.addTargets(clause.Field("left"))
			}
		}
	case owner.Kind() == "module":
		names.collect(owner)
	default:
		names.collect(owner.Field("body"))
	}
	return names
}

func isComprehension(n tree.Node) bool {
	return strings.HasSuffix(n.Kind(), "_comprehension") || n.Kind() == "generator_expression"
}

func (s scope) add(name, binding tree.Node) { s[name.Text()] = append(s[name.Text()], binding) }

func (s scope) addTargets(target tree.Node) {
	switch target.Kind() {
	case "identifier":
		s.add(target, target)
	case "attribute", "subscript":
	default:
		for part := range target.Children() {
			s.addTargets(part)
		}
	}
}

func (s scope) collect(parent tree.Node) {
	for n := range parent.Children() {
		switch n.Kind() {
		case "function_definition", "class_definition":
			s.add(n.Field("name"), n)
			continue
		case "lambda":
			continue
		case "assignment", "augmented_assignment":
			if left := n.Field("left"); left.Kind() == "identifier" {
				s.add(left, n)
			} else {
				s.addTargets(left)
			}
		case "for_statement":
			s.addTargets(n.Field("left"))
		case "named_expression":
			s.addTargets(n.Field("name"))
		case "as_pattern_target", "case_pattern", "global_statement", "nonlocal_statement":
			s.addTargets(n)
		case "aliased_import":
			s.add(n.Field("alias"), n)
		case "dotted_name":
			if n.Role() == "name" && strings.HasPrefix(parent.Kind(), "import") {
				s.add(n.Child(0), n)
			}
		}
		s.collect(n)
	}
}

// Bindings returns what may have given an identifier its value. local is false for a name of the module.
func (n Node) Bindings() (bindings []Node, local bool) {
	nested := false
	for inner, owner := n.Node, n.Parent(); owner.Exists(); inner, owner = owner, owner.Parent() {
		isFunction := (owner.Kind() == "function_definition" || owner.Kind() == "lambda") && inner.Role() == "body"
		isClass := owner.Kind() == "class_definition" && inner.Role() == "body" && !nested
		if !isFunction && !isClass && !isComprehension(owner) {
			continue
		}
		all := n.File.scopeOf(owner)[n.Text()]
		found := all
		if !nested && !isComprehension(owner) {
			found = field.Reaching(all, n.Node)
		}
		for _, binding := range found {
			bindings = append(bindings, n.At(binding))
		}
		if len(found) > 0 || (isFunction && len(all) > 0) {
			return bindings, true
		}
		nested = nested || isFunction
	}
	return nil, false
}

// SelfOf returns the method of which a binding is the first parameter, self or cls.
func SelfOf(binding Node) (method Node, is bool) {
	method = binding.At(binding.Parent().Parent())
	return method, binding.Parent().Kind() == "parameters" && binding.Parent().Child(0) == binding.Node &&
		field.Among(binding.Text(), "self cls") && method.Owner() != nil
}

// Returns lists the values that a function returns.
func (n Node) Returns() (values []Node) {
	for statement := range n.Below("return_statement") {
		if statement.Within("function_definition") == n && statement.Child(0).Exists() {
			values = append(values, n.At(statement.Child(0)))
		}
	}
	return values
}
