package golang

import (
	"slices"
	"strconv"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

func (x *extractor) statement(node tree.Node) {
	switch node.Kind() {
	case "import_spec":
		x.importSpec(node)
	case "type_spec", "type_alias":
		x.typeSpec(node)
	case "var_spec":
		x.valueSpec(code.Variable, node)
	case "const_spec":
		x.valueSpec(code.Constant, node)
	case "short_var_declaration", "receive_statement", "range_clause":
		x.shortDeclaration(node)
	case "type_switch_statement":
		x.block(func() { x.typeSwitch(node) })
	case "block", "if_statement", "for_statement", "expression_switch_statement",
		"expression_case", "default_case", "communication_case":
		x.block(func() { x.children(node) })
	default:
		x.children(node)
	}
}

func (x *extractor) children(node tree.Node) {
	for child := range node.Children() {
		x.visit(child)
	}
}

// block calls visit, and then closes the scopes that its declarations opened.
func (x *extractor) block(visit func()) {
	outer := x.declared
	x.declared = map[string]bool{}
	x.In(x.Scope, visit)
	x.declared = outer
}

// openIfLocal starts a scope that runs to the end of the block.
func (x *extractor) openIfLocal(node tree.Node) {
	if x.Scope.Parent != nil {
		x.Scope = x.Define(code.Block, "", node)
	}
}

// bind declares local names. Their types and values are resolved in the scope before the declaration.
func (x *extractor) bind(locals []*code.Def, node tree.Node) {
	origin := x.Scope
	x.openIfLocal(node)
	for _, local := range locals {
		if !x.declared[local.Name] {
			local.Origin = origin
			local.Line = node.Line()
			local.EndLine = node.EndLine()
			x.Scope.Add(local)
		}
		if x.declared != nil {
			x.declared[local.Name] = true
		}
	}
}

func (x *extractor) valueSpec(kind code.Kind, node tree.Node) {
	names := fields(node, "name")
	declared := x.visit(node.Field("type"))
	values := x.values(node.Field("value"), len(names))
	var locals []*code.Def
	for i, name := range names {
		if x.Scope.Parent == nil {
			def := x.document(kind, name.Text(), node)
			def.Type, def.Value = declared, values[i]
			def.Flags |= opaqueIf(node.Field("type").Exists() && declared == nil)
			continue
		}
		locals = append(locals, &code.Def{
			Kind: kind, Name: name.Text(), Type: declared, Value: values[i],
			Flags: opaqueIf(node.Field("type").Exists() && declared == nil),
		})
	}
	x.bind(locals, node)
}

func opaqueIf(unknown bool) code.Flags {
	if unknown {
		return code.Opaque
	}
	return 0
}

// values returns the values that the right side of a declaration assigns to count names.
func (x *extractor) values(right tree.Node, count int) []*code.Expr {
	var given []*code.Expr
	for node := range right.Children() {
		given = append(given, x.visit(node))
	}
	values := make([]*code.Expr, count)
	copy(values, given)
	if len(given) == 1 && count > 1 && given[0] != nil && given[0].Op == code.OpCall {
		for i := range values {
			values[i] = step(given[0], resultStep, strconv.Itoa(i))
		}
	}
	return values
}

func (x *extractor) shortDeclaration(node tree.Node) {
	if !node.Find(":=").Exists() {
		x.children(node)
		return
	}
	names := slices.Collect(node.Field("left").Children())
	right := node.Field("right")
	var values []*code.Expr
	switch node.Kind() {
	case "range_clause":
		ranged := x.visit(right)
		values = []*code.Expr{step(ranged, keyStep, ""), step(ranged, elementStep, "")}
	case "receive_statement":
		values = []*code.Expr{x.visit(right)}
	default:
		values = x.values(right, len(names))
	}
	locals := make([]*code.Def, len(names))
	for i, name := range names {
		locals[i] = &code.Def{Kind: code.Variable, Name: name.Text()}
		if i < len(values) {
			locals[i].Value = values[i]
		}
	}
	x.bind(locals, node)
}

func (x *extractor) typeSwitch(node tree.Node) {
	x.visit(node.Field("initializer"))
	x.visit(node.Field("value"))
	for clause := range node.Children() {
		if clause.Role() != "" {
			continue
		}
		x.block(func() {
			alias := &code.Def{Kind: code.Variable, Name: node.Field("alias").Text()}
			types := fields(clause, "type")
			for _, listed := range types {
				if declared := x.visit(listed); len(types) == 1 {
					alias.Type = declared
				}
			}
			x.bind([]*code.Def{alias}, clause)
			for statement := range clause.Children() {
				if statement.Role() == "" {
					x.visit(statement)
				}
			}
		})
	}
}
