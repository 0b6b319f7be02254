package rust

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// inTrait searches a trait and its supertraits.
func (r *rules) inTrait(trait *code.Def, name string) resolve.Answer {
	lineage := []*code.Def{trait}
	answer := missing()
	for i := 0; i < len(lineage); i++ {
		def := lineage[i]
		if len(def.Lookup(name)) > 0 {
			return exists()
		}
		answer = answer.Or(func() resolve.Answer { return missing(def) }).
			Or(func() resolve.Answer { return r.fromMacros(def, query{name: name, thorough: true}) })
		// The table does not list supertraits, and Deref brings another type's methods.
		if !def.Closed() || (isStandard(def) && !listed(selfContainedTraits, def.Name)) {
			answer = cannotTell()
		}
		for _, base := range def.Bases {
			if super := r.Eval(def, base).Def; super == nil || super.Kind != code.Trait {
				answer = cannotTell()
			} else if !slices.Contains(lineage, super) {
				lineage = append(lineage, super)
			}
		}
	}
	return answer
}

// onTrait resolves a path such as Default::default, which no other trait can supply, but an "impl dyn Trait" in its crate can.
func (r *rules) onTrait(trait *code.Def, name string) resolve.Answer {
	answer := r.inTrait(trait, name)
	_, inside := r.Rel(trait.File.Path)
	switch {
	case answer.Verdict != resolve.Missing:
		return answer
	case isStandard(trait) && trait.Name != "Any":
		return answer.Or(func() resolve.Answer { return r.library.confirmAbsent(trait, name) })
	case !isStandard(trait) && inside && len(r.Definitions(name)) == 0:
		answer.Uncertain = true // before the 2021 edition, the path may also mean a trait of "dyn Trait"
		return answer
	}
	return cannotTell()
}

// selfContainedTraits are standard traits whose supertraits, if any, are in the prelude.
const selfContainedTraits = " Send Sync Sized Unpin UnwindSafe RefUnwindSafe Clone Copy Debug Display Default Hash" +
	" Eq PartialEq Ord PartialOrd Iterator Read Write Any "

// A traitSet is the traits that one scope declares or imports.
type traitSet struct {
	traits   []*code.Def
	unread   []*code.Def // imports that may be traits, and traits whose members are not all known
	unseen   bool        // a glob or a macro may import others
	doubtful bool        // an import that seems to be a type may be a trait
	macros   []*code.Def // the calls that may define others
}

// fromTraitsInScope is Missing if no trait that a call in scope can use has the name. The receiver's types and their impls are in owners.
func (r *rules) fromTraitsInScope(scope *code.Def, q query, owners []*code.Def) resolve.Answer {
	answer := r.fromTraits(r.traitsOf(r.library.prelude()), q, owners)
	for ; answer.Verdict == resolve.Missing; scope = scope.Parent {
		answer = answer.Or(func() resolve.Answer { return r.fromTraits(r.traitsOf(scope), q, owners) })
		if scope.Kind == code.Module {
			answer.Uncertain = answer.Uncertain || (!isStandard(scope) && r.crateRoot(scope) == nil)
			break
		}
	}
	return answer
}

func (r *rules) fromTraits(set *traitSet, q query, owners []*code.Def) resolve.Answer {
	answer := resolve.Answer{Verdict: resolve.Missing, Uncertain: set.doubtful}
	for _, trait := range set.traits {
		if len(trait.Lookup(q.name)) > 0 {
			return cannotTell()
		}
		answer = answer.Or(func() resolve.Answer { return r.fromMacros(trait, query{name: q.name, thorough: true}) })
	}
	for _, use := range set.macros {
		if r.expand(use).has(q.name) {
			return cannotTell()
		}
		answer.Uncertain = answer.Uncertain || r.expand(use).opaque
	}
	// Only a variant is a value with such a name.
	isVariant := isCapitalized(q.name) && q.name != strings.ToUpper(q.name) && q.space == ""
	if (set.unseen || len(set.unread) > 0) && !isVariant {
		ofTrait := func(def *code.Def) bool { return def.Parent.Has(traitImpl) }
		if r.unreadTraitMayApply(set, q, owners) || slices.ContainsFunc(r.Definitions(q.name), ofTrait) {
			return cannotTell()
		}
		answer.Uncertain = true // a few traits are implemented for every type
	}
	return answer
}

// extendedTraits are the standard traits whose implementers other crates commonly give more methods.
const extendedTraits = " Iterator IntoIterator Future IntoFuture Read Write BufRead Seek Error AsRef "

// unreadTraitMayApply reports whether there is a sign that a trait that cannot be read is implemented for the receiver.
func (r *rules) unreadTraitMayApply(set *traitSet, q query, owners []*code.Def) bool {
	// A trait that is there only for its members, such as StreamExt, usually extends some other trait or a standard type.
	hasExtension := set.unseen || slices.ContainsFunc(set.unread, func(def *code.Def) bool { return def.Has(neverNamed) })
	return slices.ContainsFunc(owners, func(owner *code.Def) bool {
		if isStandard(owner) {
			return !listed(pointers, owner.Name) && (q.space == methodSpace || (hasExtension && owner.Parent.Name == "primitive"))
		}
		isDerived := owner.Kind != code.Extension
		return owner.Kind == code.Trait || slices.ContainsFunc(owner.Bases, func(base *code.Expr) bool {
			name, trait := lastSegment(base.LastName()), r.Eval(owner, base).Def
			if isDerived && listed(standardDerives, name) {
				return false
			}
			isExtended := trait == nil || !isStandard(trait) || listed(extendedTraits, name)
			return slices.ContainsFunc(set.unread, func(def *code.Def) bool { return def.Name == name || def.Value.LastName() == name }) ||
				(isExtended && hasExtension && (isDerived || q.space == methodSpace || (set.unseen && trait == nil)))
		})
	})
}

func (r *rules) traitsOf(scope *code.Def) *traitSet {
	set := r.traits[scope]
	if set == nil {
		set = &traitSet{}
		if scope.Has(traitImpl) {
			set.add(r.Eval(scope, scope.Bases[0]).Def, &code.Def{Name: lastSegment(scope.Bases[0].LastName())})
		} else if !scope.Kind.IsType() && scope.Kind != code.Extension {
			r.collectTraits(set, scope, nil, map[[2]*code.Def]bool{})
		}
		r.traits[scope] = set
	}
	return set
}

// add adds def, which an import names, if it is a trait. A nil def is something unknown, which may be a trait.
func (s *traitSet) add(def, imported *code.Def) {
	if def == nil || (def.Kind == code.Trait && !def.Closed()) {
		s.unread = append(s.unread, imported)
	}
	if def != nil && def.Kind == code.Trait {
		s.traits = append(s.traits, def)
	}
}

func (r *rules) collectTraits(set *traitSet, scope, importer *code.Def, seen map[[2]*code.Def]bool) {
	if seen[[2]*code.Def{scope, importer}] || scope.Kind == code.Enum {
		return
	}
	seen[[2]*code.Def{scope, importer}] = true
	set.unseen = set.unseen || !scope.Closed()
	for _, def := range scope.Members() {
		switch {
		case def.Name == macroMark && !def.Has(attribute):
			expanded := r.expand(def)
			set.unseen = set.unseen || (expanded.has("use") && (expanded.has("pub") || r.isVisible(def, importer)))
			if expanded.has("trait") || (expanded.opaque && !def.Has(statement)) {
				set.macros = append(set.macros, def)
			}
		case (def.Kind != code.Import && def.Kind != code.Trait) || !r.isVisible(def, importer):
		case def.Kind == code.Trait:
			set.add(def, def)
		case def.Name == code.Wildcard:
			if source := r.Eval(scope, def.Value).Def; source != nil {
				r.collectTraits(set, source, moduleOf(scope), seen)
			} else {
				set.unseen = true
			}
		case def.Value != nil && isCapitalized(lastSegment(def.Value.Name)):
			r.importTrait(set, def)
		}
	}
}

func (r *rules) importTrait(set *traitSet, def *code.Def) {
	// Nearly every project imports these, and serde declares them inside macros.
	if path := def.Value; path.X != nil && path.X.Name == "serde" && listed(" Serialize Deserialize ", path.Name) {
		trait := &code.Def{Kind: code.Trait}
		trait.Add(&code.Def{Kind: code.Method, Name: squashed(path.Name)})
		set.add(trait, def)
		return
	}
	answer := r.imported(def, query{name: def.Name, space: typeSpace})
	if def.Has(usedAsType) && !answer.Value.Known() {
		// Before the 2021 edition, a trait could stand for a type without "dyn".
		crate := r.manifestOf(def)
		set.doubtful = set.doubtful || crate == nil || crate.Edition < "2021"
	} else if answer.Verdict == resolve.Found {
		set.add(answer.Value.Def, def)
	}
}
