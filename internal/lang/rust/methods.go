package rust

import (
	"slices"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// maxDerefs stops a cycle of Deref targets.
const maxDerefs = 8

// pointers are the standard types that deref to their type argument.
const pointers = " Box Rc Arc Pin MutexGuard RwLockReadGuard RwLockWriteGuard Ref RefMut "

// inType resolves a method call or a path such as Type::name. A method is missing only if no
// trait in scope has it either, which accounts for all blanket impls.
func (r *rules) inType(scope *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	if e.Tag == methodSpace && !receiver.Instance && !receiver.Def.Has(constructor) {
		return cannotTell()
	}
	if receiver.Def.Kind == code.Enum && e.Tag != methodSpace {
		if variants := code.Filter(receiver.Def.Lookup(e.Name), isField); len(variants) > 0 {
			return r.Bound(variants)
		}
	}
	if e.Tag == typeSpace && receiver.Def.Kind != code.Enum {
		return cannotTell() // an associated type
	}
	if receiver.Def.Kind == code.Trait && !receiver.Instance {
		return r.onTrait(receiver.Def, e.Name)
	}
	// The impls near a type nearly always have the member, which avoids reading its whole crate.
	if answer := r.throughDerefs(scope, receiver, newQuery(e)); answer.Verdict != resolve.Missing {
		return answer
	}
	return r.throughDerefs(scope, receiver, newQuery(e).thoroughly())
}

func (r *rules) throughDerefs(scope *code.Def, receiver resolve.Value, q query) resolve.Answer {
	answer := missing()
	mayBeShadowed := false
	for range maxDerefs {
		found, target, derefs := r.associated(receiver, q)
		if mayBeShadowed {
			found.Value = resolve.Value{}
		}
		mayBeShadowed = mayBeShadowed || (!q.thorough && !isStandard(receiver.Def))
		answer = answer.Or(func() resolve.Answer { return found })
		if found.Verdict != resolve.Missing {
			return answer
		}
		if !derefs || q.space != methodSpace {
			return answer.Or(func() resolve.Answer { return r.fromTraitsInScope(scope, q, answer.Searched) })
		}
		if receiver = target; !target.Known() {
			break
		}
	}
	return cannotTell()
}

func isField(def *code.Def) bool { return def.Kind == code.Field }

func isAssociated(def *code.Def) bool { return def.Kind != code.Field && def.Kind != code.TypeParam }

// associated searches a type's own impls, and also returns the type that it derefs to.
func (r *rules) associated(value resolve.Value, q query) (answer resolve.Answer, target resolve.Value, derefs bool) {
	def, name := value.Def, q.name
	switch {
	case def.Kind == code.Trait:
		answer = r.inTrait(def, name)
		if answer.Verdict == resolve.Missing && !value.Exact {
			answer = cannotTell() // "impl dyn Trait" may add more
		}
		return answer, target, false
	case isStandard(def):
		answer = r.inImpls(def, []*code.Def{def}, name)
		if q.thorough {
			answer = answer.Or(func() resolve.Answer { return r.library.confirmAbsent(def, name) })
		}
		if target = r.Eval(def, def.Type).AsInstance(); !target.Known() {
			target = argumentOf(value, pointers)
		}
		return answer, target, slices.ContainsFunc(def.Bases, namesDeref)
	}
	var contents crateContents
	if q.thorough {
		contents = r.crateAround(def)
	} else {
		contents.modules = r.near(def, name)
	}
	impls := r.implsOf(def, name, contents.modules)
	answer = r.inImpls(def, impls, name)
	if answer.Verdict == resolve.Missing && def.Parent.Kind != code.Module {
		answer = cannotTell()
	} else if answer.Verdict == resolve.Missing && q.thorough {
		answer = answer.Or(func() resolve.Answer { return r.fromUnreadCode(contents, def, q) })
	}
	target, derefs = r.derefTarget(impls)
	return answer, target, derefs
}

func namesDeref(base *code.Expr) bool { return base != nil && lastSegment(base.LastName()) == "Deref" }

// near lists the modules most likely to define a type's member: the type's own module, the
// file being checked, and those where the index has seen the type's name.
func (r *rules) near(def *code.Def, name string) []*code.Def {
	modules := []*code.Def{def.Parent}
	if def.Parent != r.home.Root {
		modules = append(modules, r.home.Root)
	}
	for _, module := range modules {
		if slices.ContainsFunc(module.Extensions(def.Name), func(impl *code.Def) bool { return len(impl.Lookup(name)) > 0 }) {
			return modules
		}
	}
	if _, inside := r.Rel(def.File.Path); inside {
		for _, impl := range r.KnownDefinitions(def.Name) {
			if impl.Kind == code.Extension && !slices.Contains(modules, impl.Parent) {
				modules = append(modules, impl.Parent)
			}
		}
	}
	return modules
}

// implsOf lists the impls of def in the modules. An impl that refers to the type by
// another name is resolved only if it could affect the result.
func (r *rules) implsOf(def *code.Def, member string, modules []*code.Def) (impls []*code.Def) {
	for _, module := range modules {
		for _, impl := range module.Members() {
			if impl.Kind != code.Extension {
				continue
			}
			if impl.Name != def.Name && len(impl.Lookup(member)) == 0 && !isDeref(impl) && !impl.Has(code.Open) &&
				(impl.Has(traitImpl) || len(impl.Lookup(macroMark)) == 0) {
				continue
			}
			target := r.Eval(impl, impl.Type).Def
			if same(target, def) || (impl.Name == def.Name && (target == nil || !target.Kind.IsType())) {
				impls = append(impls, impl)
			}
		}
	}
	return impls
}

// inImpls searches the impls, inherent members first. The result type of a trait method is
// unknown, because choosing the impl would need type inference.
func (r *rules) inImpls(def *code.Def, impls []*code.Def, name string) resolve.Answer {
	var inherent []*code.Def
	answer := missing(append([]*code.Def{def}, impls...)...)
	for _, impl := range impls {
		if !impl.Has(traitImpl) {
			inherent = append(inherent, code.Filter(impl.Lookup(name), isAssociated)...)
		}
	}
	if len(inherent) > 0 {
		return r.Bound(inherent)
	}
	for _, impl := range append([]*code.Def{def}, impls...) {
		if impl.Has(traitImpl) && len(impl.Lookup(name)) > 0 {
			return exists()
		}
		for _, base := range impl.Bases {
			if trait := r.Eval(impl, base).Def; trait != nil && len(trait.Lookup(name)) > 0 {
				return exists()
			}
		}
		switch {
		case impl.Has(traitImpl):
		case !impl.Closed():
			answer = cannotTell()
		default:
			answer = answer.Or(func() resolve.Answer { return r.fromMacros(impl, query{name: name, thorough: true}) })
		}
	}
	return answer
}

func (r *rules) derefTarget(impls []*code.Def) (target resolve.Value, derefs bool) {
	found := code.Filter(impls, func(impl *code.Def) bool { return isDeref(impl) || slices.ContainsFunc(impl.Bases, namesDeref) })
	if len(found) == 1 {
		for _, alias := range found[0].Lookup("Target") {
			target = r.Eval(alias, alias.Value).AsInstance()
		}
	}
	return target, len(found) > 0
}

// field resolves a field to get its type. A missing field is never reported.
func (r *rules) field(receiver resolve.Value, name string) resolve.Answer {
	if inner := argumentOf(receiver, " Box Rc Arc "); inner.Known() {
		receiver = inner
	}
	if fields := code.Filter(receiver.Def.Lookup(name), isField); len(fields) > 0 && receiver.Def.Kind == code.Class {
		return r.Bound(fields)
	}
	return cannotTell()
}
