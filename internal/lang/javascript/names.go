package javascript

import (
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	if defs := r.lexical(scope, e); len(defs) > 0 {
		return r.bound(defs, e.Tag)
	}
	if defs := r.library.global(e.Name, e.Tag); len(defs) > 0 {
		return r.bound(defs, e.Tag)
	}
	// The global object inherits from Object.prototype like any other.
	if r.library.isEnvironmentName(e.Name) || r.isObjectMember(e.Name) {
		return resolve.Answer{Verdict: resolve.Found}
	}
	// Search the project only for names that could be reported as missing.
	if e.Tag != spaceValue || isBuiltin(scope) || r.isDependency(scope) {
		return resolve.Answer{}
	}
	return r.undeclared(scope, e.Name)
}

func (r *rules) isObjectMember(name string) bool {
	return len(r.library.typeNamed("Object").Lookup(name)) > 0
}

func (r *rules) lexical(scope *code.Def, e *code.Expr) []*code.Def {
	for ; scope != nil; scope = scope.Parent {
		// What is declared globally merges with the built-in of its name.
		if isGlobalScope(scope) && (isBuiltin(scope) || e.Tag != spaceValue) && len(r.library.global(e.Name, e.Tag)) > 0 {
			return nil
		}
		parts := []*code.Def{scope}
		if isNamespace(scope) || scope.Kind == code.Module {
			parts = r.parts(scope)
		}
		var defs []*code.Def
		for _, part := range parts {
			defs = append(defs, code.Filter(part.Lookup(e.Name), func(def *code.Def) bool {
				return isLexical(def) && inhabits(def, e.Tag) && (part == scope || isExported(def))
			})...)
		}
		if len(defs) > 0 {
			return defs
		}
	}
	return nil
}

// undeclared returns the answer for a name that is neither in scope nor built in.
func (r *rules) undeclared(scope *code.Def, name string) resolve.Answer {
	root := scope.File.Root
	if isBuildConstant(name) || r.compilerProvides(scope, name) || r.mayBeAutoImported(root, name) {
		return resolve.Answer{}
	}
	if slices.ContainsFunc(r.ambient(name), func(def *code.Def) bool { return isGlobalScope(def.Parent) || def.Has(flagGlobal) }) {
		return resolve.Answer{Verdict: resolve.Found}
	}
	if (isScript(root) && r.isPatched(name)) || r.isConfigured(root, name) || r.library.runtimeHas(globalObject, name) {
		return resolve.Answer{}
	}
	answer := resolve.Answer{Verdict: resolve.Missing}
	for ; scope != nil; scope = scope.Parent {
		if !scope.Kind.IsType() && !scope.Has(flagObject) {
			answer.Searched = append(answer.Searched, scope)
		}
	}
	answer.Uncertain = r.mayGainGlobals(root) || r.lacksTypesFor(root, name) || r.hasBrokenScriptWith(name)
	if isPlainJS(root) {
		pages := pagesOf(r.Project)
		if pages.mention(name) || (pages.loadOthers && isScript(root) && isCapitalised(name)) {
			return resolve.Answer{}
		}
		answer.Uncertain = answer.Uncertain || pages.loadOthers || r.hasHost(root)
	}
	return answer
}

// hasHost reports whether a script seems to run inside a program that supplies its names, such as a database's shell:
// it calls methods of an object that neither it nor the language declares.
func (r *rules) hasHost(root *code.Def) bool {
	return isScript(root) && slices.ContainsFunc(root.File.Refs, func(ref code.Ref) bool {
		if ref.Use != code.Mentioned || ref.Expr.Op != code.OpName {
			return false
		}
		isDeclared := func(def *code.Def) bool { return !def.Has(flagImplicit) }
		return !slices.ContainsFunc(r.lexical(ref.Scope, ref.Expr), isDeclared) && len(r.library.global(ref.Expr.Name, spaceValue)) == 0 &&
			!r.library.isEnvironmentName(ref.Expr.Name) && !slices.ContainsFunc(r.ambient(ref.Expr.Name), isDeclared)
	})
}

// isBuildConstant reports whether a name looks like one that bundlers and hosts replace or inject.
func isBuildConstant(name string) bool {
	return strings.HasPrefix(name, "__") || name == "_"
}

func (r *rules) hasBrokenScriptWith(name string) bool {
	return slices.ContainsFunc(r.BrokenFiles(name), func(path string) bool {
		if text, err := textfile.Read(path, maxSurveyBytes); err == nil && !strings.Contains(string(text), name) {
			return false
		}
		root := r.Outline(path).Root
		return isScript(root) || len(root.Lookup(globalBlock)) > 0
	})
}

// isScript reports whether a file shares its top-level names with all others.
func isScript(root *code.Def) bool {
	path := root.File.Path
	isModuleFile := strings.HasSuffix(path, ".mjs") || strings.HasSuffix(path, ".cjs")
	return !root.Has(flagESM|flagRequires|flagCommonJS) && !isModuleFile
}

func isGlobalScope(scope *code.Def) bool {
	return scope.Name == globalBlock || (scope.Parent == nil && (isBuiltin(scope) || isScript(scope)))
}

// isExported reports whether def is exported. In ambient declarations, "export" is usually implied.
func isExported(def *code.Def) bool {
	return def.Has(flagExported) || (def.Parent.Has(flagAmbient) && def.Kind != code.Import && def.Kind != code.Module)
}
