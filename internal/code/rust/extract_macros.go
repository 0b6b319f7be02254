package rust

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"chainguard/internal/code"
	"chainguard/internal/code/tree"
)

// A macro is defined under its name and macroMark. A use of one that may define
// something is a member named macroMark alone. The Value of both has the macro's
// Name, and as its Tag the words of its tokens between commas.
const macroMark = "!"

// Words that stand for tokens which reach beyond the macro's own text.
const (
	globWord   = "::*"
	moduleWord = "mod;"
	tokensWord = ":tt"
)

// maxArgumentsTime bounds the second parse of one macro's arguments.
const maxArgumentsTime = 200 * time.Millisecond

func (x extractor) macroDefinition(node tree.Node) {
	def := x.declare(code.Function, node)
	def.Value = tokens(def.Name, node)
	def.Signature, def.Name, def.Flags = "macro_rules! "+def.Name, def.Name+macroMark, public
}

func (x extractor) macroCall(node tree.Node) {
	name := lastSegment(node.Field("macro").Text())
	def := x.Define(code.Block, macroMark, node)
	def.Value = tokens(name, node.Find("token_tree"))
	if !x.Scope.Kind.IsContainer() {
		def.Flags = statement
	}
	x.macroArguments(def, node.Find("token_tree"))
}

// macroArguments walks arguments that hold a block, if they read as expressions.
// The rules judge them only where the macro is known to take them as such.
func (x extractor) macroArguments(use *code.Def, arguments tree.Node) {
	if !strings.HasPrefix(arguments.Text(), "(") || !holdsBlock(arguments) {
		return
	}
	inPlace := strings.Repeat("\n", arguments.Line()-1) + strings.Repeat(" ", arguments.Column()-1) + arguments.Text() + ";"
	ctx, cancel := context.WithTimeout(context.Background(), maxArgumentsTime)
	defer cancel()
	root, err := tree.Parse(ctx, x.File.Path, inPlace)
	if err != nil || root.HasError() {
		return
	}
	scope := x.Define(code.Block, "", arguments)
	scope.Flags = inMacro
	scope.Add(&code.Def{Kind: code.Block, Name: macroMark, Flags: statement, Value: &code.Expr{Op: code.OpOwn, Name: use.Value.Name}})
	x.In(scope, func() {
		x.bind(arguments, identifiersIn(arguments)...)
		x.children(root)
	})
}

func holdsBlock(arguments tree.Node) bool {
	for token := range arguments.Children() {
		if token.Kind() == "token_tree" && token.Text()[0] == '{' {
			return true
		}
	}
	return false
}

func lastSegment(path string) string {
	return strings.TrimSpace(path[strings.LastIndexByte(path, ':')+1:])
}

func tokens(macro string, node tree.Node) *code.Expr {
	words := map[string]bool{}
	collectWords(node, words)
	return &code.Expr{Op: code.OpOwn, Name: macro, Tag: "," + strings.Join(slices.Sorted(maps.Keys(words)), ",") + ","}
}

// collectWords passes over the bodies of functions and closures, which define nothing for others.
func collectWords(node tree.Node, words map[string]bool) {
	inFunction := false
	for child := range node.All() {
		text := child.Text()
		switch kind := child.Kind(); {
		case kind == "token_tree" && text[0] == '{' && (inFunction || strings.HasSuffix(child.Previous().Text(), "|")):
			inFunction = false
			// Its items are in scope for the code that is passed in.
			if child.Find("use").Exists() || child.Find("fn").Exists() || child.Find("struct").Exists() {
				collectWords(child, words)
			}
		case kind == "fragment_specifier" && text == "tt":
			words[tokensWord] = true
		case strings.HasPrefix(kind, "token_") || kind == "macro_rule" || kind == "attribute":
			collectWords(child, words)
		case text == ";":
			inFunction = false
			if child.Previous().Previous().Text() == "mod" {
				words[moduleWord] = true
			}
		case strings.HasSuffix(text, globWord) || text == "*" && child.Previous().Text() == "::":
			words[globWord] = true
		case (kind == "identifier" || kind == "metavariable") && child.Next().Text() == "!" && child.Next().Next().Kind() == "token_tree":
			words[text+macroMark] = true
		case kind == "identifier" || kind == "primitive_type" || kind == text && isWordByte(text[0]):
			words[nameOf(child)] = true
			inFunction = inFunction || text == "fn"
		}
	}
}

// reboundBy lists the variables that a statement such as pin!(x) may declare anew.
func reboundBy(call tree.Node) []*code.Def {
	arguments := call.Find("token_tree")
	if arguments.Find("string_literal").Exists() && !arguments.Find("let").Exists() {
		return nil
	}
	return identifiersIn(arguments)
}

func identifiersIn(arguments tree.Node) (locals []*code.Def) {
	for token := range arguments.Children() {
		if token.Kind() == "identifier" && token.Next().Text() != "." {
			locals = append(locals, &code.Def{Name: nameOf(token)})
		}
	}
	return locals
}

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
		case i == len(text) || !quoted && depth == 0 && (text[i] == ',' || text[i] == ')'):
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

// apply reports whether the attribute's whole effect on names is known.
func (x extractor) apply(def *code.Def, text string) bool {
	name, arguments := splitAttribute(text)
	switch name {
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
	use.Flags, use.Value, use.Type = attribute, tokens("", node), code.Name(def.Name)
}

func listed(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// Derives that implement a trait and add nothing else.
const traitOnlyDerives = " Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd" +
	" Serialize Deserialize Error Parser Args Subcommand ValueEnum JsonSchema "

// Attributes that leave an item's name, type and members as written.
const inertAttributes = " allow warn deny forbid expect cfg doc inline cold must_use deprecated repr non_exhaustive" +
	" test bench ignore should_panic macro_use macro_export no_mangle export_name link link_name link_section used" +
	" track_caller target_feature unsafe global_allocator panic_handler automatically_derived proc_macro" +
	" proc_macro_attribute coverage no_implicit_prelude main async_trait instrument error command clap group schemars "
