package php

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

func (x *extractor) declare(kind code.Kind, name string, n, body tree.Node) *code.Def {
	def := x.Define(kind, name, n)
	def.Signature = code.Signature(n, body)
	def.Doc = docAbove(n)
	if attributes := n.Find("attribute_list"); attributes.Exists() {
		def.Signature = strings.TrimSpace(strings.TrimPrefix(def.Signature, attributes.Text()))
	}
	if n.Find("final_modifier").Exists() || kind == code.Enum {
		def.Flags |= flagFinal
	}
	if n.Find("abstract_modifier").Exists() || kind == code.Interface {
		def.Flags |= flagAbstract
	}
	if strings.EqualFold(n.Find("visibility_modifier").Text(), "private") {
		def.Flags |= flagPrivate
	}
	return def
}

// isConditional reports whether a declaration is conditional, so that another one may be used instead.
func isConditional(n tree.Node) bool {
	parent := n.Parent()
	return parent.Kind() != "program" && parent.Parent().Kind() != "namespace_definition"
}

func (x *extractor) namedClass(n tree.Node) {
	// The grammar and code.Kind use the same four words: class, interface, trait and enum.
	kind := code.Kind(strings.TrimSuffix(n.Kind(), "_declaration"))
	x.In(x.namespace, func() {
		def := x.declare(kind, n.Field("name").Text(), n, n.Field("body"))
		if isConditional(n) {
			def.Flags |= code.Opaque
		}
		x.class(def, n)
	})
}

// class walks the body of a class. The definition's Type is set to the class that it extends.
func (x *extractor) class(def *code.Def, n tree.Node) {
	outer := x.untyped
	x.untyped = map[string]*code.Def{}
	defer func() { x.untyped = outer }()
	body := n.Find("declaration_list")
	if def.Kind == code.Enum {
		body = n.Field("body")
		def.Bases = []*code.Expr{named(markClass, "UnitEnum")}
		if n.Find(":").Exists() {
			def.Bases[0].Name = "BackedEnum"
		}
	}
	x.In(def, func() {
		x.inherit(n.Find("base_clause"), markClass)
		if def.Kind == code.Class && len(def.Bases) > 0 {
			def.Type = def.Bases[0]
		}
		x.inherit(n.Find("class_interface_clause"), markInterface)
		for item := range body.Children() {
			x.classItem(item)
		}
		x.documentedMembers(def)
		// Methods are walked last, because they assign to the properties.
		for item := range body.Children() {
			if item.Kind() == "method_declaration" {
				x.function(code.Method, item)
			}
		}
	})
}

func (x *extractor) inherit(clause tree.Node, mark string) {
	for name := range clause.Children() {
		if isName(name) {
			base := named(mark, x.qualify(name.Text()))
			x.Scope.Bases = append(x.Scope.Bases, base)
			x.referToName(code.Mentioned, base, name)
		}
	}
}

func (x *extractor) classItem(n tree.Node) {
	switch n.Kind() {
	case "use_declaration":
		x.inherit(n, markClass)
		for clause := range n.Find("use_list").Children() {
			alias := clause.Child(1)
			if alias.Kind() == "visibility_modifier" {
				alias = clause.Child(2)
			}
			if clause.Kind() == "use_as_clause" && alias.Exists() {
				x.Define(code.Method, alias.Text(), clause)
			}
		}
	case "const_declaration":
		x.constants(n)
	case "enum_case":
		// prepare removes the values of cases, so a case that still has one may be a constant.
		if def := x.declare(code.Constant, n.Field("name").Text(), n, n.Find("=")); !n.Field("value").Exists() {
			def.Type = x.className(tagSelf)
		}
	case "property_declaration":
		x.properties(n)
	}
}

func (x *extractor) constants(n tree.Node) {
	for element := range n.Children() {
		if element.Kind() == "const_element" {
			x.declare(code.Constant, element.Child(0).Text(), n, element.Child(1))
			x.walk(element.Child(1))
		}
	}
}

func (x *extractor) properties(n tree.Node) {
	declared := x.declaredType(n.Field("type"))
	for element := range n.Children() {
		if element.Kind() != "property_element" {
			continue
		}
		initial := element.Find("property_initializer")
		def := x.declare(code.Field, element.Child(0).Text(), n, initial)
		written := docTypes(def.Doc, "var", "")
		def.Type = x.refine(declared, written)
		if !n.Field("type").Exists() && len(written) == 0 {
			x.untyped[def.Name] = def
		}
		x.walk(initial)
	}
}

func (x *extractor) function(kind code.Kind, n tree.Node) {
	outer := x.Scope
	body := n.Field("body")
	def := x.declare(kind, n.Field("name").Text(), n, body)
	if n.Kind() == "arrow_function" {
		def.Flags |= flagArrow
	}
	x.In(def, func() {
		declared := x.declaredType(n.Field("return_type"))
		written := docTypes(def.Doc, "return", "")
		def.Type = x.refine(declared, written)
		if slices.ContainsFunc(written, func(text string) bool { return text == "$this" || text == "static" }) ||
			(declared != nil && declared.Op == code.OpSelf && def.Type == declared) {
			def.Flags |= flagFluent
		}
		for parameter := range n.Field("parameters").Children() {
			x.parameter(parameter)
		}
		for captured := range n.Find("anonymous_function_use_clause").Children() {
			if captured.Kind() == "by_ref" {
				x.forget(captured)
				x.In(outer, func() { x.forget(captured) })
				continue
			}
			variable := x.Define(code.Variable, captured.Text(), captured)
			variable.Value = code.Name(variable.Name)
			variable.Origin = outer
		}
		x.walk(body)
	})
}

func (x *extractor) parameter(n tree.Node) {
	name := strings.TrimLeft(n.Field("name").Text(), "& ")
	def := x.Define(code.Parameter, name, n)
	declared := x.declaredType(n.Field("type"))
	if n.Kind() != "variadic_parameter" {
		def.Type = x.refine(declared, append(docTypes(x.Scope.Doc, "param", name), docTypes(docAbove(n), "var", "")...))
	}
	if n.Kind() == "property_promotion_parameter" {
		x.In(x.Scope.Parent, func() { x.declare(code.Field, name, n, n.Field("default_value")).Type = def.Type })
	}
	x.walk(n.Field("default_value"))
}
