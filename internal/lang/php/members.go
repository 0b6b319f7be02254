package php

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project"
)

func (r *rules) Member(scope *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	class := receiver.Def
	if !class.Kind.IsType() {
		return resolve.Answer{}
	}
	kind := code.Method
	switch e.Tag {
	case "":
		// Properties can be added at run time, so they are never reported as missing. Only their type is used.
		return resolve.Answer{Value: r.Inherited(class, e.Name, func(def *code.Def) bool { return def.Name == e.Name }).Value}
	case tagConstant:
		kind = code.Constant
	}
	answer := r.Inherited(class, e.Name, func(def *code.Def) bool { return def.Kind == kind })
	if answer.Verdict == resolve.CannotTell && kind == code.Method && class.Kind != code.Trait {
		// An abstract class may call a method of an interface that was not read, but its subclasses then have to define it.
		if lineage, _ := r.Lineage(class); r.showsAllMethods(lineage) && (!class.Has(flagAbstract) || r.someObjectLacks(class, e)) {
			answer = resolve.Answer{Verdict: resolve.Missing, Owner: class.Name, Searched: lineage}
		}
	}
	if answer.Verdict != resolve.Missing {
		return answer
	}
	if r.mayBeSupplied(scope, receiver, e, answer.Searched) {
		return resolve.Answer{}
	}
	answer.Owner = cmp.Or(answer.Owner, "class@anonymous")
	return r.allowForSubtypes(scope, receiver, e, answer)
}

// showsAllMethods reports whether every method in a lineage is known. Unreadable
// interfaces are ignored, because they contain no code.
func (r *rules) showsAllMethods(lineage []*code.Def) bool {
	for _, class := range lineage {
		unknown := func(base *code.Expr) bool {
			return !strings.HasPrefix(base.Tag, markInterface) && !r.Eval(class.Parent, base).Known()
		}
		if class.Kind != code.Interface && (!class.Closed() || slices.ContainsFunc(class.Bases, unknown)) {
			return false
		}
	}
	return true
}

// inSubclasses looks for a member in the project's subtypes of a class, or in the classes that use a trait. The verdict is
// "cannot tell" if none has it for sure, but one might. lacked says that some class that can have objects surely lacks it.
func (r *rules) inSubclasses(class *code.Def, e *code.Expr) (verdict resolve.Verdict, lacked bool) {
	if e.Tag == tagConstant {
		return r.InSubclasses(class, e.Name), false
	}
	defines := func(ancestor *code.Def) bool { return len(ancestor.Lookup(e.Name)) > 0 }
	isMagic := func(ancestor *code.Def) bool {
		return len(ancestor.Lookup("__call")) > 0 || (e.Tag == tagStatic && len(ancestor.Lookup("__callStatic")) > 0)
	}
	verdict, lacked = resolve.Missing, isConcrete(class)
	descendants := []*code.Def{class}
	for i := 0; i < len(descendants); i++ {
		_, name := splitName(descendants[i].Name)
		for _, subclass := range r.Subclasses(name) {
			isParent := func(base *code.Expr) bool { return names(base, descendants[i]) }
			if slices.Contains(descendants, subclass) || !slices.ContainsFunc(subclass.Bases, isParent) {
				continue
			}
			switch lineage, _ := r.Lineage(subclass); {
			case slices.ContainsFunc(lineage, defines):
				return resolve.Found, lacked
			case !r.showsAllMethods(lineage) || slices.ContainsFunc(lineage, isMagic):
				verdict = resolve.CannotTell
			default:
				lacked = lacked || isConcrete(subclass)
			}
			descendants = append(descendants, subclass)
		}
	}
	return verdict, lacked
}

func (r *rules) someObjectLacks(class *code.Def, e *code.Expr) bool {
	verdict, lacked := r.inSubclasses(class, e)
	return lacked && verdict != resolve.Found
}

func isConcrete(class *code.Def) bool {
	return (class.Kind == code.Class || class.Kind == code.Enum) && !class.Has(flagAbstract)
}

func names(e *code.Expr, class *code.Def) bool {
	return strings.EqualFold(joinName(e.Tag[1:], e.Name), joinName(class.Parent.Name, class.Name))
}

// mayBeSupplied reports whether a magic method or another build of PHP could supply a member.
func (r *rules) mayBeSupplied(scope *code.Def, receiver resolve.Value, e *code.Expr, lineage []*code.Def) bool {
	defines := func(name string) bool {
		return slices.ContainsFunc(lineage, func(class *code.Def) bool { return len(class.Lookup(name)) > 0 })
	}
	if e.Tag == tagConstant {
		// The table has no constants, because they differ between builds of PHP.
		return slices.ContainsFunc(lineage, func(class *code.Def) bool {
			return isBuiltin(class) && (class.Kind != code.Interface || class.Name == "DateTimeInterface")
		})
	}
	if e.Tag == tagStatic && defines("__callStatic") {
		return true
	}
	// Inside an object, A::b() is a call on that object if it is an A.
	if defines("__call") && (e.Tag == tagMethod || r.isWithin(scope, receiver.Def)) {
		return true
	}
	return slices.ContainsFunc(lineage, func(class *code.Def) bool { return isBuiltin(class) && r.builtins.mayHaveMethod(class, e.Name) })
}

func (r *rules) isWithin(scope, class *code.Def) bool {
	self := r.Self(scope)
	if !self.Known() {
		return false
	}
	lineage, complete := r.Lineage(self.Def)
	return !complete || slices.Contains(lineage, class)
}

// allowForSubtypes changes a "missing" answer to unknown or uncertain if the object could
// be of another class at run time.
func (r *rules) allowForSubtypes(scope *code.Def, receiver resolve.Value, e *code.Expr, missing resolve.Answer) resolve.Answer {
	class, onSelf := receiver.Def, e.X.Op == code.OpSelf
	inTrait := class.Kind == code.Trait && (onSelf || receiver.Instance)
	maybeSubtype := inTrait || (receiver.Instance && !receiver.Exact && !class.Has(flagFinal))
	inSubclasses, lacked := resolve.Missing, true
	if maybeSubtype {
		inSubclasses, lacked = r.inSubclasses(class, e)
	}
	if inSubclasses == resolve.Found || (inSubclasses == resolve.CannotTell && !lacked) {
		return resolve.Answer{}
	}
	if (maybeSubtype && !onSelf && isMockMethod(e.Name)) || (inTrait && len(r.Subclasses(class.Name)) == 0 && r.needsHost(class, e.Name)) {
		return resolve.Answer{}
	}
	// Only the project's subtypes were searched, and a library class may have others.
	foreign := maybeSubtype && !r.isProjectFile(class.File.Path)
	if foreign && isBuiltin(class) && r.builtinSubclassMayHave(class, e.Name) {
		return resolve.Answer{}
	}
	if foreign && !isBuiltin(class) && r.librarySubclassMayHave(class, e.Name) {
		return resolve.Answer{}
	}
	// Code that receives a closure can bind it to another object.
	rebindable := isClosure(scope) && startsAtSelf(e)
	if (rebindable && mayBeRebound(r.file)) || ((rebindable || inTrait) && len(r.Definitions(e.Name)) > 0) {
		return resolve.Answer{}
	}
	loose := rebindable || inTrait || receiver.Uncertain || inSubclasses == resolve.CannotTell
	if (loose || (foreign && class.Has(flagAbstract))) && r.UsedOutside(r.file.Path, e.Name) {
		return resolve.Answer{}
	}
	missing.Uncertain = loose || foreign
	return missing
}

// needsHost reports whether a trait that nothing uses yet calls other methods that it lacks, besides the one of that name.
// It is then written for classes that have more.
func (r *rules) needsHost(trait *code.Def, name string) bool {
	return trait.File != r.file || slices.ContainsFunc(r.file.Refs, func(ref code.Ref) bool {
		onSelf := ref.Use == code.Called && ref.Expr.X != nil && ref.Expr.X.Op == code.OpSelf && r.Self(ref.Scope).Def == trait
		return onSelf && ref.Expr.Name != name && r.Inherited(trait, ref.Expr.Name, resolve.Any).Verdict != resolve.Found
	})
}

// builtinSubclassMayHave reports whether a built-in subtype has the method. For example,
// many methods are declared to return a DOMNode but return a DOMElement.
func (r *rules) builtinSubclassMayHave(class *code.Def, name string) bool {
	for _, owner := range classesWithMethod(name) {
		if subclass := lookIn(r.builtins.table, owner, isClass); subclass != nil {
			if lineage, _ := r.Lineage(subclass); slices.Contains(lineage, class) {
				return true
			}
		}
	}
	return false
}

// librarySubclassMayHave reports whether a subtype in a dependency's own folder has the member.
func (r *rules) librarySubclassMayHave(class *code.Def, name string) bool {
	const maxFiles = 100
	folder := filepath.Dir(class.File.Path)
	files := r.List(folder)
	for _, file := range files[:min(len(files), maxFiles)] {
		sibling := r.Outline(filepath.Join(folder, file))
		if sibling == nil {
			continue
		}
		for _, subclass := range declared(sibling, class.Parent.Name, strings.TrimSuffix(file, ".php"), isClass) {
			lineage, _ := r.Lineage(subclass)
			if slices.Contains(lineage, class) && r.Inherited(subclass, name, resolve.Any).Verdict == resolve.Found {
				return true
			}
		}
	}
	return false
}

func startsAtSelf(e *code.Expr) bool {
	for e.X != nil {
		e = e.X
	}
	return e.Op == code.OpSelf
}

func mayBeRebound(file *code.File) bool {
	return slices.ContainsFunc(file.Refs, func(ref code.Ref) bool {
		binders := []string{"bind", "bindTo", "call", "macro", "mixin", "command"}
		return ref.Expr.Op == code.OpMember && slices.Contains(binders, ref.Expr.Name)
	})
}

// isMockMethod reports whether PHPUnit, Mockery or Prophecy adds a method of that name to its mocks.
func isMockMethod(name string) bool {
	return slices.Contains([]string{"expects", "method", "allows", "reveal", "makePartial", "byDefault"}, name) ||
		hasAnyPrefix(name, "shouldReceive shouldNot shouldHave shouldAllow shouldIgnore mockery_")
}

func (r *rules) isProjectFile(path string) bool {
	rel, inside := r.Rel(path)
	return inside && !strings.Contains("/"+rel, "/vendor/") &&
		!slices.ContainsFunc(r.composer.vendors, func(v *vendor) bool { return project.IsWithin(v.dir, path) })
}
