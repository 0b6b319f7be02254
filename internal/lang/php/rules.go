package php

import (
	"path/filepath"
	"slices"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

type rules struct {
	*resolve.Resolver
	builtins *builtins

	// The file being checked, and what is loaded for it. The first lookup sets these.
	file     *code.File
	composer *composer
	loaded   []*code.File

	located   map[symbol]resolve.Answer
	checked   map[symbol]resolve.Answer
	variables map[variable]resolve.Answer
}

type variable struct {
	scope *code.Def
	name  string
}

func newRules(r *resolve.Resolver) resolve.Rules {
	return &rules{
		Resolver: r, builtins: builtinsFor(r.Project),
		located: map[symbol]resolve.Answer{}, checked: map[symbol]resolve.Answer{}, variables: map[variable]resolve.Answer{},
	}
}

func (r *rules) Step(scope *code.Def, e *code.Expr) (resolve.Answer, bool) {
	if r.file == nil {
		r.file = scope.File
		r.composer = composerFor(r.Project, filepath.Dir(scope.File.Path))
	}
	var value resolve.Value
	switch {
	case e.Op == code.OpSelf && e.Tag == tagSelf:
		value.Def = r.Self(scope).Def
	case e.Op == code.OpSelf && e.Tag == tagParent:
		if class := r.Self(scope).Def; class != nil {
			value = r.Eval(class.Parent, class.Type)
		}
	case e.Op == code.OpMember && e.Tag == tagMethod && e.X != nil && e.X.Op == code.OpSelf && hasNoObject(scope):
		return resolve.Answer{Verdict: resolve.Missing, Owner: "$this outside a class"}, true
	case e.Op == code.OpOwn:
		value = r.Eval(scope, e.X)
		value.Uncertain = true
	case e.Op == code.OpCall:
		value = r.call(scope, e.X)
	default:
		return resolve.Answer{}, false
	}
	return resolve.Answer{Value: value}, true
}

// hasNoObject reports whether $this is certainly undefined in scope: in a plain function, or
// at the top level of a file that declares a class. It may be defined in a closure, which can
// be bound, and in a template, which a method may include.
func hasNoObject(scope *code.Def) bool {
	if scope.Kind == code.Namespace {
		return slices.ContainsFunc(scope.Members(), func(def *code.Def) bool { return def.Kind.IsType() && def.Name != "" })
	}
	return scope.Kind == code.Function && !isClosure(scope)
}

// call returns the result of a call. A fluent method returns the type of its receiver, not
// of the class that declares it.
func (r *rules) call(scope *code.Def, callee *code.Expr) resolve.Value {
	method := r.Eval(scope, callee)
	if !method.Known() || !method.Def.Kind.IsCallable() {
		return resolve.Value{}
	}
	versions := append([]*code.Def{method.Def}, method.Overloads...)
	at := slices.IndexFunc(versions, func(def *code.Def) bool { return def.Has(flagFluent) })
	if at < 0 || callee.Op != code.OpMember {
		return r.Result(method)
	}
	receiver := r.Eval(scope, callee.X)
	if callee.X.Op == code.OpSelf {
		receiver = r.Self(scope)
	}
	value := receiver.AsInstance()
	declared := versions[at].Type
	if declared != nil && declared.Op == code.OpSelf && declared.Tag == "" {
		value.Exact = receiver.Exact || !receiver.Instance
	} else if versions[at].Parent != receiver.Def {
		value.Uncertain = true
	}
	// A documented "$this|int" may not be the receiver at all.
	if declared == nil {
		return resolve.Value{}
	}
	return value
}

func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	if e.Tag == "" {
		return r.variable(scope, e.Name)
	}
	s := symbol{mark: e.Tag[:1], namespace: e.Tag[1:], name: e.Name}
	if s.mark == markInterface {
		s.mark = markClass
	}
	if scope.File != r.file {
		// Names in other files are resolved, but never reported.
		return resolve.Answer{Value: r.locate(s).Value}
	}
	return r.check(s)
}

// variable resolves a variable. Its type is known only if all assignments to it in its function agree.
func (r *rules) variable(scope *code.Def, name string) resolve.Answer {
	key := variable{scope, name}
	answer, known := r.variables[key]
	if known {
		return answer
	}
	r.variables[key] = resolve.Answer{}
	if defs := code.Filter(scope.Lookup(name), func(def *code.Def) bool { return def.Name == name }); len(defs) > 0 {
		answer = r.Bound(defs)
		if scope.Has(flagArrow) && defs[0].Kind != code.Parameter {
			answer = resolve.Answer{}
		}
	} else if scope.Has(flagArrow) {
		answer = r.variable(scope.Parent, name)
	}
	r.variables[key] = answer
	return answer
}

// Module resolves a "use" import, which PHP itself accepts whether or not the name exists.
func (r *rules) Module(_ *code.Def, e *code.Expr) resolve.Answer {
	if e.Tag != markClass && e.Tag != markFunction {
		return resolve.Answer{}
	}
	namespace, name := splitName(e.Name)
	s := symbol{e.Tag, namespace, name}
	answer := r.check(s)
	if answer.Verdict != resolve.Missing {
		return answer
	}
	if e.Tag == markClass && (len(r.composer.folders(e.Name)) > 0 || len(r.Definitions(e.Name)) > 0 || r.isAbovePrefix(e.Name)) {
		return resolve.Answer{}
	}
	// The import may be meant for another version of the dependency.
	answer.Uncertain = answer.Uncertain || !r.isOwnNamespace(namespace)
	answer.Searched = []*code.Def{withFullNames(s, answer.Searched)}
	return answer
}

func (r *rules) isAbovePrefix(namespace string) bool {
	for _, autoload := range r.composer.maps() {
		for prefix := range autoload.PSR4 {
			if words.HasPrefixFold(prefix, namespace+`\`) {
				return true
			}
		}
	}
	return false
}
