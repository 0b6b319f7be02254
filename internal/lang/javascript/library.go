package javascript

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/toolchain"
	"chainguard/internal/project/workspace"
)

//go:generate go run ./genbuiltins builtins

var (
	//go:embed builtins/language.table
	languageTable string
	//go:embed builtins/web.table
	webTable string
	//go:embed builtins/node.table
	nodeTable string
	//go:embed builtins/environments.table
	environmentsTable string
	//go:embed describe.js
	describeScript string
)

// A library holds the built-in definitions. Types come from the embedded tables. For a
// name that they lack, the user's Node is asked.
type library struct {
	language, web, node *code.Def
	environments        *code.Def // the bare names of test runners, workers and other hosts

	scopes  func() []*code.Def // those that hold globals
	runtime func() *code.Def   // nil without Node
	globals map[string][]*code.Def
}

type libraryKey struct{}

func libraryFor(project *index.Project) *library {
	return workspace.Shared(project.Workspace, libraryKey{}, func() *library {
		open := func(table string) *code.Def { return code.FromTable("", table, false).Root }
		l := &library{
			language: open(languageTable), web: open(webTable), node: open(nodeTable),
			environments: open(environmentsTable), globals: map[string][]*code.Def{},
		}
		l.scopes = sync.OnceValue(l.globalScopes)
		l.runtime = sync.OnceValue(func() *code.Def {
			return toolchain.Find(project, "node", "--version").Table(true, "--no-warnings", "-e", describeScript)
		})
		return l
	})
}

func (l *library) globalScopes() []*code.Def {
	scopes := []*code.Def{l.language, l.web, l.node}
	for _, module := range l.node.Members() {
		if module.Kind == code.Module {
			scopes = append(scopes, module.Lookup(globalBlock)...)
		}
	}
	return scopes
}

func isBuiltin(def *code.Def) bool { return def.File.Path == "" }

func isBuiltinScope(scope *code.Def) bool { return isBuiltin(scope) && isGlobalScope(scope) }

func (l *library) global(name, space string) []*code.Def {
	defs, ok := l.globals[name]
	if !ok {
		for _, scope := range l.scopes() {
			defs = append(defs, code.Filter(scope.Lookup(name), isLexical)...)
		}
		l.globals[name] = defs
	}
	defs = code.Filter(defs, func(def *code.Def) bool { return inhabits(def, space) })
	// Node declares some of the web's variables again, as aliases of the web's declarations.
	if len(defs) > 1 && defs[0].Kind == code.Variable {
		return defs[:1]
	}
	return defs
}

func (l *library) typeNamed(name string) *code.Def { return cmp.Or(l.global(name, spaceType)...) }

func (l *library) isEnvironmentName(name string) bool { return len(l.environments.Lookup(name)) > 0 }

func (l *library) module(specifier string) *code.Def {
	return cmp.Or(code.Filter(l.node.Lookup(specifier), func(def *code.Def) bool { return def.Kind == code.Module })...)
}

// runtimeHas reports whether a global, module or class has the member in the user's Node.
func (l *library) runtimeHas(owner, name string) bool {
	root := l.runtime()
	return root != nil && slices.ContainsFunc(root.Lookup(owner), func(def *code.Def) bool {
		return slices.ContainsFunc(def.Lookup(name), func(member *code.Def) bool { return member.Name == name })
	})
}

// runtimeHasOn calls runtimeHas with each name that a declared owner may have at run time.
func (l *library) runtimeHasOn(owner side, name string) bool {
	module := owner.def.Enclosing(func(kind code.Kind) bool { return kind == code.Module })
	return l.runtimeHas(owner.def.Name, name) || (!owner.instance && l.runtimeHas(owner.def.Name+"Constructor", name)) ||
		(module != nil && l.runtimeHas(strings.TrimPrefix(module.Name, "node:"), name))
}
