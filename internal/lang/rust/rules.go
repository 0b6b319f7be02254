package rust

import (
	"strings"
	"unicode"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

type rules struct {
	*resolve.Resolver
	home    *code.File // the file being checked
	library *library

	places     map[string]place
	crates     map[*code.Def]*crateContents
	imports    map[importKey]*code.Expr
	expansions map[*code.Def]expansion
	traits     map[*code.Def]*traitSet
}

func newRules(r *resolve.Resolver) resolve.Rules {
	return &rules{
		Resolver: r, library: libraryFor(r.Project), places: map[string]place{}, crates: map[*code.Def]*crateContents{},
		imports: map[importKey]*code.Expr{}, expansions: map[*code.Def]expansion{}, traits: map[*code.Def]*traitSet{},
	}
}

func missing(searched ...*code.Def) resolve.Answer {
	return resolve.Answer{Verdict: resolve.Missing, Searched: searched}
}

func exists() resolve.Answer { return resolve.Answer{Verdict: resolve.Found} }

func cannotTell() resolve.Answer { return resolve.Answer{} }

func isCapitalized(name string) bool { return name != "" && unicode.IsUpper(rune(name[0])) }

func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	return r.unlessRewritten(scope, func() resolve.Answer { return r.name(scope, e) })
}

func (r *rules) name(scope *code.Def, e *code.Expr) resolve.Answer {
	if e.Name == "Self" {
		return r.selfType(scope)
	}
	answer := r.lexical(scope, newQuery(e))
	if answer.Verdict == resolve.Found {
		return answer
	}
	if outer := r.preludes(scope, e); outer.Verdict == resolve.Found {
		if answer.Verdict == resolve.CannotTell && !isStandardCrate(e.Name) {
			return exists() // a name that cannot be seen may shadow it
		}
		return outer
	}
	if answer.Verdict == resolve.Missing {
		answer = r.lexical(scope, newQuery(e).thoroughly())
		// A file that no module declares may be pasted into another by include!.
		answer.Uncertain = answer.Uncertain || r.crateRoot(scope) == nil
	}
	if e.Tag == typeSpace && !isCapitalized(e.Name) {
		answer = answer.Or(func() resolve.Answer { return r.libraryCalled(scope, e.Name) })
	}
	return answer
}

func (r *rules) preludes(scope *code.Def, e *code.Expr) resolve.Answer {
	if e.Tag == typeSpace {
		if primitive := r.library.primitive(e.Name); primitive != nil {
			return resolve.Is(primitive)
		}
		if !isCapitalized(e.Name) {
			return r.externalCrate(scope, e.Name)
		}
	}
	return r.among(r.library.prelude(), newQuery(e), nil)
}

// selfType resolves Self. It is unknown in a trait, where Self is whichever type implements it.
func (r *rules) selfType(scope *code.Def) resolve.Answer {
	value := r.Self(scope)
	if !value.Known() || value.Def.Kind == code.Trait {
		return exists()
	}
	value.Instance = false
	return resolve.Answer{Verdict: resolve.Found, Value: value}
}

// Module resolves the first segment of a use path, or a keyword that starts any path.
func (r *rules) Module(scope *code.Def, e *code.Expr) resolve.Answer {
	return r.unlessRewritten(scope, func() resolve.Answer { return r.module(scope, e) })
}

func (r *rules) module(scope *code.Def, e *code.Expr) resolve.Answer {
	switch {
	case e.Tag == standardPath:
		if def := r.library.at(e.Name); def != nil {
			return r.meaning(def, query{space: anySpace})
		}
		return cannotTell()
	case e.Name == "self":
		return known(moduleOf(scope))
	case e.Name == "super":
		return known(r.parentModule(moduleOf(scope)))
	case e.Name == "crate":
		return known(r.crateRoot(scope))
	case e.Tag == crateName:
		return r.dependency(scope, e.Name)
	}
	q := query{name: e.Name, space: typeSpace, startsUse: true}
	if root := r.crateRoot(scope); !isStandardCrate(e.Name) && r.isEdition2015(scope) && root != nil {
		scope = root
	} else if e.Tag == globalPath {
		return r.externalCrate(scope, e.Name)
	}
	// An unknown crate is for the package check to report.
	return cannotTell().
		Or(func() resolve.Answer { return r.lexical(scope, q.withoutGlobs()) }).
		Or(func() resolve.Answer { return r.externalCrate(scope, e.Name) }).
		Or(func() resolve.Answer { return r.lexical(scope, q) })
}

func known(def *code.Def) resolve.Answer {
	if def == nil {
		return cannotTell()
	}
	return resolve.Is(def)
}

func (r *rules) Member(scope *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	var answer resolve.Answer
	def := receiver.Def
	switch {
	case def.Kind == code.Module && e.Name == "super":
		return known(r.parentModule(def))
	case def.Kind == code.Module:
		answer = r.inModule(scope, def, e)
	case e.Tag == fieldSpace:
		return r.field(receiver, e.Name)
	case def.Kind.IsType():
		answer = r.inType(scope, receiver, e)
	}
	if answer.Verdict == resolve.Missing && isStandard(def) && strings.HasPrefix(e.Name, "_") {
		return cannotTell() // hidden from the documentation
	}
	if answer.Verdict == resolve.Missing {
		answer.Owner = r.displayName(def)
	}
	return answer
}

func (r *rules) inModule(scope, module *code.Def, e *code.Expr) resolve.Answer {
	// Another crate's private names are ignored, because one may have the same name as a public one.
	var importer *code.Def
	if r.inDifferentCrates(scope, module) {
		importer = moduleOf(scope)
	}
	answer := r.among(module, newQuery(e), importer)
	if answer.Verdict != resolve.Missing {
		return answer
	}
	// After "use std::str", str::len is still the primitive's.
	if primitive := r.library.primitive(module.Name); primitive != nil {
		answer = answer.Or(func() resolve.Answer { return r.inType(scope, resolve.Value{Def: primitive}, e) })
	}
	if isStandard(module) {
		return answer.Or(func() resolve.Answer { return r.library.confirmAbsent(module, e.Name) })
	}
	answer.Uncertain = answer.Uncertain || r.crateRoot(module) == nil
	return answer.Or(func() resolve.Answer { return r.among(module, newQuery(e).thoroughly(), importer) })
}

// Step resolves self, "?", await and calls.
func (r *rules) Step(scope *code.Def, e *code.Expr) (resolve.Answer, bool) {
	if r.home == nil {
		r.home = scope.File
	}
	var value resolve.Value
	switch {
	case e.Op == code.OpSelf:
		value = r.Self(scope)
		// Only inside a trait is self known to have no members but the trait's.
		value.Exact = value.Known() && scope.Enclosing(func(kind code.Kind) bool { return kind == code.Trait }) == value.Def
	case e.Op == code.OpOwn && e.Name == tryStep:
		value = wrapped(r.Eval(scope, e.X))
	case e.Op == code.OpOwn && e.Name == awaitStep && e.X.Op == code.OpCall:
		if callee := r.Eval(scope, e.X.X); callee.Known() && callee.Def.Has(async) {
			value = r.Result(callee)
		}
	case e.Op == code.OpCall:
		value = r.call(scope, e.X)
	default:
		return cannotTell(), false
	}
	return resolve.Answer{Value: value}, true
}

func (r *rules) call(scope *code.Def, function *code.Expr) resolve.Value {
	callee := r.Eval(scope, function)
	switch {
	case !callee.Known() || callee.Def.Has(async):
		return resolve.Value{}
	case function.Tag == methodSpace && isStandard(callee.Def) && (function.Name == "unwrap" || function.Name == "expect"):
		return wrapped(r.Eval(scope, function.X))
	}
	return r.Result(callee)
}

// wrapped is what an Option or a Result holds on success.
func wrapped(value resolve.Value) resolve.Value { return argumentOf(value, " Option Result ") }

// argumentOf returns the first type argument of one of the listed standard types.
func argumentOf(value resolve.Value, types string) resolve.Value {
	if !value.Instance || !isStandard(value.Def) || !listed(types, value.Def.Name) || len(value.Args) == 0 {
		return resolve.Value{}
	}
	return value.Args[0]
}
