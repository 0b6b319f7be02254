// Package code is one model of source code for all languages: a tree of
// definitions, which are also the scopes, and a list of references.
//
// The packages below it build on the model:
//
//	tree       syntax trees
//	index      other files' outlines, and the project's names
//	toolchain  built-ins from the user's compilers
//	resolve    what a reference means
//	languages  the table of languages, and how to add one
package code

import (
	"iter"
	"slices"
	"strings"

	"chainguard/internal/lang/code/tree"
)

// A File is a parsed file, or an outline: only what other files can see, without
// locals, references, signatures or doc comments.
type File struct {
	Path string // empty for a toolchain's table
	Root *Def
	Refs []Ref

	// Syntax is the root of the syntax tree. An outline has none.
	Syntax tree.Node

	// Broken marks a file that was not parsed in full, so a name that is not found in it may still exist.
	Broken bool

	foldCase bool
	table    string // an outline's rows, decoded on demand
}

// A Kind classifies a definition.
type Kind string

// The kinds of definition.
const (
	Module    Kind = "module" // a file's root, or a module inside it
	Namespace Kind = "namespace"
	Class     Kind = "class" // also a struct or a record
	Interface Kind = "interface"
	Trait     Kind = "trait"
	Enum      Kind = "enum"
	Extension Kind = "extension" // adds members to the type of its Name: an impl block, a Go receiver
	Function  Kind = "function"  // nameless for a lambda
	Method    Kind = "method"
	Field     Kind = "field" // also a property or an enum's case
	Variable  Kind = "variable"
	Constant  Kind = "constant"
	Parameter Kind = "parameter"
	TypeParam Kind = "typeparam"
	Alias     Kind = "alias"  // another name for its Value
	Import    Kind = "import" // binds its Value; named Wildcard if it binds all members
	Block     Kind = "block"  // a nameless local scope
)

// Wildcard names an import of all members: a star import, a using directive.
const Wildcard = "*"

// IsType reports whether the kind has instances.
func (k Kind) IsType() bool { return k == Class || k == Interface || k == Trait || k == Enum }

// IsCallable reports whether the kind is a function or a method.
func (k Kind) IsCallable() bool { return k == Function || k == Method }

// IsContainer reports whether the kind's members can be seen from outside.
func (k Kind) IsContainer() bool {
	return k.IsType() || k == Module || k == Namespace || k == Extension
}

// Flags are facts about a definition.
type Flags uint32

// The flags that mean the same in every language.
const (
	// Open says that there may be members that cannot be seen: magic methods,
	// macros, generated parts. A name not found in it is "cannot tell".
	Open Flags = 1 << iota
	// Opaque says that the name exists but its value is unknown, as after a decorator.
	Opaque
)

// FirstLanguageFlag and the bits above it are each language's own.
const FirstLanguageFlag Flags = 1 << 8

// A Def is a definition, and the scope of those inside it.
type Def struct {
	Name   string
	Kind   Kind
	Flags  Flags
	Parent *Def
	File   *File

	Line, EndLine int
	Signature     string
	Doc           string

	Type  *Expr   // the declared type; for a callable, of its result
	Value *Expr   // what was assigned, imported or aliased
	Bases []*Expr // what it extends, implements, embeds or mixes in

	// Origin is the scope of Type and Value where that is not Parent, as for a
	// field assigned in a method. Outlines drop such expressions.
	Origin *Def

	members []*Def
	byKey   map[string][]*Def
	body    string // in an outline, the owner column of the members' rows
}

// Has reports whether any of the flags is set.
func (d *Def) Has(flags Flags) bool { return d.Flags&flags != 0 }

// Closed reports whether all of d's own members are known.
func (d *Def) Closed() bool { return !d.Has(Open) && (d.File == nil || !d.File.Broken) }

// Add makes member the last of d's members and returns it.
func (d *Def) Add(member *Def) *Def {
	member.Parent = d
	member.File = d.File
	d.members = append(d.members, member)
	d.byKey = nil
	return member
}

// Members lists the definitions directly inside d.
func (d *Def) Members() []*Def {
	if d.body != "" && d.members == nil {
		for key := range keysOf(d.File.table, d.body) {
			d.members = append(d.members, d.named(key)...)
		}
	}
	return d.members
}

// Lookup returns d's own members of that name, without extensions.
func (d *Def) Lookup(name string) []*Def {
	return Filter(d.named(name), func(member *Def) bool { return member.Kind != Extension })
}

// Extensions returns the blocks in d that add members to the type of that name.
func (d *Def) Extensions(name string) []*Def {
	return Filter(d.named(name), func(member *Def) bool { return member.Kind == Extension })
}

func (d *Def) named(name string) []*Def {
	if d.byKey == nil {
		d.byKey = make(map[string][]*Def, len(d.members))
		for _, member := range d.members {
			key := d.File.key(member.Name)
			d.byKey[key] = append(d.byKey[key], member)
		}
	}
	key := d.File.key(name)
	found, known := d.byKey[key]
	if !known && d.body != "" {
		found = d.decodeMembers(key)
		d.byKey[key] = found
	}
	return slices.Clip(found)
}

func (f *File) key(name string) string {
	if f != nil && f.foldCase {
		return strings.ToLower(name)
	}
	return name
}

// IsImport reports whether a definition is an import.
func IsImport(def *Def) bool { return def.Kind == Import }

// Filter returns the definitions to keep, leaving defs as it is.
func Filter(defs []*Def, keep func(*Def) bool) []*Def {
	drop := func(def *Def) bool { return !keep(def) }
	if !slices.ContainsFunc(defs, drop) {
		return defs
	}
	return slices.DeleteFunc(slices.Clone(defs), drop)
}

// Enclosing returns d or the nearest definition around it whose kind matches, or nil.
func (d *Def) Enclosing(matches func(Kind) bool) *Def {
	for d != nil && !matches(d.Kind) {
		d = d.Parent
	}
	return d
}

// QualifiedName joins the names from the file's root down to d with dots.
func (d *Def) QualifiedName() string { return d.joinNames(true) }

// ShortName is QualifiedName without namespaces, for messages.
func (d *Def) ShortName() string { return d.joinNames(false) }

func (d *Def) joinNames(withNamespaces bool) string {
	var names []string
	for ; d != nil && d.Parent != nil; d = d.Parent {
		if d.Name != "" && (withNamespaces || d.Kind != Namespace) {
			names = append(names, d.Name)
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

// Definitions yields every definition that is not local, parents first.
func (f *File) Definitions() iter.Seq[*Def] {
	return func(yield func(*Def) bool) { f.Root.walk(yield) }
}

func (d *Def) walk(yield func(*Def) bool) bool {
	for _, member := range d.Members() {
		if member.isLocal() {
			continue
		}
		if !yield(member) || (member.Kind.IsContainer() && !member.walk(yield)) {
			return false
		}
	}
	return true
}

func (d *Def) isLocal() bool { return d.Name == "" && !d.Kind.IsContainer() }

// A Use is the way a reference uses its name.
type Use uint8

// The uses.
const (
	Called Use = iota
	Constructed
	Imported
	Mentioned // as a base, a type or a receiver
)

// A Ref is a use of a name. Only the last step of Expr is checked.
type Ref struct {
	Use   Use
	Expr  *Expr
	Scope *Def
	Node  tree.Node // the name itself

	// Guarded says that the code allows for the name's absence, or has narrowed
	// the receiver's type. Such a reference is never missing.
	Guarded bool
}
