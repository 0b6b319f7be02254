package python

import (
	"slices"
	"strings"

	"chainguard/internal/code"
	"chainguard/internal/code/resolve"
)

type rules struct {
	*resolve.Resolver
	library *library
}

func newRules(r *resolve.Resolver) resolve.Rules { return &rules{r, libraryFor(r.Project)} }

func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	if scope.Kind == code.Class && len(scope.Lookup(e.Name)) > 0 {
		return resolve.Answer{Verdict: resolve.Found}
	}
	answer := r.Lexical(scope, e.Name, resolve.Any).
		Or(func() resolve.Answer { return r.Wildcards(scope.File.Root, e) }).
		Or(func() resolve.Answer { return r.builtin(e.Name) })
	// gettext installs "_" among the built-ins.
	if answer.Verdict == resolve.Missing && (isDunder(e.Name) || e.Name == "_") {
		return resolve.Answer{}
	}
	answer.Owner = ""
	return answer
}

func (r *rules) builtin(name string) resolve.Answer {
	// Built-ins rarely change, so asking the interpreter is only for a miss.
	if answer := r.Own(r.library.embedded("builtins"), name, resolve.Any); answer.Verdict == resolve.Found {
		return answer
	}
	return r.Own(r.library.module("builtins"), name, resolve.Any)
}

func (r *rules) Member(_ *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	var answer resolve.Answer
	switch receiver.Def.Kind {
	case code.Module:
		answer = r.moduleMember(receiver.Def, e)
	case code.Class:
		answer = r.classMember(receiver, e.Name)
	}
	if answer.Verdict != resolve.Missing {
		return answer
	}
	if isDunder(e.Name) || r.isPatchedIn(e.Name) {
		return resolve.Answer{}
	}
	if receiver.Def.File.Path == "" {
		answer.Uncertain = answer.Uncertain || !r.library.fitsProject()
	}
	return answer
}

func (r *rules) classMember(receiver resolve.Value, name string) resolve.Answer {
	answer := r.Inherited(receiver.Def, name, resolve.Any)
	if found := answer.Value; found.Known() && found.Def.Has(flagProperty) {
		answer.Value = resolve.Value{}
		if receiver.Instance {
			answer.Value = r.Result(found)
		}
	}
	maybeSubtype := receiver.Instance && !receiver.Exact
	// A class kept in an attribute is there for subclasses to replace.
	if found := answer.Value; maybeSubtype && found.Known() && found.Def.Kind == code.Class && !found.Instance {
		answer.Value = resolve.Value{}
	}
	if answer.Verdict != resolve.Missing {
		return answer
	}
	fromMetaclass := name == "mro" || name == "register" && !receiver.Instance
	isMangled := strings.HasPrefix(name, "_") && strings.Contains(name[1:], "__")
	if fromMetaclass || isMangled || maybeSubtype && r.HeirMayHave(receiver.Def, name) {
		return resolve.Answer{}
	}
	// Only the project's subclasses were searched, and a library has its own.
	answer.Uncertain = maybeSubtype && !r.isProjectFile(receiver.Def.File.Path)
	return answer
}

// isPatchedIn reports whether the project assigns that attribute to some object.
func (r *rules) isPatchedIn(name string) bool {
	return slices.ContainsFunc(r.Definitions(name), func(def *code.Def) bool {
		return def.Name == name && def.Parent.Kind == code.Extension
	})
}

func isDunder(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}
