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
// Value.Tag is the comma-separated set of words in its tokens.
const macroMark = "!"

// Pseudo-words for tokens through which a macro can define names that are not in its own text.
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
	def.Signature = "macro_rules! " + def.Name
	def.Name += macroMark
	def.Flags = public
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

// macroArguments walks arguments that contain a block, if they parse as expressions. Names in
// them are checked only if the macro is known to treat them as expressions.
func (x extractor) macroArguments(use *code.Def, arguments tree.Node) {
	if !strings.HasPrefix(arguments.Text(), "(") || !holdsBlock(arguments) {
		return
	}
	inPlace := strings.Repeat("\n", arguments.Line()-1) + strings.Repeat(" ", arguments.Column()-1) + arguments.Text() + ";"
	ctx, cancel := context.WithTimeout(context.Background(), maxArgumentsTime)
	defer cancel()
	root, err := tree.Parse(ctx, grammar(x.File.Path), x.File.Path, inPlace)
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

// reboundBy lists the variables that a macro statement such as pin!(x) may redeclare.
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
