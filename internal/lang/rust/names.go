package rust

import (
	"slices"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// A query is one search for a name.
type query struct {
	name, space string
	startsUse   bool // the name starts a use path, so "use log::log" must not find itself
	noGlobs     bool
	thorough    bool               // it also reads the definitions of macros, which may take the whole crate
	seen        map[*code.Def]bool // the globs already followed, since they may form cycles
}

func newQuery(e *code.Expr) query { return query{name: e.Name, space: e.Tag} }

func (q query) thoroughly() query {
	q.thorough = true
	return q
}

func (q query) withoutGlobs() query {
	q.noGlobs = true
	return q
}

// lexical searches the enclosing scopes up to the nearest module, where Rust's name lookup ends.
func (r *rules) lexical(scope *code.Def, q query) resolve.Answer {
	answer := missing()
	for ; ; scope = scope.Parent {
		var here resolve.Answer
		if scope.Kind.IsType() || scope.Kind == code.Extension {
			if here = missing(); len(code.Filter(scope.Lookup(q.name), isTypeParam)) > 0 {
				here = exists()
			}
		} else {
			here = r.among(scope, q, nil)
		}
		if here.Verdict == resolve.Found && answer.Verdict == resolve.CannotTell && q.space != "" {
			return exists() // a name that cannot be seen may shadow it
		}
		answer = answer.Or(func() resolve.Answer { return here })
		if answer.Verdict == resolve.Found || scope.Kind == code.Module {
			return answer
		}
	}
}

func isTypeParam(def *code.Def) bool { return def.Kind == code.TypeParam }

// among searches the items, imports, globs and macros of one scope. importer, if not nil, is the
// module whose glob import led here, and decides whether private names are visible.
func (r *rules) among(scope *code.Def, q query, importer *code.Def) resolve.Answer {
	answer := r.declared(scope, q, importer)
	if answer.Verdict == resolve.Found && hasAlternative(scope, q.name) {
		return exists()
	}
	if answer.Verdict == resolve.Found || q.noGlobs {
		return answer
	}
	if q.seen == nil {
		q.seen = map[*code.Def]bool{}
	}
	for _, glob := range scope.Lookup(code.Wildcard) {
		if r.isVisible(glob, importer) {
			answer = answer.Or(func() resolve.Answer { return r.throughGlob(glob, q) })
		}
	}
	// A macro can be imported wherever it is in textual scope or exported.
	if q.thorough && q.space == anySpace && scope.Kind == code.Module && !isStandard(scope) {
		answer = answer.Or(func() resolve.Answer { return r.macroInCrate(scope, q.name) })
	}
	return answer.Or(func() resolve.Answer { return r.fromMacros(scope, q) })
}

// hasAlternative reports whether, under another cfg, a glob import may supply a type that is also declared here.
func hasAlternative(scope *code.Def, name string) bool {
	underCfg := func(def *code.Def) bool { return def.Has(conditional) }
	return isCapitalized(name) && slices.ContainsFunc(scope.Lookup(name), underCfg) &&
		slices.ContainsFunc(scope.Lookup(code.Wildcard), underCfg)
}

func (r *rules) throughGlob(glob *code.Def, q query) resolve.Answer {
	if q.seen[glob] {
		return missing()
	}
	q.seen[glob], q.startsUse = true, false
	source := r.Eval(glob.Parent, glob.Value).Def
	if source == nil || !source.Kind.IsContainer() {
		return cannotTell()
	}
	answer := r.among(source, q, moduleOf(glob.Parent))
	isAlternative := func(other *code.Def) bool {
		return other.Has(conditional) && r.throughGlob(other, q).Verdict != resolve.Missing
	}
	if answer.Verdict == resolve.Found && glob.Has(conditional) && slices.ContainsFunc(glob.Parent.Lookup(code.Wildcard), isAlternative) {
		answer.Value = resolve.Value{} // the other glob may apply under another cfg
	}
	return answer
}

func (r *rules) isVisible(def, importer *code.Def) bool {
	if importer == nil || def.Has(public) || isStandard(def) {
		return true
	}
	for ; importer != nil; importer = r.parentModule(importer) {
		if same(importer, def.Parent) {
			return true
		}
	}
	return false
}

// same reports whether a and b are the same definition, even if one is from a parsed file
// and the other from its outline.
func same(a, b *code.Def) bool {
	return a == b || (a != nil && b != nil && a.File.Path != "" && a.File.Path == b.File.Path &&
		a.Line == b.Line && a.Name == b.Name && a.Kind == b.Kind)
}

// declared searches the declarations of one scope. The value is known only if all of them
// agree, as there may be one for each cfg.
func (r *rules) declared(scope *code.Def, q query, importer *code.Def) resolve.Answer {
	answer := missing(scope)
	for _, def := range scope.Lookup(q.name) {
		if !r.isVisible(def, importer) {
			continue
		}
		switch next := r.meaning(def, q); {
		case next.Verdict != resolve.Found:
		case answer.Verdict != resolve.Found:
			answer = next
		case isStandard(def) && def.Kind == code.Import: // the table lists some types again as re-exports
		case answer.Value.Def != next.Value.Def || def.Kind == code.Alias:
			return exists()
		}
	}
	switch {
	case answer.Verdict == resolve.Found:
	case q.space == anySpace && len(scope.Lookup(q.name+macroMark)) > 0:
		return exists()
	case !scope.Closed():
		return cannotTell()
	}
	return answer
}

// meaning resolves def in the query's namespace. It returns Missing if def is not in that namespace.
func (r *rules) meaning(def *code.Def, q query) resolve.Answer {
	isType := def.Kind.IsType() || def.Kind == code.Module || def.Kind == code.Alias
	isBoth := def.Has(constructor) || def.Kind == code.Field || def.Kind == code.TypeParam ||
		(isStandard(def) && def.Kind == code.Class)
	switch {
	case r.isRewritten(def):
		return exists()
	case def.Kind == code.Import:
		return r.imported(def, q)
	case !isBoth && q.space != anySpace && isType != (q.space == typeSpace):
		return missing()
	case def.Has(inFile):
		return resolve.Answer{Verdict: resolve.Found, Value: resolve.Value{Def: r.enter(def)}}
	case def.Kind == code.Alias:
		// An alias of something unknown is at least known not to be a trait.
		if target := r.Eval(def, def.Value); target.Known() && target.Def.Kind != code.Trait && !def.Has(code.Opaque) {
			return resolve.Answer{Verdict: resolve.Found, Value: target}
		}
		return resolve.Is(def)
	}
	return r.Bound([]*code.Def{def})
}

type importKey struct {
	def   *code.Def
	space string
}

// imported resolves an import in one namespace. An import binds its name in every namespace in which the target exists.
func (r *rules) imported(def *code.Def, q query) resolve.Answer {
	path := def.Value
	start := path
	for start != nil && start.X != nil {
		start = start.X
	}
	switch {
	case path == nil:
		return exists()
	case q.startsUse && start.Name == q.name && !def.Has(externCrate):
		return missing()
	case path.Op == code.OpMember && path.Tag == anySpace:
		key := importKey{def, q.space}
		if r.imports[key] == nil {
			r.imports[key] = &code.Expr{Op: code.OpMember, X: path.X, Name: path.Name, Tag: q.space}
		}
		path = r.imports[key]
	case q.space == "" && path.Tag != standardPath && path.Tag != anySpace:
		return missing()
	}
	answer := r.Resolve(def.Parent, path)
	// A broken import is reported once at the import, not at each use.
	if answer.Verdict == resolve.Missing && r.Resolve(def.Parent, def.Value).Verdict != resolve.Missing {
		return missing()
	}
	return resolve.Answer{Verdict: resolve.Found, Value: answer.Value}
}
