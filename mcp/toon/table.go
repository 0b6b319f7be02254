package toon

import (
	"slices"
	"strings"
)

// A column holds primitives or, if it has a group, objects of one shape.
type column struct {
	name  string
	group []column
}

// table writes an array, or an object of two entries or more, as rows, if all its members have one shape.
func (e *encoder) table(name string, n node, depth int) bool {
	columns := columnsOf(n.children)
	if columns == nil || n.IsObject() && len(n.children) < 2 {
		return false
	}
	e.line(depth, name+e.length(n)+e.header(columns)+":")
	for i, row := range n.children {
		text := strings.Join(e.cells(nil, row.pick(columns), columns), e.delimiter)
		if n.IsObject() {
			text = key(n.keys[i]) + ": " + text
		}
		e.line(depth+1, text)
	}
	return true
}

// columnsOf returns the shape that all rows share, or nil.
func columnsOf(rows []node) []column {
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row node) bool { return len(row.keys) != len(rows[0].keys) }) {
		return nil
	}
	var columns []column
	for _, name := range rows[0].keys {
		values := make([]node, len(rows))
		for i, row := range rows {
			at, ok := row.index[name]
			if !ok {
				return nil
			}
			values[i] = row.children[at]
		}
		group := columnsOf(values)
		if group == nil && !allPrimitive(values) {
			return nil
		}
		columns = append(columns, column{name, group})
	}
	return columns
}

func allPrimitive(nodes []node) bool {
	return !slices.ContainsFunc(nodes, func(n node) bool { return !n.primitive() })
}

func (n node) pick(columns []column) []node {
	values := make([]node, len(columns))
	for i, c := range columns {
		values[i] = n.children[n.index[c.name]]
	}
	return values
}

func (e *encoder) header(columns []column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		if names[i] = key(c.name); c.group != nil {
			names[i] += e.header(c.group)
		}
	}
	return "{" + strings.Join(names, e.delimiter) + "}"
}

// cells appends the primitives of values, one value to a column.
func (e *encoder) cells(cells []string, values []node, columns []column) []string {
	for i, value := range values {
		if group := columns[i].group; group != nil {
			cells = e.cells(cells, value.pick(group), group)
		} else {
			cells = append(cells, e.primitive(value))
		}
	}
	return cells
}
