package pysource

import (
	"maps"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
)

// A Class is a class statement.
type Class struct {
	Node
	Name string

	lineage *Lineage
}

// AsClass returns the class that n defines, the same pointer each time, or nil.
func (n Node) AsClass() *Class {
	if n.Kind() != "class_definition" {
		return nil
	}
	if n.File.classes[n.Node] == nil {
		n.File.classes[n.Node] = &Class{Node: n, Name: n.Field("name").Text()}
	}
	return n.File.classes[n.Node]
}

// Owner returns the class of which n is a method or an attribute, or nil.
func (n Node) Owner() *Class {
	return n.At(field.Enclosing(n.Node, "class_definition", "function_definition")).AsClass()
}

// Names lists the class's own members.
func (c *Class) Names() []string { return slices.Sorted(maps.Keys(c.File.scopeOf(c.Node.Node))) }

// Own returns the binding of one of the class's own members: the last, or for a property the first.
func (c *Class) Own(name string) Node {
	if c == nil {
		return Node{}
	}
	bindings := c.File.scopeOf(c.Node.Node)[name]
	switch {
	case len(bindings) == 0:
		return Node{}
	case bindings[0].Kind() == "function_definition":
		return c.At(bindings[0])
	}
	return c.At(bindings[len(bindings)-1])
}

// Option is the value of a keyword among the bases, such as metaclass.
func (c *Class) Option(name string) Node {
	for base := range c.Get("superclasses").Parts() {
		if base.Kind() == "keyword_argument" && base.Field("name").Text() == name {
			return base.Get("value")
		}
	}
	return Node{}
}

// HidesMembers reports whether the class may have members that its body does not spell out.
func (c *Class) HidesMembers() bool {
	metaclass := c.Option("metaclass")
	return c.HasError() || (metaclass.Exists() && metaclass.Locate().Library == "") ||
		words.ContainsAny(c.Text(), "locals()[", "vars()[", "locals().update", "setattr(cls")
}

// A Lineage is a class and its ancestors, depth first.
type Lineage struct {
	Classes []*Class

	// Foreign are the bases whose source was not read, apart from those that add no members.
	Foreign []Node
}

// Lineage follows the class's bases. standIn, which may be nil, supplies classes for those of a library.
func (c *Class) Lineage(standIn func(Target) *Class) *Lineage {
	if c.lineage != nil {
		return c.lineage
	}
	c.lineage = &Lineage{Classes: []*Class{c}}
	for base := range c.Get("superclasses").Parts() {
		target := base.Locate()
		parent := target.AsClass()
		if parent == nil && standIn != nil {
			parent = standIn(target)
		}
		switch {
		case base.Kind() == "keyword_argument", base.Text() == "object", words.HasAnyPrefix(target.Library, "typing", "abc."):
		case parent == nil:
			c.lineage.Foreign = append(c.lineage.Foreign, base)
		default:
			above := *parent.Lineage(standIn)
			c.lineage.Foreign = append(c.lineage.Foreign, above.Foreign...)
			for _, ancestor := range above.Classes {
				if !slices.Contains(c.lineage.Classes, ancestor) {
					c.lineage.Classes = append(c.lineage.Classes, ancestor)
				}
			}
		}
	}
	return c.lineage
}

// Member returns the nearest binding of a name.
func (l *Lineage) Member(name string) Node {
	for _, class := range l.Classes {
		if member := class.Own(name); member.Exists() {
			return member
		}
	}
	return Node{}
}

// IsExtended reports whether some class in the sources may derive from c.
func (c *Class) IsExtended(sources []field.Source) bool {
	return slices.ContainsFunc(sources, func(source field.Source) bool {
		if !strings.Contains(source.Text, c.Name) {
			return false
		}
		for _, rest := range strings.Split(source.Text, "class ")[1:] {
			head, _, _ := strings.Cut(rest, ":")
			if name, bases, _ := strings.Cut(head, "("); field.IsName(name) && field.HasWord(bases, c.Name) {
				return true
			}
		}
		return false
	})
}
