package resolve

import (
	"slices"

	"chainguard/internal/lang/code"
)

// Any accepts every definition.
func Any(*code.Def) bool { return true }

// Own looks among the accepted members of scope itself.
func (r *Resolver) Own(scope *code.Def, name string, accept func(*code.Def) bool) Answer {
	if defs := code.Filter(scope.Lookup(name), accept); len(defs) > 0 {
		return r.Bound(defs)
	}
	if !scope.Closed() {
		return Answer{}
	}
	return Answer{Verdict: Missing, Searched: []*code.Def{scope}}
}

// Lexical looks from scope outwards to the file's root, skipping types, whose
// members need a receiver. Where they do not, write the loop with Own and Inherited.
func (r *Resolver) Lexical(scope *code.Def, name string, accept func(*code.Def) bool) Answer {
	answer := Answer{Verdict: Missing}
	for ; scope != nil && answer.Verdict != Found; scope = scope.Parent {
		if scope.Kind.IsType() || scope.Kind == code.Extension {
			if defs := code.Filter(scope.Lookup(name), isTypeParam); len(defs) > 0 {
				return r.Bound(defs)
			}
			continue
		}
		answer = answer.Or(func() Answer { return r.Own(scope, name, accept) })
	}
	return answer
}

func isTypeParam(def *code.Def) bool { return def.Kind == code.TypeParam }

// Wildcards looks for the member e in everything that scope imports with a wildcard.
func (r *Resolver) Wildcards(scope *code.Def, e *code.Expr) Answer {
	answer := Answer{Verdict: Missing}
	for _, wildcard := range scope.Lookup(code.Wildcard) {
		answer = answer.Or(func() Answer {
			return r.Resolve(scope, &code.Expr{Op: code.OpMember, X: wildcard.Value, Name: e.Name, Tag: e.Tag})
		})
	}
	return answer
}

// Lineage lists def, its other parts and its ancestors, depth first, and reports
// whether all of them were found.
func (r *Resolver) Lineage(def *code.Def) (lineage []*code.Def, complete bool) {
	complete = true
	var visit func(*code.Def)
	visit = func(def *code.Def) {
		if slices.Contains(lineage, def) {
			return
		}
		parts := []*code.Def{def}
		if rules, ok := r.rules.(PartRules); ok {
			others, all := rules.Parts(def)
			parts = append(parts, others...)
			complete = complete && all
		}
		lineage = append(lineage, parts...)
		for _, part := range parts {
			for _, base := range part.Bases {
				if parent := r.Eval(part.Parent, base); parent.Known() && parent.Def.Kind.IsType() && !parent.Instance {
					visit(parent.Def)
				} else {
					complete = false
				}
			}
		}
	}
	visit(def)
	return lineage, complete
}

// Inherited looks for a member through def's lineage. It is missing only if all
// of that is known and closed.
func (r *Resolver) Inherited(def *code.Def, name string, accept func(*code.Def) bool) Answer {
	lineage, complete := r.Lineage(def)
	var defs []*code.Def
	for _, ancestor := range lineage {
		defs = append(defs, code.Filter(ancestor.Lookup(name), accept)...)
		complete = complete && ancestor.Closed()
	}
	// Overrides and overloads must all agree on a type, which avoids having to know
	// each language's order of resolution.
	if len(defs) > 0 {
		return r.Bound(defs)
	}
	if !complete {
		return Answer{}
	}
	return Answer{Verdict: Missing, Owner: def.Name, Searched: lineage}
}

// InSubclasses looks for a member in the project's subtypes of def. In a dynamic language such a call is a template
// method, or a method that a mixin requires. The verdict is "cannot tell" if none has it for sure, but one might.
func (r *Resolver) InSubclasses(def *code.Def, name string) Verdict {
	verdict := Missing
	family := []*code.Def{def}
	for i := 0; i < len(family); i++ {
		for _, subclass := range r.Subclasses(family[i].Name) {
			// A base of that name which cannot be followed may well be def.
			lineage, complete := r.Lineage(subclass)
			if slices.Contains(family, subclass) || (complete && !slices.Contains(lineage, def)) {
				continue
			}
			switch r.Inherited(subclass, name, Any).Verdict {
			case Found:
				return Found
			case CannotTell:
				verdict = CannotTell
			}
			family = append(family, subclass)
		}
	}
	return verdict
}
