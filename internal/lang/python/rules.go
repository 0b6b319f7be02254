package python

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// tagStar marks a lookup in a star import. Most of those find nothing, so they skip the index.
const tagStar = "*"

type rules struct {
	*resolve.Resolver
	home       *code.File // the file being checked
	library    *library
	roots      map[string][]string // by the importing file's folder
	namespaces map[string]*code.Def
	portions   map[*code.Def][]string // a namespace package's folders
}

func newRules(r *resolve.Resolver) resolve.Rules {
	return &rules{
		Resolver: r, roots: map[string][]string{},
		namespaces: map[string]*code.Def{}, portions: map[*code.Def][]string{},
	}
}

func (r *rules) Step(scope *code.Def, e *code.Expr) (resolve.Answer, bool) {
	// The first step is always in the file being checked, whose folder determines the environment.
	if r.library == nil {
		r.home = scope.File
		r.library = libraryFor(r.Project, filepath.Dir(scope.File.Path))
	}
	switch {
	case e.Op == code.OpMember && e.X != nil && e.X.Tag == stepSuper:
		return r.superMember(scope.Enclosing(code.Kind.IsType), e.Name), true
	case e.Tag == stepType:
		if class := r.Eval(scope, e.X); class.Known() && !class.Instance && class.Def.Name != "object" {
			return resolve.Answer{Value: class}, true
		}
		return resolve.Answer{}, true
	case e.Op == code.OpCall || e.Tag == stepAwait:
		callee := r.Eval(scope, e.X)
		if !callee.Known() || callee.Def.Has(flagAsync) != (e.Tag == stepAwait) {
			return resolve.Answer{}, true
		}
		return resolve.Answer{Value: r.Result(callee)}, true
	}
	return resolve.Answer{}, false
}

func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	if scope.Kind == code.Class && len(scope.Lookup(e.Name)) > 0 {
		return resolve.Answer{Verdict: resolve.Found}
	}
	root := scope.File.Root
	answer := r.Lexical(scope, e.Name, resolve.Any).
		Or(func() resolve.Answer { return r.starImported(root, e.Name) }).
		Or(func() resolve.Answer { return r.builtin(e.Name) })
	answer.Owner = ""
	if answer.Verdict != resolve.Missing {
		return answer
	}
	// Importing a package's module binds its name in the package.
	isChild := false
	if isPackage(root) {
		isChild, _ = r.entryFor(filepath.Dir(root.File.Path), e.Name)
	}
	isInOpenClass := scope.Kind == code.Class && !scope.Closed()
	if isChild || isDunder(e.Name) || isSuppliedByHost(e.Name) || isInOpenClass || r.isAddedToBuiltins(e.Name) {
		return resolve.Answer{}
	}
	path, _ := r.Rel(root.File.Path)
	answer.Uncertain = answer.Uncertain || isPython2Builtin(e.Name) || (scope == root && mayBeIncluded(path))
	return answer
}

func (r *rules) builtin(name string) resolve.Answer {
	// Built-ins rarely change, so the interpreter is run only if the table lacks the name.
	if answer := r.Own(r.library.embedded("builtins"), name, resolve.Any); answer.Verdict == resolve.Found {
		return answer
	}
	return r.Own(r.library.module("builtins"), name, resolve.Any)
}

func (r *rules) Member(scope *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	var answer resolve.Answer
	switch receiver.Def.Kind {
	case code.Namespace:
		return found(r.inNamespace(receiver.Def, e.Name))
	case code.Module:
		answer = r.moduleMember(receiver.Def, e)
	case code.Class:
		answer = r.classMember(receiver, e.Name)
		if answer.Verdict == resolve.Missing && !answer.Uncertain && e.X != nil && (e.X.Name == "self" || e.X.Name == "cls") {
			answer.Uncertain = r.mayBeMixin(receiver.Def)
		}
	}
	if e.Tag == tagStar {
		answer.Uncertain = answer.Uncertain || isStub(receiver.Def) || receiver.Def.File.Path == ""
		return answer
	}
	// Stubs use names that exist only for type checkers.
	if answer.Verdict == resolve.Missing && isStub(scope) {
		return resolve.Answer{}
	}
	return r.allowForUnseen(receiver.Def, e.Name, answer)
}

// allowForUnseen changes a "missing" answer to unknown or uncertain if the member could be defined outside its owner.
func (r *rules) allowForUnseen(owner *code.Def, name string, answer resolve.Answer) resolve.Answer {
	if answer.Verdict != resolve.Missing {
		return answer
	}
	isStandard := owner.File.Path == ""
	if isDunder(name) || isMockMember(name) || (isStandard && r.existsElsewhere(owner, name)) {
		return resolve.Answer{}
	}
	if slices.ContainsFunc(answer.Searched, isStandardBase) && r.Guess() {
		return answer // to be looked up again, with the interpreter
	}
	if r.isPatchedIn(name) || r.hasComputedMembers(answer.Owner) {
		return resolve.Answer{}
	}
	// A stub may omit members, especially private ones, and another version of the standard library may have more.
	stubbed := slices.ContainsFunc(answer.Searched, isStub)
	if stubbed && strings.HasPrefix(name, "_") {
		return resolve.Answer{}
	}
	answer.Uncertain = answer.Uncertain || stubbed ||
		((isStandard || slices.ContainsFunc(answer.Searched, isStandardBase)) && !r.library.fitsProject())
	return answer
}

func isStandardBase(def *code.Def) bool {
	return def.File.Path == "" && !isEmptyBase(def.Name)
}

// existsElsewhere reports whether a standard module has the name on another platform or in another mode.
func (r *rules) existsElsewhere(owner *code.Def, name string) bool {
	if owner.Kind != code.Module {
		return isPlatformMember(name)
	}
	embedded := r.library.embedded(owner.Name)
	return isPlatformMember(name) || strings.HasPrefix(name, "_") ||
		(embedded != nil && len(embedded.Lookup(name)) > 0 && variesByPlatform(owner.Name))
}

// isPatchedIn reports whether the project assigns that attribute to some object.
func (r *rules) isPatchedIn(name string) bool {
	return r.isExtended(topicPatched, name, func(extension *code.Def) bool { return len(extension.Lookup(name)) > 0 })
}

// hasComputedMembers reports whether the project adds members with computed names to an object of that name.
func (r *rules) hasComputedMembers(owner string) bool {
	return r.isExtended(topicOpened, owner, func(extension *code.Def) bool { return extension.Name == owner && extension.Has(code.Open) })
}

func (r *rules) isAddedToBuiltins(name string) bool {
	return r.hasComputedMembers("builtins") || r.isExtended(topicPatched, name, func(extension *code.Def) bool {
		return strings.Contains(extension.Name, "builtin") && len(extension.Lookup(name)) > 0
	})
}

func (r *rules) isExtended(topic, name string, matches func(extension *code.Def) bool) bool {
	for file := range r.Announced(topic, name) {
		if slices.ContainsFunc(file.Root.Members(), func(def *code.Def) bool { return def.Kind == code.Extension && matches(def) }) {
			return true
		}
	}
	return false
}

// starImported looks for a name in what a module imports with a star.
func (r *rules) starImported(module *code.Def, name string) resolve.Answer {
	return r.Wildcards(module, &code.Expr{Name: name, Tag: tagStar})
}

func isDunder(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}
