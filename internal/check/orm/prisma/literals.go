package prisma

import (
	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/code/tree"
)

// An entry is one property of an object literal. A shorthand property is its own value.
type entry struct {
	name      string
	at, value tree.Node
}

// maxDepth ends a chain of constants that loops.
const maxDepth = 24

// literals returns the objects and strings that an expression may be or list, through conditions, casts and constants.
func literals(n tree.Node, depth int) (found []tree.Node) {
	var parts []tree.Node
	switch n.Kind() {
	case "object", "string":
		return []tree.Node{n}
	case "parenthesized_expression", "as_expression", "satisfies_expression", "spread_element":
		parts = []tree.Node{n.Child(0)}
	case "ternary_expression":
		parts = []tree.Node{n.Field("consequence"), n.Field("alternative")}
	case "binary_expression":
		if field.Among(n.Field("operator").Text(), "&& || ??") {
			parts = []tree.Node{n.Field("right")}
		}
	case "array":
		for item := range n.Children() {
			parts = append(parts, item)
		}
	case "call_expression": // rows.map(row => ({...}))
		if n.Field("function").Field("property").Text() == "map" {
			parts = []tree.Node{n.Field("arguments").Child(0).Field("body")}
		}
	case "identifier", "shorthand_property_identifier":
		parts = []tree.Node{constant(n)}
	}
	for _, part := range parts {
		if depth < maxDepth {
			found = append(found, literals(part, depth+1)...)
		}
	}
	return found
}

// constant returns the value of the constant that a name refers to, unless the code takes it apart or deletes from it.
func constant(name tree.Node) tree.Node {
	for scope := name.Parent(); scope.Exists(); scope = scope.Parent() {
		for _, role := range []string{"parameters", "parameter", "left", "initializer"} {
			if binder := scope.Field(role); scope.Field("body").Exists() && field.HasWord(binder.Text(), name.Text()) {
				return tree.Node{}
			}
		}
		for statement := range scope.Children() {
			if statement.Kind() == "export_statement" {
				statement = statement.Field("declaration")
			}
			if value, declares := declaredIn(statement, name.Text()); declares {
				if field.HasWord(scope.Text(), "delete "+name.Text()) {
					return tree.Node{}
				}
				return value
			}
		}
	}
	return tree.Node{}
}

func declaredIn(statement tree.Node, name string) (value tree.Node, declares bool) {
	if statement.Kind() != "lexical_declaration" && statement.Kind() != "variable_declaration" {
		return value, false
	}
	for declarator := range statement.Children() {
		if target := declarator.Field("name"); field.HasWord(target.Text(), name) {
			if target.Kind() == "identifier" && statement.Find("const").Exists() {
				value = declarator.Field("value")
			}
			return value, true
		}
	}
	return value, false
}

// entries returns the properties of the objects that an expression may be, with those that they spread.
func entries(n tree.Node, depth int) (found []entry) {
	for _, object := range literals(n, depth) {
		for part := range object.Children() {
			key := part.Field("key")
			switch {
			case part.Kind() == "spread_element":
				found = append(found, entries(part, depth+1)...)
			case part.Kind() == "shorthand_property_identifier":
				found = append(found, entry{part.Text(), part, part})
			case key.Kind() == "property_identifier":
				found = append(found, entry{key.Text(), key, part.Field("value")})
			case key.Kind() == "string":
				found = append(found, entry{key.Child(0).Text(), key, part.Field("value")})
			}
		}
	}
	return found
}
