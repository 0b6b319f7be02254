package rust

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// An expansion describes which names a macro call can define. A macro_rules macro cannot create new
// identifiers, so each name is a word from its arguments or its definition.
type expansion struct {
	words   string // comma-separated
	foreign bool   // it uses a macro whose definition was not read, which may add members to the types that it names
	opaque  bool   // that macro may also create new identifiers
}

func (e expansion) has(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(e.words, ","+word+",") })
}

const (
	// valueMacros define nothing.
	valueMacros = expressionMacros + "cfg column compile_error concat env file include_bytes include_str line matches" +
		" module_path option_env stringify vec macro_rules const_assert "
	// plainMacros define only names that appear in their arguments.
	plainMacros = " thread_local cfg_select cfg_if lazy_static bitflags pin_project task_local "
)

// expand reads the definitions of the macro and of those that it uses in turn.
func (r *rules) expand(use *code.Def) expansion {
	result, done := r.expansions[use]
	if done {
		return result
	}
	result.words = use.Value.Tag
	add := func(queue []string, words string) []string {
		for word := range strings.SplitSeq(words, ",") {
			if name, isMacro := strings.CutSuffix(word, macroMark); isMacro && !slices.Contains(queue, name) {
				queue = append(queue, name)
			}
		}
		return queue
	}
	for queue, i := add([]string{use.Value.Name}, result.words), 0; i < len(queue); i++ {
		if listed(valueMacros, queue[i]) {
			continue
		}
		var definitions []*code.Def
		if !listed(plainMacros, queue[i]) {
			definitions = r.macroDefinitions(use.Parent, queue[i])
		}
		for _, definition := range definitions {
			result.words += definition.Value.Tag
			queue = add(queue, definition.Value.Tag)
		}
		if len(definitions) == 0 {
			result.words += "," + queue[i] + macroMark + ","
			result.foreign = true
			result.opaque = result.opaque || !listed(plainMacros, queue[i])
		}
	}
	r.expansions[use] = result
	return result
}

func (r *rules) macroDefinitions(scope *code.Def, name string) (found []*code.Def) {
	for outer := scope; outer != nil; outer = outer.Parent {
		found = append(found, outer.Lookup(name+macroMark)...)
	}
	if len(found) == 0 {
		for _, module := range r.crateAround(scope).modules {
			found = append(found, module.Lookup(name+macroMark)...)
		}
	}
	return code.Filter(found, func(def *code.Def) bool { return def.Value != nil })
}

// unlessRewritten runs a lookup, unless scope is in the arguments of a macro that may reinterpret them. Even a macro
// that takes expressions may discard them, so every result in macro arguments is uncertain.
func (r *rules) unlessRewritten(scope *code.Def, lookup func() resolve.Answer) resolve.Answer {
	inArguments := false
	for ; scope != nil; scope = scope.Parent {
		if scope.Has(inMacro) {
			use := scope.Lookup(macroMark)[0]
			if expanded := r.expand(use); expanded.foreign || expanded.has(tokensWord) || listed(valueMacros, use.Value.Name) {
				return cannotTell()
			}
			inArguments = true
		}
	}
	answer := lookup()
	answer.Uncertain = answer.Uncertain || inArguments
	answer.Value.Uncertain = answer.Value.Uncertain || inArguments
	return answer
}

// macroInCrate resolves the import of a macro from a module that does not define it.
func (r *rules) macroInCrate(module *code.Def, name string) resolve.Answer {
	if len(r.macroDefinitions(module, name)) > 0 {
		return exists()
	}
	// An exported macro appears at the crate's root whichever module defines it, even one that was not read.
	contents := r.crateAround(module)
	isRoot := module == r.crateRoot(module)
	if isRoot && !contents.complete {
		return cannotTell()
	}
	for _, other := range contents.modules {
		for _, use := range other.Lookup(macroMark) {
			if use.Has(attribute) {
				continue
			}
			if expanded := r.expand(use); (expanded.has("macro_rules") && expanded.has(name)) || (isRoot && expanded.has(moduleWord)) {
				return cannotTell()
			}
		}
	}
	return missing()
}

// fromMacros is Missing unless a macro used in scope may define the name.
func (r *rules) fromMacros(scope *code.Def, q query) resolve.Answer {
	answer := missing()
	for _, use := range scope.Lookup(macroMark) {
		expanded := expansion{words: use.Value.Tag}
		switch {
		case use.Has(attribute):
			// Attribute macros name what they add after the item, as in FooBuilder, or after their arguments.
			if item := squashed(use.Type.Name); item != "" && strings.Contains(squashed(q.name), item) {
				return cannotTell()
			}
			answer.Uncertain = true
		case q.thorough:
			expanded = r.expand(use)
		}
		if expanded.has(q.name, globWord, "include"+macroMark) || (expanded.opaque && !use.Has(statement)) {
			return cannotTell()
		}
	}
	return answer
}

func squashed(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// macroMayAdd reports whether a macro used in a module may give a type a member.
func (r *rules) macroMayAdd(use, def *code.Def, member string) bool {
	if use.Has(attribute) {
		return false
	}
	expanded := r.expand(use)
	return expanded.has(moduleWord, "include"+macroMark) || (expanded.has("impl") && expanded.has(member)) ||
		(expanded.has(def.Name) && (expanded.foreign || expanded.has("deref")))
}
