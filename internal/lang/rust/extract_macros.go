package rust

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// macroMark is appended to a macro's name in its definition. A macro call that may define names
// is recorded as a member named just macroMark. In both, Value.Name is the macro's name, and
// Value.Tag is the comma-separated set of words in its tokens. A call's Type is the start of the macro's path.
const macroMark = "!"

// Pseudo-words for tokens through which a macro can define names that are not in its own text.
const (
	globWord   = "::*"
	moduleWord = "mod;"
	tokensWord = ":tt"
	textWord   = `""` // a string among the arguments, which may name a file to generate code from
	customWord = "#[" // an attribute that may be a macro
)

// branchMacros keep one of the blocks in their arguments, by the build's settings.
const branchMacros = " cfg_if cfg_select "

// maxArgumentsTime bounds the second parse of one macro's arguments.
const maxArgumentsTime = 200 * time.Millisecond

func (x extractor) macroDefinition(node tree.Node) {
	def := x.declare(code.Function, node)
	def.Value = tokens(def.Name, node)
	def.Signature = "macro_rules! " + def.Name
	def.Name += macroMark
	def.Flags = public
}

func (x extractor) macroCall(node tree.Node) {
	name := lastSegment(node.Field("macro").Text())
	def := x.Define(code.Block, macroMark, node)
	arguments := node.Find("token_tree")
	def.Value = tokens(name, arguments)
	if crate, _, qualified := strings.Cut(node.Field("macro").Text(), "::"); qualified {
		def.Type = code.Name(crate)
	}
	if arguments.Find("string_literal").Exists() || arguments.Find("raw_string_literal").Exists() {
		def.Value.Tag += textWord + ","
	}
	if !x.Scope.Kind.IsContainer() {
		def.Flags = statement
	} else if x.macroItems(def, arguments) {
		return
	}
	x.macroArguments(name, arguments)
}

// itemStarts are the tokens that an item can begin with, other than a macro's name.
const itemStarts = " # pub mod use fn impl struct enum trait const static type unsafe async extern macro_rules "

// macroItems defines the items in a macro's arguments as if they stood in its place, and reports whether there
// were only items. The resolver relies on them only if it finds that the macro passes them on as they are.
func (x extractor) macroItems(use *code.Def, arguments tree.Node) bool {
	groups := []tree.Node{arguments}
	if listed(branchMacros, use.Value.Name) {
		groups = slices.DeleteFunc(slices.Collect(arguments.Children()), func(group tree.Node) bool { return group.Text()[0] != '{' })
	}
	var parts []tree.Node
	for _, group := range groups {
		first := group.Find(group.Text()[:min(1, len(group.Text()))]).Next()
		for strings.HasSuffix(first.Kind(), "comment") {
			first = first.Next()
		}
		if !listed(itemStarts, first.Text()) && first.Next().Text() != "!" {
			return false
		}
		part := x.parseInPlace(group, " "+group.Text()[1:len(group.Text())-1])
		if !part.Exists() {
			return false
		}
		parts = append(parts, part)
	}
	firstDef, firstRef := len(x.Scope.Members()), len(x.File.Refs)
	for _, part := range parts {
		x.items(part)
	}
	x.imports.parts = append(x.imports.parts, parts...)
	for _, def := range x.Scope.Members()[firstDef:] {
		def.Flags |= hoisted | conditional
	}
	// These are in no item's scope, so the resolver cannot tell that they are in a macro.
	for i := firstRef; i < len(x.File.Refs); i++ {
		x.File.Refs[i].Guarded = x.File.Refs[i].Guarded || x.File.Refs[i].Scope == x.Scope
	}
	use.Flags |= holdsItems
	return true
}

// parseInPlace parses text at the line and column of a node. It returns no node if there is an error.
func (x extractor) parseInPlace(at tree.Node, text string) tree.Node {
	ctx, cancel := context.WithTimeout(context.Background(), maxArgumentsTime)
	defer cancel()
	inPlace := strings.Repeat("\n", at.Line()-1) + strings.Repeat(" ", at.Column()-1) + text
	root, err := tree.ParsePart(ctx, grammar(x.File.Path), x.File.Path, inPlace)
	if err != nil || root.HasError() {
		return tree.Node{}
	}
	return root
}

// wrapperMacros are well-known macros that evaluate the expressions that they are given.
const wrapperMacros = " ready join try_join bail ensure anyhow eyre trace debug info warn error assert_ok assert_err "

// macroArguments walks the arguments of a wrapper, and those that contain a block, if they parse as expressions.
// Names in them are checked only if the macro is known to treat them as expressions.
func (x extractor) macroArguments(name string, arguments tree.Node) {
	isWrapper := listed(wrapperMacros, name) && arguments.Find("token_tree").Exists()
	if !strings.HasPrefix(arguments.Text(), "(") || (!isWrapper && !holdsBlock(arguments)) {
		return
	}
	root := x.parseInPlace(arguments, arguments.Text()+";")
	if !root.Exists() {
		return
	}
	scope := x.Define(code.Block, "", arguments)
	scope.Flags = inMacro
	scope.Add(&code.Def{Kind: code.Block, Name: macroMark, Flags: statement, Value: &code.Expr{Op: code.OpOwn, Name: name}})
	x.In(scope, func() {
		if !isWrapper {
			x.bind(arguments, identifiersIn(arguments)...)
		}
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

// collectWords collects the words in a token tree. It skips the bodies of functions and
// closures, which define no outside names.
func collectWords(node tree.Node, words map[string]bool) {
	inFunction := false
	for child := range node.All() {
		text := child.Text()
		switch kind := child.Kind(); {
		case kind == "token_tree" && text[0] == '{' && (inFunction || strings.HasSuffix(child.Previous().Text(), "|")):
			inFunction = false
			// Items in such a body are still in scope for code that is passed to the macro.
			if child.Find("use").Exists() || child.Find("fn").Exists() || child.Find("struct").Exists() {
				collectWords(child, words)
			}
		case kind == "fragment_specifier" && text == "tt":
			words[tokensWord] = true
		case strings.HasPrefix(kind, "token_") || kind == "macro_rule" || kind == "attribute":
			if kind == "token_tree" && child.Previous().Text() == "#" && isCustomAttribute(text) {
				words[customWord] = true
			}
			collectWords(child, words)
		case text == ";":
			inFunction = false
			if child.Previous().Previous().Text() == "mod" {
				words[moduleWord] = true
			}
		case strings.HasSuffix(text, globWord) || (text == "*" && child.Previous().Text() == "::"):
			words[globWord] = true
		case (kind == "identifier" || kind == "metavariable") && child.Next().Text() == "!" && child.Next().Next().Kind() == "token_tree":
			words[text+macroMark] = true
		case kind == "identifier" || kind == "primitive_type" || (kind == text && isWordByte(text[0])):
			words[nameOf(child)] = true
			inFunction = inFunction || text == "fn"
		}
	}
}

// isCustomAttribute reports whether an attribute in a macro's definition, given with its brackets, may change an item.
func isCustomAttribute(text string) bool {
	return slices.ContainsFunc(unconditional(strings.Trim(text, "[]")), func(attribute string) bool {
		name, _ := splitAttribute(attribute)
		return name != "cfg" && !strings.HasPrefix(name, "$") && !listed(inertAttributes, name)
	})
}

// reboundBy lists the variables that a macro statement such as pin!(x) may redeclare.
func reboundBy(call tree.Node) []*code.Def {
	arguments := call.Find("token_tree")
	isWrapper := listed(wrapperMacros, lastSegment(call.Field("macro").Text()))
	if isWrapper || (arguments.Find("string_literal").Exists() && !arguments.Find("let").Exists()) {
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
