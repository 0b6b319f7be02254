// Package pysource reads what Python's ORMs declare in code: classes, their members and the arguments of calls.
// Imports are followed by the resolver of the symbol check, whose outlines keep no arguments.
package pysource

import (
	"iter"
	"strings"

	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/code/tree"
)

// A Node is a place in a file.
type Node struct {
	tree.Node
	File *File
}

// At returns another node of the same file.
func (n Node) At(other tree.Node) Node { return Node{other, n.File} }

// Get is [tree.Node.Field].
func (n Node) Get(name string) Node { return n.At(n.Field(name)) }

// Parts yields the named children.
func (n Node) Parts() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.Children() {
			if !yield(n.At(child)) {
				return
			}
		}
	}
}

// Below yields the nodes of one kind at any depth.
func (n Node) Below(kind string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for inner := range n.Descendants() {
			if inner.Kind() == kind && !yield(n.At(inner)) {
				return
			}
		}
	}
}

// Within returns the nearest node of a kind around n.
func (n Node) Within(kind string) Node { return n.At(field.Enclosing(n.Node, kind)) }

// Name is the last name of an identifier, an attribute or what a call calls.
func (n Node) Name() string {
	switch n.Kind() {
	case "identifier":
		return n.Text()
	case "attribute":
		return n.Field("attribute").Text()
	case "call":
		return n.Get("function").Name()
	}
	return ""
}

// Receiver is the object whose method a call calls.
func (n Node) Receiver() Node { return n.Get("function").Get("object") }

// Arguments yields all the arguments of a call.
func (n Node) Arguments() iter.Seq[Node] { return n.Get("arguments").Parts() }

// First is a call's first argument.
func (n Node) First() Node { return n.At(n.Field("arguments").Child(0)) }

// Keyword is the value of a call's keyword argument.
func (n Node) Keyword(name string) Node {
	for argument := range n.Arguments() {
		if argument.Kind() == "keyword_argument" && argument.Field("name").Text() == name {
			return argument.Get("value")
		}
	}
	return Node{}
}

// Literal is the value of a constant string, or else "".
func (n Node) Literal() string {
	if n.Kind() != "string" || n.Find("interpolation").Exists() {
		return ""
	}
	return n.Find("string_content").Text()
}

// Decorators returns the decorators of a class or function.
func (n Node) Decorators() (all []Node) {
	for part := range n.At(n.Parent()).Parts() {
		if part.Kind() == "decorator" {
			all = append(all, n.At(part.Child(0)))
		}
	}
	return all
}

// IsGuarded reports whether the code around n expects it to fail, or first asks whether a name exists.
func (n Node) IsGuarded() bool {
	for outer := n.Parent(); outer.Exists(); outer = outer.Parent() {
		var head string
		switch outer.Kind() {
		case "with_statement":
			head = outer.Child(0).Text()
		case "try_statement":
			head = outer.Text()[max(0, outer.Field("body").End()-outer.Start()):]
		case "if_statement", "elif_clause":
			head = outer.Field("condition").Text()
		case "conditional_expression", "boolean_operator":
			head = outer.Text()
		}
		for _, sign := range []string{"FieldError", "FieldDoesNotExist", "AttributeError", "InvalidRequestError", "TypeError", "hasattr("} {
			if strings.Contains(head, sign) {
				return true
			}
		}
	}
	return false
}
