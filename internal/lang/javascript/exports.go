package javascript

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/manifest"
)

type exportKey struct {
	module      *code.Def
	name, space string
}

// unwrapModule replaces a module with the value that it assigns to module.exports, if it assigns one.
func (r *rules) unwrapModule(value resolve.Value, space string) resolve.Value {
	for range 8 {
		if !value.Known() || value.Def.Kind != code.Module {
			return value
		}
		uncertain := value.Uncertain
		value = r.bound(r.exportsOf(value.Def, wholeExport, space), space).Value
		value.Uncertain = value.Uncertain || uncertain
	}
	return resolve.Value{}
}

// exportsOf returns a module's exports of a name. Explicit exports take precedence over mere declarations.
func (r *rules) exportsOf(module *code.Def, name, space string) []*code.Def {
	var defs []*code.Def
	for _, part := range r.parts(module) {
		defs = append(defs, code.Filter(part.Lookup(name), func(def *code.Def) bool { return isExported(def) && inhabits(def, space) })...)
	}
	if aliases := code.Filter(defs, func(def *code.Def) bool { return def.Has(flagMember) }); len(aliases) > 0 {
		return aliases
	}
	return defs
}

func (r *rules) moduleMember(scope, module *code.Def, e *code.Expr) resolve.Answer {
	if e.Name == "default" {
		if answer, ok := r.impliedDefault(module); ok {
			return answer
		}
	}
	answer := r.exported(scope, module, e)
	if isPlainJS(scope) && patches(scope.File, e.Name) {
		answer.Value = resolve.Value{} // this file replaces the member, for example with a stub
	}
	if answer.Verdict != resolve.Missing || !r.isReportable(scope, e) {
		return answer
	}
	if r.moduleMayGain(scope, module, e) {
		return resolve.Answer{}
	}
	answer.Owner = cmp.Or(module.Name, filepath.Base(module.File.Path))
	if e.X != nil && e.X.Name != "" && !strings.HasSuffix(e.X.Name, ".") {
		answer.Owner = e.X.Name
	}
	if isBuiltin(module) {
		// The project's own version of @types/node may declare other types.
		answer.Uncertain = r.library.runtime() == nil || (!isPlainJS(scope) && isCapitalised(e.Name))
	} else if (isPlainJS(scope) && isDeclared(module)) || (r.isDependency(module) && isPlainJS(module)) ||
		isGenerated(module.File.Path, r.Workspace.Root) {
		answer.Uncertain = true
	}
	return answer
}

// impliedDefault resolves the default import of a module that is not an ES module, which is the module itself.
func (r *rules) impliedDefault(module *code.Def) (resolve.Answer, bool) {
	hasDefault := len(r.exportsOf(module, "default", spaceAny)) > 0
	switch {
	case hasDefault && module.Has(flagCommonJS):
		// Node and the bundlers disagree on which is meant.
		return resolve.Answer{Verdict: resolve.Found}, true
	case hasDefault:
		return resolve.Answer{}, false
	case module.Has(flagESM) && !isDeclared(module) && !module.Has(flagCommonJS) && len(module.Lookup(wholeExport)) == 0:
		return resolve.Answer{}, false
	}
	return resolve.Is(module), true
}

// exported searches a module's own exports, its re-exports, and the value of module.exports.
func (r *rules) exported(scope, module *code.Def, e *code.Expr) resolve.Answer {
	if defs := r.exportsOf(module, e.Name, e.Tag); len(defs) > 0 {
		return r.bound(defs, e.Tag)
	}
	key := exportKey{module, e.Name, e.Tag}
	if r.visiting[key] {
		return resolve.Answer{Verdict: resolve.Missing}
	}
	r.visiting[key] = true
	defer delete(r.visiting, key)

	answer := resolve.Answer{Verdict: resolve.Missing, Searched: []*code.Def{module}}
	if !module.Closed() || (module.Parent == nil && !module.Has(flagESM|flagCommonJS)) {
		answer = resolve.Answer{}
	}
	for _, wildcard := range r.exportsOf(module, code.Wildcard, spaceAny) {
		if e.Name != "default" {
			answer = answer.Or(func() resolve.Answer { return r.passedOn(scope, r.Eval(wildcard.Parent, wildcard.Value), e) })
		}
	}
	wholes := r.exportsOf(module, wholeExport, spaceAny)
	if len(wholes) == 0 {
		return answer
	}
	if isPlainJS(module) && patches(module.File, wholes[0].Value.LastName()+anyMember) {
		answer = resolve.Answer{}
	}
	return answer.Or(func() resolve.Answer { return r.inAssignedExport(scope, wholes, e) })
}

func (r *rules) passedOn(scope *code.Def, source resolve.Value, e *code.Expr) resolve.Answer {
	if !source.Known() {
		return resolve.Answer{}
	}
	var answer resolve.Answer
	if source.Def.Kind != code.Module {
		answer = r.Member(scope, source, e)
	} else if answer = r.exported(scope, source.Def, e); isPlainJS(source.Def) && !source.Def.Has(flagESM) {
		if answer.Verdict == resolve.Missing && patches(source.Def.File, e.Name) {
			return resolve.Answer{}
		}
	}
	answer.Uncertain = answer.Uncertain || source.Uncertain
	return answer
}

// inAssignedExport searches the value of "export =" or module.exports, and the namespace of the same name.
func (r *rules) inAssignedExport(scope *code.Def, wholes []*code.Def, e *code.Expr) resolve.Answer {
	namespace := r.bound(wholes, spaceNamespace).Value
	inNamespace := func() resolve.Answer { return r.passedOn(scope, namespace, e) }
	if e.Tag == spaceType || e.Tag == spaceNamespace {
		return inNamespace()
	}
	answer := r.passedOn(scope, r.bound(wholes, spaceValue).Value, e)
	if namespace.Known() {
		return answer.Or(inNamespace)
	}
	return answer
}

// isInOtherBuild reports whether the name is exported by an entry point that other settings would select. For
// JavaScript it also tries the package's code, since its declarations may describe only part of it.
func (r *rules) isInOtherBuild(scope, module *code.Def, e *code.Expr) bool {
	q, isPackage := r.requests[module]
	if !isPackage {
		return false
	}
	name, subpath := manifest.SplitSpecifier(q.specifier)
	folder := r.packageFolder(q.folder, name)
	for _, q.required = range []bool{true, false} {
		for _, q.typed = range []bool{true, !isPlainJS(scope)} {
			other := r.inPackage(q, folder, subpath)
			if other != nil && other != module && r.exported(scope, other, e).Verdict == resolve.Found {
				return true
			}
		}
	}
	return false
}

func (r *rules) moduleMayGain(scope, module *code.Def, e *code.Expr) bool {
	isSealed := module.Has(flagESM) && !module.Has(flagCommonJS) && !isDeclared(module)
	if isBuiltin(module) && r.library.runtimeHasOn(side{def: module}, e.Name) {
		return true
	}
	if !isPlainJS(scope) && isPlainJS(module) && r.isDependency(module) && isCapitalised(e.Name) {
		return true // perhaps a type, whose declarations are not installed
	}
	if r.isInOtherBuild(scope, module, e) {
		return true
	}
	if !isSealed && (isPlainJS(scope) || isPlainJS(module)) {
		if patches(module.File, e.Name) || r.isPatched(e.Name) || patches(scope.File, e.X.LastName()+anyMember) {
			return true
		}
		if r.isObjectMember(e.Name) {
			return true
		}
	}
	// Declarations often write "export default" for module.exports, and omit private members.
	if defaults := r.exportsOf(module, "default", spaceValue); isPlainJS(scope) && isDeclared(module) {
		inDefault := func() bool {
			return len(defaults) > 0 && r.passedOn(scope, r.bound(defaults, spaceValue).Value, e).Verdict != resolve.Missing
		}
		if strings.HasPrefix(e.Name, "_") || inDefault() {
			return true
		}
	}
	return slices.ContainsFunc(r.ambient(e.Name), func(def *code.Def) bool {
		inDeclareModule := def.Parent.Kind == code.Module && def.Parent.Parent != nil && !isBuiltin(module)
		return inDeclareModule || (def.Parent.Name == module.Name && module.Name != "")
	})
}
