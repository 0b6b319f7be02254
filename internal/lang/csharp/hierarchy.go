package csharp

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/csharp/assembly"
)

// A hierarchy is a type together with everything that it derives from.
type hierarchy struct {
	parts      []*code.Def // the type's own declarations
	ancestors  []*code.Def // its parts, and all types that it inherits members from
	interfaces []*code.Def // the interfaces that a class implements, which add no members to it

	open            bool // it may have members that cannot be seen
	uncertain       bool // it may have such members, but there is no sign of any
	otherInterfaces bool // it implements an interface that was not found
}

func (r *rules) hierarchyOf(def *code.Def) *hierarchy {
	if known := r.hierarchies[def]; known != nil {
		return known
	}
	// This placeholder ends the recursion for a type that is among its own bases.
	r.hierarchies[def] = &hierarchy{parts: []*code.Def{def}, ancestors: []*code.Def{def}, open: true}
	f := &hierarchy{parts: r.partsOf(def)}
	f.ancestors = slices.Clone(f.parts)
	f.open = slices.ContainsFunc(f.parts, func(part *code.Def) bool { return !part.Closed() })
	if def.Has(flagPartial) {
		f.open = f.open || r.expectsGeneratedPart(f.parts)
		f.uncertain = r.build.mayHaveUnseenNames()
	}
	for _, part := range f.parts {
		for i, base := range part.Bases {
			r.inherit(f, part, i, withoutArguments(base))
		}
	}
	f.ancestors = union(f.ancestors, r.fullName("System.Object", 0).Value.Def)
	r.hierarchies[def] = f
	return f
}

func union(defs []*code.Def, more ...*code.Def) []*code.Def {
	for _, def := range more {
		if def != nil && !slices.Contains(defs, def) {
			defs = append(defs, def)
		}
	}
	return defs
}

func (r *rules) inherit(f *hierarchy, part *code.Def, position int, base *code.Expr) {
	value := r.Eval(part.Parent, base)
	isClass := part.Kind != code.Interface
	if !value.Known() || !value.Def.Kind.IsType() {
		// Only the first base can be a class, and IName is by convention an interface.
		_, name := splitLast(base.LastName())
		isInterface := position > 0 || (len(name) > 2 && name[0] == 'I' && unicode.IsUpper(rune(name[1])) && unicode.IsLower(rune(name[2])))
		f.open = f.open || !isClass || !isInterface
		f.otherInterfaces = true
		f.uncertain = f.uncertain || position == 0
		return
	}
	parent := r.hierarchyOf(value.Def)
	f.interfaces = union(f.interfaces, parent.interfaces...)
	f.otherInterfaces = f.otherInterfaces || parent.otherInterfaces || parent.open
	if isClass && value.Def.Kind == code.Interface {
		f.interfaces = union(f.interfaces, parent.ancestors...)
		return
	}
	f.ancestors = union(f.ancestors, parent.ancestors...)
	f.open = f.open || parent.open
	f.uncertain = f.uncertain || parent.uncertain || value.Uncertain
}

// partsOf returns all declarations of a type: its partial declarations, those in the
// branches of an #if, and the compiled one that a polyfill replaces.
func (r *rules) partsOf(def *code.Def) []*code.Def {
	parts := []*code.Def{def}
	arity := assembly.Number(def)
	if isCompiled(def) && !def.Parent.Kind.IsType() {
		for _, piece := range r.pieces(namespaceOf(def)) {
			parts = union(parts, code.Filter(piece.Lookup(def.Name), tag{role: asType, arity: arity}.accepts)...)
		}
		return parts
	}
	if !def.Parent.Kind.IsType() {
		return union(parts, r.typesIn(namespaceOf(def), def.Name, arity)...)
	}
	for _, outer := range r.partsOf(def.Parent) {
		parts = union(parts, code.Filter(outer.Lookup(def.Name), func(inner *code.Def) bool {
			return isType(inner) && assembly.Number(inner) == arity
		})...)
	}
	return parts
}

// expectsGeneratedPart reports whether a partial type probably has a generated part: it has only one part, it is the
// code-behind of a markup file, or it has an attribute that may trigger a source generator.
func (r *rules) expectsGeneratedPart(parts []*code.Def) bool {
	// Program's other part is the top-level statements.
	if len(parts) == 1 && parts[0].QualifiedName() != "Program" {
		return true
	}
	return slices.ContainsFunc(parts, func(part *code.Def) bool {
		hasMarkup := slices.ContainsFunc(r.List(filepath.Dir(part.File.Path)), func(name string) bool {
			return strings.HasPrefix(name, part.Name+".") && isMarkup(name)
		})
		return hasMarkup || (part.Value != nil && slices.ContainsFunc(part.Value.Args, func(attribute *code.Expr) bool {
			def := r.Eval(part, attribute).Def
			return (def == nil && r.build.mayHaveUnseenNames()) || (def != nil && def.Name == "JsonSerializableAttribute") ||
				(def != nil && r.build.mayHaveUnseenNames() && !strings.HasPrefix(namespaceOf(def)+".", "System."))
		}))
	})
}

func (f *hierarchy) lookup(name string, t tag) (defs []*code.Def) {
	for _, ancestor := range f.ancestors {
		defs = append(defs, code.Filter(ancestor.Lookup(name), t.accepts)...)
	}
	return defs
}

// missing returns the answer for a name that lookup did not find.
func (f *hierarchy) missing() resolve.Answer {
	if f.open {
		return resolve.Answer{}
	}
	return resolve.Answer{Verdict: resolve.Missing, Uncertain: f.uncertain, Owner: f.parts[0].Name, Searched: f.ancestors}
}

func (r *rules) members(owner *code.Def, name string, t tag) []*code.Def {
	return code.Filter(r.hierarchyOf(owner).lookup(name, t), func(def *code.Def) bool {
		return def.Kind != code.Parameter && def.Kind != code.TypeParam
	})
}
