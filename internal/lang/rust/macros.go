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
	words      string // comma-separated
	foreign    bool   // it uses a macro whose definition was not read
	opaque     bool   // that macro may create new identifiers, and add members to the types that it names
	keepsItems bool   // the items in its arguments are compiled as they are written
}

func (e expansion) has(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(e.words, ","+word+",") })
}

const (
	// valueMacros define nothing.
	valueMacros = expressionMacros + "cfg column compile_error concat env file include_bytes include_str line matches" +
		" module_path option_env stringify vec macro_rules const_assert "
	// plainMacros define only names that appear in their arguments.
	plainMacros = " thread_local lazy_static bitflags pin_project task_local" + branchMacros
)

// expand reads the definitions of the macro and of those that it uses in turn.
func (r *rules) expand(use *code.Def) expansion {
	result, done := r.expansions[use]
	if done {
		return result
	}
	r.expansions[use] = expansion{words: use.Value.Tag, foreign: true, opaque: true} // what a circular lookup will find
	reader := macroReader{rules: r, use: use, seen: map[string]bool{}}
	reader.read(use.Parent, use.Value.Name, use.Type.LastName())
	switch name := use.Value.Name; {
	case use.Has(holdsItems) && (listed(branchMacros, name) || reader.addsNothing()):
		result = expansion{keepsItems: true}
	case use.Has(holdsItems) && name == "pin_project":
		result = expansion{keepsItems: true, words: use.Value.Tag + "impl,project,project_ref,project_replace,"}
	default:
		reader.readCalls(use.Parent, use.Value.Tag)
		result = reader.expansion
	}
	r.expansions[use] = result
	return result
}

// A macroReader gathers the expansion of one call.
type macroReader struct {
	*rules
	expansion
	use  *code.Def
	seen map[string]bool
}

// read adds a macro that is called in scope, among the given words.
func (m *macroReader) read(scope *code.Def, name, among string) {
	if m.seen[name] || listed(valueMacros, name) {
		return
	}
	m.seen[name] = true
	var definitions []*code.Def
	if !listed(plainMacros, name) {
		definitions = m.macroDefinitions(m.use.Parent, name)
		// A statement's macro is not worth reading another crate for.
		if len(definitions) == 0 && !m.use.Has(statement) {
			definitions = m.macroFromElsewhere(scope, name, among)
		}
	}
	for _, definition := range definitions {
		m.readCalls(definition.Parent, definition.Value.Tag)
	}
	if len(definitions) == 0 {
		m.words += "," + name + macroMark + ","
		m.foreign = true
		m.opaque = m.opaque || !listed(plainMacros, name)
	}
}

// readCalls adds the words, and the macros that they call.
func (m *macroReader) readCalls(scope *code.Def, words string) {
	m.words += words
	for word := range strings.SplitSeq(words, ",") {
		if name, isMacro := strings.CutSuffix(word, macroMark); isMacro {
			m.read(scope, name, words)
		}
	}
}

// addsNothing reports whether the definitions have no item of their own, so that they can only pass on what they are given.
func (m *macroReader) addsNothing() bool {
	return !m.foreign && m.words != "" &&
		!m.has("fn", "struct", "enum", "union", "impl", "trait", "mod", "use", "const", "static", "type", "extern", customWord)
}

// macroFromElsewhere looks for a macro in the crate around scope, then in the crate that a path or an import names.
func (r *rules) macroFromElsewhere(scope *code.Def, name, words string) []*code.Def {
	if found := r.macroDefinitions(scope, name); len(found) > 0 {
		return found
	}
	crates := strings.Split(words, ",")
	for _, imported := range code.Filter(moduleOf(scope).Lookup(name), code.IsImport) {
		for step := imported.Value; step != nil; step = step.X {
			name, crates = imported.Value.Name, []string{step.Name}
		}
	}
	for _, crate := range crates {
		if root := r.dependency(scope, crate).Value.Def; root != nil && !isStandard(root) {
			if found := r.macroDefinitions(root, name); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// isRewritten reports whether def is an item in the arguments of a macro that may change or drop it.
func (r *rules) isRewritten(def *code.Def) bool {
	return def.Has(hoisted) && slices.ContainsFunc(def.Parent.Lookup(macroMark), func(use *code.Def) bool {
		return use.Has(holdsItems) && use.Line <= def.Line && def.EndLine <= use.EndLine && !r.expand(use).keepsItems
	})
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
		if r.isRewritten(scope) {
			return cannotTell()
		}
		if scope.Has(inMacro) {
			use := scope.Lookup(macroMark)[0]
			if !listed(wrapperMacros, use.Value.Name) && r.mayReinterpret(use) {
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

func (r *rules) mayReinterpret(use *code.Def) bool {
	expanded := r.expand(use)
	return expanded.foreign || expanded.has(tokensWord) || listed(valueMacros, use.Value.Name)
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
		case q.thorough || (use.Has(holdsItems) && expanded.has(q.name, globWord)):
			expanded = r.expand(use)
		}
		invents := expanded.opaque && !use.Has(statement)
		if expanded.has(q.name, globWord, "include"+macroMark) || (invents && mayInvent(use, q.name)) {
			return cannotTell()
		}
		answer.Uncertain = answer.Uncertain || invents
	}
	return answer
}

// mayInvent reports whether a macro that was not read is likely to make up a name. It builds names from the words
// that it is given, unless it is given none, or a string that leads to other input.
func mayInvent(use *code.Def, name string) bool {
	words := strings.FieldsFunc(use.Value.Tag, func(r rune) bool { return r == ',' })
	parts := strings.Split(strings.ToLower(name), "_")
	return len(words) == 0 || slices.ContainsFunc(words, func(word string) bool {
		return word == textWord || slices.Contains(parts, squashed(word)) ||
			(len(squashed(word)) > 2 && strings.Contains(squashed(name), squashed(word)))
	})
}

func squashed(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// macroMayAdd reports whether a macro used in a module may give a type a member.
func (r *rules) macroMayAdd(use, def *code.Def, q query) bool {
	expanded := r.expand(use)
	return (expanded.has("impl") && expanded.has(q.name)) ||
		(expanded.has(def.Name) && (expanded.opaque || (q.space == methodSpace && expanded.has("deref"))))
}
