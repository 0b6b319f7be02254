package rust

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// attributesOf lists the attributes before an item, and its doc comment.
func attributesOf(item tree.Node) (attributes []tree.Node, doc string) {
	for above := item.Previous(); ; above = above.Previous() {
		switch text := above.Text(); {
		case above.Kind() == "attribute_item":
			attributes = append(attributes, above.Child(0))
		case !strings.HasSuffix(above.Kind(), "comment"):
			return attributes, strings.TrimSpace(doc)
		case strings.HasPrefix(text, "///") || strings.HasPrefix(text, "/**"):
			doc = strings.TrimSpace(text) + "\n" + doc
		}
	}
}

func isConditional(item tree.Node) bool {
	attributes, _ := attributesOf(item)
	return slices.ContainsFunc(attributes, func(a tree.Node) bool { return a.Child(0).Text() == "cfg" })
}

func isNeverCompiled(item tree.Node) bool {
	attributes, _ := attributesOf(item)
	return slices.ContainsFunc(attributes, func(a tree.Node) bool { return listed(" cfg(any()) cfg(false) cfg(FALSE) ", a.Text()) })
}

// annotate applies an item's doc comment and attributes.
func (x extractor) annotate(def *code.Def, item tree.Node) {
	attributes, doc := attributesOf(item)
	def.Doc = doc
	if def.Kind == code.Field {
		return
	}
	for _, node := range attributes {
		for _, text := range unconditional(node.Text()) {
			if !x.apply(def, text) {
				x.attributeMacro(def, node)
			}
		}
	}
}

// unconditional unwraps cfg_attr, as if every condition held.
func unconditional(text string) (attributes []string) {
	name, arguments := splitAttribute(text)
	if name != "cfg_attr" {
		return []string{text}
	}
	for _, inner := range arguments[min(1, len(arguments)):] {
		if name, _ := splitAttribute(inner); name == "path" {
			inner = "path"
		}
		attributes = append(attributes, unconditional(inner)...)
	}
	return attributes
}

// splitAttribute reads name(a, b) and name = a.
func splitAttribute(text string) (name string, arguments []string) {
	at := strings.IndexAny(text, "(=")
	if at < 0 {
		return strings.TrimSpace(text), nil
	}
	depth, start, quoted := 0, at+1, false
	for i := start; i <= len(text) && depth >= 0; i++ {
		switch {
		case i == len(text) || (!quoted && depth == 0 && (text[i] == ',' || text[i] == ')')):
			if argument := strings.TrimSpace(text[start:i]); argument != "" {
				arguments = append(arguments, argument)
			}
			start = min(i+1, len(text))
		case text[i] == '"':
			quoted = !quoted
		case !quoted && text[i] == '(':
			depth++
		case !quoted && text[i] == ')':
			depth--
		}
	}
	return strings.TrimSpace(text[:at]), arguments
}

// apply applies an attribute to def, and reports whether its effect on names is fully known.
func (x extractor) apply(def *code.Def, text string) bool {
	name, arguments := splitAttribute(text)
	switch name {
	case "cfg":
		def.Flags |= conditional
		return true
	case "path":
		if len(arguments) == 1 {
			def.Value = code.Name(strings.Trim(arguments[0], `"`))
		} else {
			def.Flags |= code.Opaque
		}
		return true
	case "derive":
		known := true
		for _, derived := range arguments {
			def.Bases = append(def.Bases, typeName(lastSegment(derived)))
			known = known && listed(traitOnlyDerives, lastSegment(derived))
		}
		return known
	case "proc_macro_derive":
		for _, derive := range arguments[:min(1, len(arguments))] {
			x.Scope.Add(&code.Def{Kind: code.Function, Name: derive + macroMark, Flags: public, Line: def.Line, EndLine: def.Line})
		}
		return true
	case "serde":
		return !strings.Contains(text, "remote")
	}
	tool, _, _ := strings.Cut(name, "::")
	return listed(inertAttributes, lastSegment(name)) || listed(" rustfmt clippy diagnostic ", tool)
}

func (x extractor) attributeMacro(def *code.Def, node tree.Node) {
	if def.Kind.IsContainer() {
		def.Flags |= code.Open
	} else {
		def.Flags |= code.Opaque
	}
	use := x.Define(code.Block, macroMark, node)
	use.Flags = attribute
	use.Value = tokens("", node)
	use.Type = code.Name(def.Name)
}

func listed(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// standardDerives implement a trait whose members are known.
const standardDerives = " Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd Serialize Deserialize "

// traitOnlyDerives are the derives that implement a trait and add nothing else.
const traitOnlyDerives = standardDerives + "Error Parser Args Subcommand ValueEnum JsonSchema" +
	" Display From Into AsRef AsMut FromStr EnumString AsRefStr IntoStaticStr EnumIter Arbitrary Pod Zeroable FromRow FromRef ToSchema "

// inertAttributes are the attributes that do not change an item's name, type or members.
const inertAttributes = " allow warn deny forbid expect doc inline cold must_use deprecated repr non_exhaustive" +
	" test bench ignore should_panic macro_use macro_export no_mangle export_name link link_name link_section used" +
	" track_caller target_feature unsafe global_allocator panic_handler automatically_derived proc_macro" +
	" proc_macro_attribute coverage no_implicit_prelude main async_trait instrument error command clap group schemars" +
	" project project_ref project_replace "
