package javascript

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/code"
	"chainguard/internal/code/resolve"
)

// A side is a definition's own members, or those of its instances.
type side struct {
	def      *code.Def
	instance bool
}

// A surface is every side that gives a value members.
type surface struct {
	sides    []side
	complete bool
}

func (s side) offers(member *code.Def) bool {
	switch {
	case s.def.Kind.IsCallable():
		return false
	case s.def.Kind == code.Class || s.def.Kind == code.Interface:
		return member.Has(flagMember) && member.Has(flagStatic) != s.instance
	}
	return member.Has(flagMember) || isExported(member)
}

func (r *rules) surfaceOf(value resolve.Value) *surface {
	key := side{value.Def, value.Instance}
	if s := r.surfaces[key]; s != nil {
		return s
	}
	// A circular base finds this incomplete surface.
	r.surfaces[key] = &surface{}
	s := &surface{complete: true}
	r.gather(s, key)
	if slices.ContainsFunc(s.sides, isCallableSide) {
		r.gather(s, side{r.library.typeNamed("Function"), true})
	}
	r.gather(s, side{r.library.typeNamed("Object"), true})
	r.surfaces[key] = s
	return s
}

func isCallableSide(s side) bool {
	if s.instance {
		return len(s.def.Lookup(callSignature))+len(s.def.Lookup(constructSignature)) > 0
	}
	return s.def.Kind == code.Class || s.def.Kind.IsCallable()
}

func (r *rules) gather(s *surface, from side) {
	if from.def == nil || from.def == r.undefined || from.def.Kind == code.Module {
		s.complete = false
		return
	}
	for _, part := range r.parts(from.def) {
		isPart := part.Kind != code.Interface
		if from.instance {
			isPart = part.Kind.IsType() || part == from.def
		}
		if !isPart || slices.Contains(s.sides, side{part, from.instance}) {
			continue
		}
		s.sides = append(s.sides, side{part, from.instance})
		s.complete = s.complete && part.Closed()
		for _, base := range part.Bases {
			r.gather(s, r.baseSide(part, base, from.instance))
		}
	}
}

func (r *rules) baseSide(heir *code.Def, base *code.Expr, instance bool) side {
	var value resolve.Value
	if heir.Kind == code.Interface {
		value = r.typed(heir, base)
	} else if value = r.whole(r.Eval(heir.Parent, base), spaceValue); instance {
		value = r.construct(value)
	}
	return side{value.Def, value.Instance}
}

// parts lists the declarations that merge into one with def, itself included.
func (r *rules) parts(def *code.Def) []*code.Def {
	if def.Parent == nil || def.Name == "" || def.Name == globalBlock || def.Has(flagObject) {
		return []*code.Def{def}
	}
	scopes := []*code.Def{def.Parent}
	if isBuiltinScope(def.Parent) && def.Kind != code.Module {
		scopes = r.library.scopes()
	} else if isNamespace(def.Parent) || def.Parent.Kind == code.Module {
		scopes = r.parts(def.Parent)
	}
	parts := []*code.Def{def}
	for _, scope := range scopes {
		for _, other := range scope.Lookup(def.Name) {
			mergeable := other.Kind.IsContainer() || other.Kind.IsCallable()
			if other != def && mergeable && other.Has(flagMember) == def.Has(flagMember) {
				parts = append(parts, other)
			}
		}
	}
	return parts
}

func (r *rules) lookIn(s *surface, name, space string) resolve.Answer {
	var defs []*code.Def
	for _, side := range s.sides {
		defs = append(defs, code.Filter(side.def.Lookup(name), func(def *code.Def) bool {
			return inhabits(def, space) && side.offers(def)
		})...)
	}
	switch {
	case len(defs) > 0:
		answer := r.bound(defs, space)
		// Anyone may replace the member of a JavaScript object.
		if isLoose(defs[0]) && !defs[0].Kind.IsCallable() {
			answer.Value.Uncertain = answer.Value.Uncertain || answer.Value.Instance
		}
		return answer
	case !s.complete:
		return resolve.Answer{}
	}
	answer := resolve.Answer{Verdict: resolve.Missing}
	for _, side := range s.sides {
		answer.Searched = append(answer.Searched, side.def)
	}
	return answer
}

func (r *rules) Member(scope *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	switch {
	case receiver.Def == r.undefined:
		return resolve.Answer{Verdict: resolve.Missing, Owner: "this"}
	case receiver.Def.Kind == code.Module:
		return r.moduleMember(scope, receiver.Def, e)
	case e.Name == "constructor" || e.Name == "prototype" || e.Name == "__proto__":
		return resolve.Answer{Verdict: resolve.Found}
	}
	s := r.surfaceOf(receiver)
	answer := r.lookIn(s, e.Name, e.Tag)
	if answer.Verdict == resolve.Found && isLoose(scope) && (patches(scope.File, e.Name) || patches(receiver.Def.File, e.Name)) {
		answer.Value = resolve.Value{}
	}
	if answer.Verdict != resolve.Missing {
		return answer
	}
	if !r.isJudged(scope, e) {
		return answer
	}
	if r.mayGain(scope, receiver, s, e) {
		return resolve.Answer{}
	}
	answer.Owner, answer.Uncertain = ownerName(receiver, e), r.isDoubtful(scope, receiver, s, e)
	return answer
}

// isJudged reports whether a miss could become a finding, and so needs its excuses tried.
func (r *rules) isJudged(scope *code.Def, e *code.Expr) bool {
	return (e.Tag == spaceValue || e.Tag == spaceAny) && !isBuiltin(scope)
}

func ownerName(receiver resolve.Value, e *code.Expr) string {
	name := receiver.Def.Name
	if name == "" || name == "default" || name == wholeExport {
		return cmp.Or(e.X.LastName(), "this")
	}
	if isBuiltin(receiver.Def) {
		return strings.TrimSuffix(name, "Constructor")
	}
	return name
}

// mayGain reports whether the member could come from outside the receiver's declarations.
func (r *rules) mayGain(scope *code.Def, receiver resolve.Value, s *surface, e *code.Expr) bool {
	def := receiver.Def
	if isBuiltin(def) && (def.Name == "Require" || def.Name == "Module") {
		return true // each bundler and loader has its own "require" and "module"
	}
	loose := isLoose(scope) || slices.ContainsFunc(s.sides, func(side side) bool { return isLoose(side.def) })
	if loose && r.mayBeAnother(receiver, e) {
		return true
	}
	if (loose || def.Kind.IsCallable()) && (r.isPatched(e.Name) || patches(scope.File, e.X.LastName()+anyMember)) {
		return true
	}
	return slices.ContainsFunc(s.sides, func(side side) bool {
		owner := side.def
		if isBuiltin(owner) {
			opened := loose && owner == def && r.isPatched(strings.TrimSuffix(owner.Name, "Constructor")+anyMember)
			return opened || r.library.runtimeHasOn(side, e.Name) || r.isAugmented(side, e)
		}
		opened := patches(owner.File, e.Name) || patches(owner.File, owner.Name+anyMember) || r.isPatched(owner.Name+anyMember)
		return (loose || owner.Kind.IsCallable()) && opened || !isLoose(owner) && r.isAugmented(side, e)
	})
}

// mayBeAnother reports whether JavaScript may rightly expect more than the type says.
func (r *rules) mayBeAnother(receiver resolve.Value, e *code.Expr) bool {
	def := receiver.Def
	switch {
	case isDeclared(def) && strings.HasPrefix(e.Name, "_"):
		return true // declarations leave out what is private
	case def.Kind == code.Class && !isDeclared(def) && !r.isDependency(def):
		inherited := receiver.Instance && !receiver.Exact || e.X != nil && e.X.Op == code.OpSelf
		return inherited && !strings.HasPrefix(e.Name, "#") && r.heirMayHave(def, receiver.Instance, e.Name)
	case receiver.Instance && !receiver.Exact && !def.Kind.IsCallable():
		return def.File != r.library.language.File || def.Name == "Object" || def.Name == "Function" || def.Name == "Error"
	}
	return false
}

// heirMayHave reports whether a subclass in the project has the member, or might.
func (r *rules) heirMayHave(class *code.Def, instance bool, name string) bool {
	family := []string{class.Name}
	for i := 0; i < len(family); i++ {
		if family[i] == "" || family[i] == "default" || family[i] == wholeExport {
			// Its heirs call it what they like.
			return slices.ContainsFunc(r.Definitions(name), func(def *code.Def) bool { return len(def.Parent.Bases) > 0 })
		}
		for _, heir := range r.Heirs(family[i]) {
			if r.lookIn(r.surfaceOf(resolve.Value{Def: heir, Instance: instance}), name, spaceValue).Verdict != resolve.Missing {
				return true
			}
			if !slices.Contains(family, heir.Name) {
				family = append(family, heir.Name)
			}
		}
	}
	return false
}

// isAugmented reports whether a "declare global" or "declare module" adds the member.
func (r *rules) isAugmented(to side, e *code.Expr) bool {
	return to.def.Name != "" && slices.ContainsFunc(r.ambient(to.def.Name), func(def *code.Def) bool {
		if isLoose(def) || isBuiltin(to.def) && to.def.Parent.Parent == nil && !isGlobalScope(def.Parent) {
			return false
		}
		if !def.Kind.IsContainer() {
			return false
		}
		value := resolve.Value{Def: def, Instance: def.Kind == code.Interface || to.instance && def.Kind == code.Class}
		return def.Kind != code.Module && r.lookIn(r.surfaceOf(value), e.Name, e.Tag).Verdict != resolve.Missing
	})
}

// isDoubtful reports whether something that was not read could still supply a member.
func (r *rules) isDoubtful(scope *code.Def, receiver resolve.Value, s *surface, e *code.Expr) bool {
	def := receiver.Def
	switch {
	case isBuiltin(def):
		isWeb := def.File == r.library.web.File && def.Name != "Console"
		return isWeb || r.library.runtime() == nil || !receiver.Exact && receiver.Instance && def.File != r.library.language.File
	case isLoose(def) && def.Has(flagObject):
		return !def.Has(flagExported)
	case isLoose(scope) && isDeclared(def):
		return true
	case !isLoose(scope) && receiver.Instance && !receiver.Exact && e.X.Op != code.OpSelf && r.heirMayHave(def, true, e.Name):
		return true // a type guard may have gone unnoticed
	}
	// The dependencies of dependencies are not searched for what they add.
	return slices.ContainsFunc(s.sides, func(side side) bool {
		isExtensible := r.isDependency(side.def) && (isLoose(side.def) || side.def.Kind == code.Interface)
		return isExtensible || side.def.Has(flagLends) || isGenerated(side.def.File.Path, r.Root)
	})
}

// patches reports whether a file gives some object a member of that name.
func patches(file *code.File, name string) bool { return len(patchesIn(file, name)) > 0 }

func patchesIn(file *code.File, name string) []*code.Def {
	if extensions := file.Root.Extensions(""); len(extensions) > 0 {
		return extensions[0].Lookup(name)
	}
	return nil
}

// isPatched is patches for the whole project.
func (r *rules) isPatched(name string) bool {
	return slices.ContainsFunc(r.Definitions(name), func(def *code.Def) bool {
		return def.Name == name && def.Parent.Kind == code.Extension
	})
}
