package javascript

import (
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/component"
	"chainguard/internal/project/languages"
)

// boundByMarkup hides the value of a component's variable, which a parent or the markup may replace.
func (x *extractor) boundByMarkup(keyword string) code.Flags {
	if keyword != "const" && x.Scope == x.File.Root && component.Is(x.File.Path) {
		return code.Opaque
	}
	return 0
}

// thisIsComponent reports whether "this" is what Vue builds from a component's options, mixins and plugins.
func (x *extractor) thisIsComponent() bool { return languages.Vue.Owns(x.File.Path) }

// compilerProvides reports whether the compiler of Vue or Svelte, or a plugin for it, may define a name.
// The macros and runes that are built in are among the names of environments.
func (r *rules) compilerProvides(scope *code.Def, name string) bool {
	store, isStore := strings.CutPrefix(name, "$")
	switch languages.For(scope.File.Path) {
	case &languages.Svelte:
		return isStore && (strings.HasPrefix(store, "$") || len(r.lexical(scope, code.Name(store))) > 0)
	case &languages.Vue:
		isImported := name == "defineComponent" || name == "defineAsyncComponent" || name == "defineStore"
		return isStore || (strings.HasPrefix(name, "define") && !isImported)
	}
	return false
}
