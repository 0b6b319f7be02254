package tree

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// A Node is a place in a tree. The zero Node is absent: its methods are safe and
// return zero values, so lookups chain without checks. Nodes compare with ==.
type Node struct {
	tree  *flatTree
	index uint32
}

func (n Node) at(index uint32) Node {
	if index == 0 {
		return Node{}
	}
	return Node{n.tree, index}
}

// Exists reports whether the node is present.
func (n Node) Exists() bool { return n.index != 0 }

// Kind is the grammar's name for the node, the text of a token, or "ERROR".
func (n Node) Kind() string {
	if !n.Exists() {
		return ""
	}
	if kind := int(n.raw().kind); kind < len(n.tree.kinds) {
		return n.tree.kinds[kind]
	}
	return "ERROR"
}

// Role is the name of the field that the node fills in its parent.
func (n Node) Role() string {
	if !n.Exists() {
		return ""
	}
	return n.tree.fields[n.raw().field]
}

// Text is the node's source. It is not copied.
func (n Node) Text() string {
	if !n.Exists() {
		return ""
	}
	return n.tree.source[n.Start():n.End()]
}

// Start is the offset of the first byte.
func (n Node) Start() int { return int(n.raw().start) }

// End is the offset after the last byte.
func (n Node) End() int { return int(n.raw().end) }

// Line is the first line, from 1.
func (n Node) Line() int { return int(n.raw().row) + 1 }

// EndLine is the line of the last byte.
func (n Node) EndLine() int {
	if strings.HasSuffix(n.Text(), "\n") {
		return int(n.raw().end_row)
	}
	return int(n.raw().end_row) + 1
}

// Column counts characters from 1. It scans the line, so ask only when needed.
func (n Node) Column() int {
	if !n.Exists() {
		return 0
	}
	before := n.tree.source[:n.Start()]
	return utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

// HasError reports whether the node is or contains a parse error.
func (n Node) HasError() bool { return n.raw().has_error != 0 }

// Parent is the node around this one.
func (n Node) Parent() Node { return n.at(uint32(n.raw().parent)) }

// Next is the following sibling, be it a token or a comment.
func (n Node) Next() Node { return n.at(uint32(n.raw().next)) }

// Previous is the preceding sibling, be it a token or a comment.
func (n Node) Previous() Node { return n.at(uint32(n.raw().previous)) }

// All yields every child, tokens and comments included.
func (n Node) All() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n.at(uint32(n.raw().child)); child.Exists() && yield(child); {
			child = child.Next()
		}
	}
}

// Children yields the named children, without comments.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.All() {
			if raw := child.raw(); raw.named != 0 && raw.extra == 0 && !yield(child) {
				return
			}
		}
	}
}

// Descendants yields every node below n, tokens and comments included, parents first.
func (n Node) Descendants() iter.Seq[Node] {
	return func(yield func(Node) bool) { n.descend(yield) }
}

func (n Node) descend(yield func(Node) bool) bool {
	for child := n.at(uint32(n.raw().child)); child.Exists(); child = child.Next() {
		if !yield(child) || !child.descend(yield) {
			return false
		}
	}
	return true
}

// Child is the i-th of Children, from 0.
func (n Node) Child(i int) Node {
	for child := range n.Children() {
		if i == 0 {
			return child
		}
		i--
	}
	return Node{}
}

// Field is the first child that fills the named field.
func (n Node) Field(name string) Node {
	for child := range n.All() {
		if child.Role() == name {
			return child
		}
	}
	return Node{}
}

// Find is the first child of the given kind, which may be a token such as "static".
func (n Node) Find(kind string) Node {
	for child := range n.All() {
		if child.Kind() == kind {
			return child
		}
	}
	return Node{}
}

// String prints the subtree with field names, for those who write an extractor.
func (n Node) String() string {
	text := n.Kind()
	if n.Role() != "" {
		text = n.Role() + ":" + text
	}
	if !n.Child(0).Exists() {
		return text + "«" + n.Text() + "»"
	}
	for child := range n.Children() {
		text += " " + child.String()
	}
	return "(" + text + ")"
}
