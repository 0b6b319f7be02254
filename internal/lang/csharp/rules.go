package csharp

import (
	"bytes"
	"slices"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/csharp/assembly"
)

type rules struct {
	*resolve.Resolver
	file  *code.File // the file being checked
	build *build

	namespaces  map[string]*code.Def
	compiled    map[string][]*code.Def
	declared    map[[2]string]bool
	open        map[string]bool
	types       map[string]map[string][]*code.Def
	scopes      map[*code.File][]*code.Def
	usings      map[*code.Def]*usings
	globals     map[string]globalUsings
	hierarchies map[*code.Def]*hierarchy
	extending   map[string][]*code.Def
	outer       map[outerKey]resolve.Answer
}

func newRules(r *resolve.Resolver) resolve.Rules {
	return &rules{
		Resolver: r, namespaces: map[string]*code.Def{}, compiled: map[string][]*code.Def{},
		declared: map[[2]string]bool{}, open: map[string]bool{}, types: map[string]map[string][]*code.Def{},
		scopes: map[*code.File][]*code.Def{}, usings: map[*code.Def]*usings{}, globals: map[string]globalUsings{},
		hierarchies: map[*code.Def]*hierarchy{}, extending: map[string][]*code.Def{}, outer: map[outerKey]resolve.Answer{},
	}
}

// Name searches the local scopes, then the enclosing types, then the namespaces.
func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	t := tagOf(e)
	if isCompiled(scope) {
		return resolve.Answer{} // a type parameter
	}
	answer := resolve.Answer{Verdict: resolve.Missing}
	for ; scope.Kind != code.Namespace && scope.Parent != nil; scope = scope.Parent {
		found := r.inScope(scope, e.Name, t)
		if found.Verdict == resolve.Found {
			return shadowed(found, answer, t)
		}
		answer = answer.Or(func() resolve.Answer { return found })
	}
	found := r.outwards(scope, e.Name, t, false)
	if found.Verdict == resolve.Found {
		return shadowed(found, answer, t)
	}
	// A base class or a generated part that was not read rarely has a nested type, and other types are found without it.
	if answer.Verdict == resolve.CannotTell && t.role == asType && !r.UsedOutside(r.file.Path, e.Name) {
		answer = resolve.Answer{Verdict: resolve.Missing, Uncertain: true}
	}
	if answer = answer.Or(func() resolve.Answer { return found }); answer.Verdict != resolve.Missing {
		return answer
	}
	answer.Owner = ""
	// The grammar reads a positional pattern as a call; "field" is a keyword in accessors.
	isPattern := t.role == asCallee && r.outwards(scope, e.Name, tag{asType, t.arity, false}, false).Verdict == resolve.Found
	if isPattern || e.Name == "field" || keywordType(e.Name) != nil {
		return resolve.Answer{}
	}
	if t.role != asCallee {
		answer = r.missingType(answer, e.Name)
	}
	return r.allowForUnparsed(answer, e.Name, t)
}

// shadowed weakens a result that was found outside a type whose members are not all known, because an unknown member
// could shadow it. A property often has the name of a type or a namespace, such as Request or User.
func shadowed(found, passed resolve.Answer, t tag) resolve.Answer {
	def := found.Value.Def
	switch {
	case passed.Verdict == resolve.Missing || (def != nil && def.Kind == code.Namespace && def.Name == "System"):
	case t.role == asValue || t.role == asCallee:
		found.Value = resolve.Value{}
	default:
		found.Value.Uncertain = true
	}
	return found
}

func (r *rules) inScope(scope *code.Def, name string, t tag) resolve.Answer {
	if !scope.Kind.IsType() {
		if defs := code.Filter(scope.Lookup(name), t.accepts); len(defs) > 0 {
			return r.Bound(defs)
		}
		if scope.Has(flagTopLevel) {
			if program := r.typesIn("", "Program", 0); len(program) > 0 {
				return r.inScope(program[0], name, t)
			}
		}
		return resolve.Answer{Verdict: resolve.Missing, Searched: []*code.Def{scope}}
	}
	f := r.hierarchyOf(scope)
	defs := code.Filter(f.lookup(name, t), func(def *code.Def) bool {
		hidden := def.Has(flagPrivate) || def.Kind == code.Parameter || def.Kind == code.TypeParam
		return !hidden || slices.Contains(f.parts, def.Parent)
	})
	if len(defs) > 0 {
		return r.bound(defs, resolve.Value{})
	}
	return f.missing()
}

// accepts reports whether a name used in this way can mean def.
func (t tag) accepts(def *code.Def) bool {
	switch {
	case def.Has(flagConstructor):
		return false
	case def.Kind.IsType():
		return t.role != asCallee && assembly.Number(def) == t.arity
	case def.Kind == code.TypeParam:
		return t.role != asCallee && t.arity == 0
	case def.Kind.IsCallable():
		return t.role == asCallee || t.role == asValue
	}
	return (t.role == asCallee || t.role == asValue) && t.arity == 0
}

type outerKey struct {
	scope       *code.Def
	name        string
	tag         tag
	inDirective bool
}

// outwards searches the enclosing namespaces and their using directives. inDirective is set for a
// name in a using directive, which cannot see the other directives at its level.
func (r *rules) outwards(scope *code.Def, name string, t tag, inDirective bool) resolve.Answer {
	key := outerKey{scope, name, t, inDirective}
	if answer, known := r.outer[key]; known {
		return answer
	}
	answer := resolve.Answer{Verdict: resolve.Missing}
	for level := range levels(scope) {
		found := resolve.Answer{Verdict: resolve.Missing}
		if t.role != asCallee {
			found = r.inNamespace(level.namespace, name, t)
		}
		if level.declaration != nil && (!inDirective || level.declaration != scope) {
			found = found.Or(func() resolve.Answer { return r.imported(r.usingsOf(level.declaration), name, t) })
		}
		if found.Verdict == resolve.Found {
			isNamespace := found.Value.Known() && found.Value.Def.Kind == code.Namespace
			found.Value.Uncertain = answer.Verdict != resolve.Missing && !isNamespace
			answer = found
			break
		}
		answer = answer.Or(func() resolve.Answer { return found })
	}
	r.outer[key] = answer
	return answer
}

// A level is one of the namespaces that enclose some code. "namespace A.B" creates two
// levels, and is the declaration of only the inner one.
type level struct {
	namespace   string
	declaration *code.Def
}

func levels(scope *code.Def) func(yield func(level) bool) {
	return func(yield func(level) bool) {
		for at := scope; at != nil; at = at.Parent {
			if at.Kind != code.Namespace && at.Parent != nil {
				continue
			}
			name, outer := namespaceOf(at), namespaceOf(at.Parent)
			if !yield(level{name, at}) {
				return
			}
			for name, _ = splitLast(name); len(name) > len(outer); name, _ = splitLast(name) {
				if !yield(level{namespace: name}) {
					return
				}
			}
		}
	}
}

// imported searches the names that using directives import. If two of them import the name,
// one must be inaccessible or inactive, but it is not known which.
func (r *rules) imported(u *usings, name string, t tag) resolve.Answer {
	if alias := u.aliases[name]; alias != nil && t.arity == 0 && t.role != asCallee {
		if t.conditional && alias.Value != nil && tagOf(alias.Value).conditional {
			return resolve.Answer{Verdict: resolve.Found} // the two may never be compiled together
		}
		return resolve.Answer{Verdict: resolve.Found, Value: r.Eval(alias.Parent, alias.Value)}
	}
	missing := resolve.Answer{Verdict: resolve.Missing, Uncertain: u.doubtful}
	if u.unknownStatic || (u.unknownNamespace && t.role != asCallee) {
		missing = resolve.Answer{}
	}
	var hits []resolve.Answer
	try := func(answer resolve.Answer) {
		if answer.Verdict == resolve.Found {
			hits = append(hits, answer)
		} else {
			missing = missing.Or(func() resolve.Answer { return answer })
		}
	}
	for _, static := range u.statics {
		if defs := r.members(static, name, t); len(defs) > 0 {
			try(r.bound(defs, resolve.Value{}))
		} else {
			try(r.hierarchyOf(static).missing())
		}
	}
	for _, namespace := range u.namespaces {
		if t.role != asCallee {
			try(r.typeIn(namespace, name, t))
		}
	}
	switch len(hits) {
	case 0:
		return missing
	case 1:
		return hits[0]
	}
	return resolve.Answer{Verdict: resolve.Found}
}

// allowForUnparsed makes a "missing" answer uncertain in code that may not be compiled,
// and unknown if a file with parse errors may define the name.
func (r *rules) allowForUnparsed(answer resolve.Answer, name string, t tag) resolve.Answer {
	if answer.Verdict != resolve.Missing {
		return answer
	}
	for _, path := range r.BrokenFiles(name) {
		if !r.build.compiles(path) {
			continue
		}
		const limit = 8 << 20
		text, err := textfile.Read(path, limit)
		if err != nil || bytes.Contains(text, []byte(name)) {
			return resolve.Answer{}
		}
		answer.Uncertain = answer.Uncertain || bytes.Contains(text, []byte("global using"))
	}
	answer.Uncertain = answer.Uncertain || t.conditional
	return answer
}
