package javascript

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// mayGain reports whether the member could come from outside the receiver's declarations.
func (r *rules) mayGain(scope *code.Def, receiver resolve.Value, s *surface, e *code.Expr) bool {
	def := receiver.Def
	if isBuiltin(def) && (def.Name == "Require" || def.Name == "Module") {
		return true // each bundler and loader has its own "require" and "module"
	}
	if strings.HasPrefix(e.Name, "mock") && !receiver.Instance {
		return true // test runners replace functions with mocks, sometimes through their settings
	}
	if e.X != nil && e.X.Tag == stepObject && !isSelfContained(def, e) {
		return true
	}
	involvesPlainJS := isPlainJS(scope) || slices.ContainsFunc(s.sides, func(side side) bool { return isPlainJS(side.def) })
	if involvesPlainJS && r.mayBeSubtype(receiver, e) {
		return true
	}
	if (involvesPlainJS || def.Kind.IsCallable()) && (r.isPatched(e.Name) || patches(scope.File, e.X.LastName()+anyMember)) {
		return true
	}
	if involvesPlainJS && def.Has(flagObject) && r.isPatched(e.X.LastName()+anyMember) {
		return true
	}
	return slices.ContainsFunc(s.sides, func(side side) bool {
		owner := side.def
		if isBuiltin(owner) {
			opened := involvesPlainJS && owner == def && r.isPatched(strings.TrimSuffix(owner.Name, "Constructor")+anyMember)
			return opened || r.library.runtimeHasOn(side, e.Name) || r.isAugmented(side, e)
		}
		opened := patches(owner.File, e.Name) || patches(owner.File, owner.Name+anyMember) || r.isPatched(owner.Name+anyMember)
		return ((involvesPlainJS || owner.Kind.IsCallable()) && opened) || (!isPlainJS(owner) && r.isAugmented(side, e))
	})
}

// isSelfContained reports whether an object's methods call one another through "this", and nothing else but the member e.
// Any other object may be a mixin, or the options from which a framework builds the real one.
func isSelfContained(object *code.Def, e *code.Expr) bool {
	callsOwn := false
	for _, ref := range object.File.Refs {
		if on := ref.Expr.X; on != nil && on.Tag == stepObject && on.Name == e.X.Name && ref.Expr.Name != e.Name {
			if len(object.Lookup(ref.Expr.Name)) == 0 {
				return false
			}
			callsOwn = true
		}
	}
	return callsOwn
}

// mayBeSubtype reports whether, in plain JavaScript, the value may have more members than its type declares.
func (r *rules) mayBeSubtype(receiver resolve.Value, e *code.Expr) bool {
	def := receiver.Def
	switch {
	case isDeclared(def) && strings.HasPrefix(e.Name, "_"):
		return true // declarations leave out what is private
	case def.Kind == code.Class && !isDeclared(def) && !r.isDependency(def):
		inherited := (receiver.Instance && !receiver.Exact) || (e.X != nil && e.X.Op == code.OpSelf)
		return inherited && !strings.HasPrefix(e.Name, "#") && r.subclassMayHave(def, receiver.Instance, e.Name)
	case receiver.Instance && !receiver.Exact && !def.Kind.IsCallable():
		return def.File != r.library.language.File || def.Name == "Object" || def.Name == "Function" || def.Name == "Error"
	}
	return false
}

// subclassMayHave reports whether a subclass in the project has the member, or might.
func (r *rules) subclassMayHave(class *code.Def, instance bool, name string) bool {
	classNames := []string{class.Name}
	for i := 0; i < len(classNames); i++ {
		if classNames[i] == "" || classNames[i] == "default" || classNames[i] == wholeExport {
			// An anonymous or default-exported class is imported under any name, so its subclasses
			// cannot be found by name.
			return slices.ContainsFunc(r.Definitions(name), func(def *code.Def) bool { return len(def.Parent.Bases) > 0 })
		}
		for _, subclass := range r.Subclasses(classNames[i]) {
			if r.lookIn(r.surfaceOf(resolve.Value{Def: subclass, Instance: instance}), name, spaceValue).Verdict != resolve.Missing {
				return true
			}
			if !slices.Contains(classNames, subclass.Name) {
				classNames = append(classNames, subclass.Name)
			}
		}
	}
	return false
}

// isAugmented reports whether a "declare global" or "declare module" adds the member.
func (r *rules) isAugmented(to side, e *code.Expr) bool {
	return to.def.Name != "" && slices.ContainsFunc(r.ambient(to.def.Name), func(def *code.Def) bool {
		if isPlainJS(def) || (isBuiltin(to.def) && to.def.Parent.Parent == nil && !isGlobalScope(def.Parent)) {
			return false
		}
		if !def.Kind.IsContainer() {
			return false
		}
		value := resolve.Value{Def: def, Instance: def.Kind == code.Interface || (to.instance && def.Kind == code.Class)}
		return def.Kind != code.Module && r.lookIn(r.surfaceOf(value), e.Name, e.Tag).Verdict != resolve.Missing
	})
}

// isUncertain reports whether code that was not read could still supply a member.
func (r *rules) isUncertain(scope *code.Def, receiver resolve.Value, s *surface, e *code.Expr) bool {
	def := receiver.Def
	switch {
	case isBuiltin(def):
		isWeb := def.File == r.library.web.File && def.Name != "Console"
		return isWeb || r.library.runtime() == nil || (!receiver.Exact && receiver.Instance && def.File != r.library.language.File)
	case isPlainJS(def) && def.Has(flagObject):
		return !def.Has(flagExported)
	case isPlainJS(scope) && isDeclared(def):
		return true
	case !isPlainJS(scope) && receiver.Instance && !receiver.Exact && e.X.Op != code.OpSelf && r.subclassMayHave(def, true, e.Name):
		return true // a type guard may not have been recognised
	}
	// Indirect dependencies are not searched for the members that they add.
	return slices.ContainsFunc(s.sides, func(side side) bool {
		isExtensible := r.isDependency(side.def) && (isPlainJS(side.def) || side.def.Kind == code.Interface)
		return isExtensible || side.def.Has(flagLeaksThis) || isGenerated(side.def.File.Path, r.Workspace.Root)
	})
}

// patches reports whether a file adds a member of that name to any object.
func patches(file *code.File, name string) bool { return len(patchesIn(file, name)) > 0 }

func patchesIn(file *code.File, name string) []*code.Def {
	if extensions := file.Root.Extensions(""); len(extensions) > 0 {
		return extensions[0].Lookup(name)
	}
	return nil
}

// isPatched reports whether any file in the project adds a member of that name to an object.
func (r *rules) isPatched(name string) bool {
	return slices.ContainsFunc(r.Definitions(name), func(def *code.Def) bool {
		return def.Name == name && def.Parent.Kind == code.Extension
	})
}
