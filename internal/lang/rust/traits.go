package rust

import (
	"slices"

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

// selfContainedTraits are standard traits whose supertraits, if any, are in the prelude.
const selfContainedTraits = " Send Sync Sized Unpin UnwindSafe RefUnwindSafe Clone Copy Debug Display Default Hash" +
	" Eq PartialEq Ord PartialOrd Iterator Read Write Any "

// A traitSet is the traits that one scope declares or imports.
type traitSet struct {
	traits []*code.Def
	unseen bool // there may be others that cannot be seen
}

func (s *traitSet) mayHave(name string) bool {
	return s.unseen || slices.ContainsFunc(s.traits, func(trait *code.Def) bool {
		return len(trait.Lookup(name)) > 0 || len(trait.Lookup(macroMark)) > 0 || !trait.Closed()
	})
}

// fromTraitsInScope is Missing if no trait that a call in scope can use has the name.
func (r *rules) fromTraitsInScope(scope *code.Def, name string) resolve.Answer {
	if r.traitsOf(r.library.prelude()).mayHave(name) {
		return cannotTell()
	}
	for ; ; scope = scope.Parent {
		if r.traitsOf(scope).mayHave(name) {
			return cannotTell()
		}
		if scope.Kind == code.Module {
			return resolve.Answer{Verdict: resolve.Missing, Uncertain: !isStandard(scope) && r.crateRoot(scope) == nil}
		}
	}
}

func (r *rules) traitsOf(scope *code.Def) *traitSet {
	set := r.traits[scope]
	if set == nil {
		set = &traitSet{}
		if scope.Has(traitImpl) {
			set.add(r.Eval(scope, scope.Bases[0]).Def)
		} else if !scope.Kind.IsType() && scope.Kind != code.Extension {
			r.collectTraits(set, scope, nil, map[[2]*code.Def]bool{})
		}
		r.traits[scope] = set
	}
	return set
}

// add adds def if it is a trait. A nil def is something unknown, which may be a trait.
func (s *traitSet) add(def *code.Def) {
	if def == nil {
		s.unseen = true
	} else if def.Kind == code.Trait {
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
		case set.unseen:
			return
		case def.Name == macroMark && !def.Has(attribute):
			expanded := r.expand(def)
			set.unseen = expanded.has("use", "trait") || (expanded.opaque && !def.Has(statement))
		case (def.Kind != code.Import && def.Kind != code.Trait) || !r.isVisible(def, importer):
		case def.Kind == code.Trait:
			set.add(def)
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
		set.add(trait)
	} else if answer := r.imported(def, query{name: def.Name, space: typeSpace}); answer.Verdict == resolve.Found {
		set.add(answer.Value.Def)
	}
}
