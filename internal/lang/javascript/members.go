package javascript

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// A side is either the static side of a definition or its instance side.
type side struct {
	def      *code.Def
	instance bool
}

// A surface is all the sides that a value gets its members from.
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
	// This incomplete placeholder ends the recursion for a circular base.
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

func (r *rules) baseSide(subclass *code.Def, base *code.Expr, instance bool) side {
	var value resolve.Value
	if subclass.Kind == code.Interface {
		value = r.typed(subclass, base)
	} else if value = r.unwrapModule(r.Eval(subclass.Parent, base), spaceValue); instance {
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
		// In plain JavaScript, any code may replace an object's member.
		if isPlainJS(defs[0]) && !defs[0].Kind.IsCallable() {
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
	if answer.Verdict == resolve.Found && isPlainJS(scope) && (patches(scope.File, e.Name) || patches(receiver.Def.File, e.Name)) {
		answer.Value = resolve.Value{}
	}
	if answer.Verdict != resolve.Missing {
		return answer
	}
	if !r.isReportable(scope, e) {
		return answer
	}
	if r.mayGain(scope, receiver, s, e) {
		return resolve.Answer{}
	}
	answer.Owner = ownerName(receiver, e)
	answer.Uncertain = r.isUncertain(scope, receiver, s, e)
	return answer
}

// isReportable reports whether a missing name could become a finding. Only then is it
// worth searching for other places that may define it.
func (r *rules) isReportable(scope *code.Def, e *code.Expr) bool {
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
