package csharp

import (
	"iter"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/csharp/assembly"
)

// namespace returns the canonical Def for a namespace.
func (r *rules) namespace(name string) *code.Def {
	if r.namespaces[name] == nil {
		r.namespaces[name] = &code.Def{Kind: code.Namespace, Name: name}
	}
	return r.namespaces[name]
}

// announced is like Announced, but yields the file being checked instead of its stored outline.
func (r *rules) announced(topic, name string) iter.Seq[*code.File] {
	return func(yield func(*code.File) bool) {
		if !yield(r.file) {
			return
		}
		for file := range r.Announced(topic, name) {
			if file.Path != r.file.Path && !yield(file) {
				return
			}
		}
	}
}

// scopesOf lists a file's root and its namespace declarations.
func (r *rules) scopesOf(file *code.File) []*code.Def {
	scopes := r.scopes[file]
	if scopes == nil {
		scopes = []*code.Def{file.Root}
		for i := 0; i < len(scopes); i++ {
			scopes = append(scopes, code.Filter(scopes[i].Members(), func(def *code.Def) bool { return def.Kind == code.Namespace })...)
		}
		r.scopes[file] = scopes
	}
	return scopes
}

// declares reports whether some source file declares the namespace, or one inside it.
func (r *rules) declares(namespace string) bool {
	return r.anyNamespace(topicNamespace, namespace, func(full string) bool { return strings.HasPrefix(full+".", namespace+".") })
}

// anyNamespace reports whether the build declares a namespace that matches, in a
// file that announced the name.
func (r *rules) anyNamespace(topic, name string, matches func(full string) bool) bool {
	key := [2]string{topic, name}
	declared, known := r.declared[key]
	if !known {
		test := func(file *code.File) bool {
			return r.build.compiles(file.Path) &&
				slices.ContainsFunc(r.scopesOf(file), func(scope *code.Def) bool { return matches(namespaceOf(scope)) })
		}
		declared = test(r.file) || r.AnyAnnounced(topic, name, test)
		r.declared[key] = declared
	}
	return declared
}

// sourceTypes returns the top-level types of a name by their namespace, in all projects.
func (r *rules) sourceTypes(name string) map[string][]*code.Def {
	types := r.types[name]
	if types == nil {
		types = map[string][]*code.Def{}
		for file := range r.announced(topicType, name) {
			for _, scope := range r.scopesOf(file) {
				if found := code.Filter(scope.Lookup(name), isType); len(found) > 0 {
					types[namespaceOf(scope)] = append(types[namespaceOf(scope)], found...)
				}
			}
		}
		r.types[name] = types
	}
	return types
}

func isType(def *code.Def) bool { return def.Kind.IsType() }

func (r *rules) pieces(namespace string) []*code.Def {
	pieces, known := r.compiled[namespace]
	if !known {
		pieces = r.build.pieces(namespace)
		r.compiled[namespace] = pieces
	}
	return pieces
}

// typesIn returns every declaration of a type that is visible in the build.
func (r *rules) typesIn(namespace, name string, arity int) []*code.Def {
	types := slices.Clip(code.Filter(r.sourceTypes(name)[namespace], func(def *code.Def) bool { return r.build.compiles(def.File.Path) }))
	for _, piece := range r.pieces(namespace) {
		types = append(types, piece.Lookup(name)...)
	}
	return code.Filter(types, func(def *code.Def) bool { return isType(def) && assembly.Number(def) == arity })
}

// inNamespace looks for a type or a namespace directly in another.
func (r *rules) inNamespace(namespace, name string, t tag) resolve.Answer {
	full := join(namespace, name)
	if t.role != asType && t.arity == 0 && (r.build.has(full) || (r.mayBeNamespacePart(name, t) && r.declares(full))) {
		return resolve.Is(r.namespace(full))
	}
	return r.typeIn(namespace, name, t)
}

// mayBeNamespacePart reports whether name may be part of some namespace's name. If not,
// the caller can skip one index query for each enclosing namespace.
func (r *rules) mayBeNamespacePart(name string, t tag) bool {
	return t.role == asUsing || r.anyNamespace(topicSegment, name, func(full string) bool { return strings.Contains(full, name) })
}

func (r *rules) typeIn(namespace, name string, t tag) resolve.Answer {
	if types := r.typesIn(namespace, name, t.arity); len(types) > 0 {
		return resolve.Is(types[0])
	}
	platform := strings.HasPrefix(namespace+".", "System.") || strings.HasPrefix(namespace+".", "Microsoft.")
	if r.isOpen(namespace) || (platform && (r.build.foreign || t.conditional)) {
		return resolve.Answer{}
	}
	return resolve.Answer{Verdict: resolve.Missing, Owner: namespace, Searched: r.pieces(namespace)}
}

// isOpen reports whether a namespace is likely to have members that were not read.
func (r *rules) isOpen(namespace string) bool {
	open, known := r.open[namespace]
	if !known {
		open = r.build.mayAddTo(namespace) || slices.ContainsFunc(r.pieces(namespace),
			func(piece *code.Def) bool { return !piece.Closed() })
		r.open[namespace] = open
	}
	return open
}

// missingType changes a "missing" answer to unknown or uncertain if the type or namespace
// could exist where it cannot be seen.
func (r *rules) missingType(answer resolve.Answer, name string) resolve.Answer {
	if answer.Verdict != resolve.Missing {
		return answer
	}
	// Project files do not show every way in which a file joins a build.
	for _, types := range r.sourceTypes(name) {
		if slices.ContainsFunc(types, func(def *code.Def) bool { return !r.build.compiles(def.File.Path) }) {
			answer.Uncertain = true
		}
	}
	// Top-level statements generate the class Program, and a source-only package usually has a
	// class named after itself.
	if name == "Program" || slices.Contains(r.build.unread, strings.ToLower(name)) || r.build.generatesTypes || r.build.markup()[name] {
		return resolve.Answer{}
	}
	answer.Uncertain = answer.Uncertain || r.build.mayHaveUnseenNames() || r.build.inexact
	return answer
}

// dotted resolves the segments of a dotted path, beginning at start. The arity applies only to the last segment.
func (r *rules) dotted(start resolve.Answer, path string, t tag) resolve.Answer {
	answer := start
	for path != "" {
		var name string
		name, path, _ = strings.Cut(path, ".")
		each := t
		if path != "" {
			each.arity = 0
		}
		switch owner := answer.Value.Def; {
		case owner == nil:
			return resolve.Answer{}
		case owner.Kind == code.Namespace:
			answer = r.inNamespace(owner.Name, name, each)
		default:
			answer = r.bound(r.members(owner, name, each), resolve.Value{})
		}
	}
	return answer
}

// Module resolves a type's full name, or the target of a using directive.
func (r *rules) Module(scope *code.Def, e *code.Expr) resolve.Answer {
	t := tagOf(e)
	if e.Name == "" {
		return resolve.Is(r.namespace(""))
	}
	if t.role == asFullName {
		return r.fullName(e.Name, t.arity)
	}
	// Looking up the whole name first avoids listing every file of its outer namespaces.
	if scope.Parent == nil && t.arity == 0 && (r.build.has(e.Name) || r.declares(e.Name)) {
		return resolve.Is(r.namespace(e.Name))
	}
	start := resolve.Is(r.namespace(""))
	path := e.Name
	if rest, global := strings.CutPrefix(path, "global::"); global {
		path = rest
	} else if first, rest, isDotted := strings.Cut(path, "."); isDotted {
		start = r.outwards(scope, first, tag{role: asUsing}, true)
		path = rest
	} else {
		start = r.outwards(scope, first, t, true)
		path = ""
	}
	answer := r.dotted(start, path, t)
	if answer.Verdict != resolve.Missing {
		return answer
	}
	// Namespaces from outside the project are left to the package check.
	_, last := splitLast(e.Name)
	if path == "" || answer.Owner == "" || r.build.has(answer.Owner) || !r.declares(answer.Owner) {
		return resolve.Answer{}
	}
	if answer = r.allowForUnparsed(r.missingType(answer, last), last, t); answer.Verdict == resolve.Missing {
		answer.Owner = ""
	}
	return answer
}

// fullName resolves a type's full name among the compiled types, which needs no index query.
func (r *rules) fullName(full string, arity int) resolve.Answer {
	namespace, name := splitLast(full)
	for _, piece := range r.pieces(namespace) {
		for _, def := range piece.Lookup(name) {
			if isType(def) && assembly.Number(def) == arity {
				return resolve.Is(def)
			}
		}
	}
	return resolve.Answer{}
}
