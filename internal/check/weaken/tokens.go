package weaken

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
)

// A pattern is compiled on first use, as hooks link this package.
type pattern struct {
	source   string
	once     sync.Once
	compiled *regexp.Regexp
}

func (p *pattern) get() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.source) })
	return p.compiled
}

func (p *pattern) matches(text string) bool { return p.get().MatchString(text) }

var tablePatterns sync.Map

// matches applies a regular expression from the table of languages. An empty one matches nothing.
func matches(source, text string) bool {
	p, known := tablePatterns.Load(source)
	if !known {
		p, _ = tablePatterns.LoadOrStore(source, &pattern{source: source})
	}
	return source != "" && p.(*pattern).matches(text)
}

// parse returns the syntax tree of a file whose language has a parser.
func parse(ctx context.Context, file, text string) (tree.Node, error) {
	return parsers.ExtractorFor(file).Tree(ctx, file, text)
}

func isComment(n tree.Node) bool { return strings.HasSuffix(n.Kind(), "comment") }

func isString(n tree.Node) bool {
	kind := n.Kind()
	return (strings.HasSuffix(kind, "string") && kind != "concatenated_string") || strings.HasSuffix(kind, "string_literal") ||
		kind == "heredoc" || kind == "nowdoc"
}

func isCall(n tree.Node) bool {
	kind := n.Kind()
	return kind == "call" || strings.HasSuffix(kind, "call_expression") || kind == "invocation_expression" ||
		kind == "macro_invocation" || kind == "method_invocation"
}

// tokens is code without what a formatter may change: space, comments, the kind
// of quotes, semicolons and trailing commas.
func tokens(n tree.Node) []string { return appendTokens(nil, n) }

func appendTokens(list []string, n tree.Node) []string {
	switch {
	case isComment(n):
		return list
	case isString(n):
		const quotes = "\"'`"
		return append(list, `"`+strings.Trim(n.Text()[max(0, strings.IndexAny(n.Text(), quotes)):], quotes)+`"`)
	}
	leaf := true
	for child := range n.All() {
		list = appendTokens(list, child)
		leaf = false
	}
	token := strings.TrimSpace(n.Text())
	if !leaf || token == "" || token == ";" {
		return list
	}
	if closes(token) && len(list) > 0 && list[len(list)-1] == "," {
		list = list[:len(list)-1]
	}
	return append(list, token)
}

func opens(token string) bool  { return token == "(" || token == "[" || token == "{" }
func closes(token string) bool { return token == ")" || token == "]" || token == "}" }

func isWord(token string) bool {
	return token[0] == '_' || (token[0] >= 'A' && unicode.IsLetter(rune(token[0])))
}

func isLiteral(token string) bool { return token[0] == '"' || unicode.IsDigit(rune(token[0])) }

// joinTokens joins tokens, with a space only between words.
func joinTokens(list []string) string {
	var text strings.Builder
	for i, token := range list {
		if i > 0 && (isWord(token) || isLiteral(token)) && (isWord(list[i-1]) || isLiteral(list[i-1])) {
			text.WriteByte(' ')
		}
		text.WriteString(token)
	}
	return text.String()
}

// split cuts tokens at the separators that are outside all brackets.
func split(list []string, separators ...string) [][]string {
	var parts [][]string
	depth, start := 0, 0
	for i, token := range list {
		switch {
		case opens(token):
			depth++
		case closes(token):
			depth--
		case depth == 0 && slices.Contains(separators, token):
			parts = append(parts, list[start:i])
			start = i + 1
		}
	}
	if start < len(list) {
		parts = append(parts, list[start:])
	}
	return parts
}

// A call is the same view of a call in every language: a.b(c).name(arguments).
type call struct {
	node      tree.Node
	arguments tree.Node

	// chain is the names from the receiver's root to the called one.
	chain []string
}

func callAt(n tree.Node) call {
	c := call{node: n, arguments: n.Field("arguments")}
	if !c.arguments.Exists() {
		c.arguments = cmp.Or(n.Find("token_tree"), n.Find("call_suffix").Find("value_arguments"))
	}
	c.chain = appendChain(nil, n)
	return c
}

func appendChain(chain []string, n tree.Node) []string {
	if !n.Child(0).Exists() {
		return append(chain, n.Text())
	}
	for child := range n.Children() {
		if kind := child.Kind(); child.Role() != "arguments" && kind != "token_tree" && !strings.Contains(kind, "type_argument") &&
			!strings.Contains(kind, "block") && kind != "compound_statement" && kind != "call_suffix" {
			chain = appendChain(chain, child)
		}
	}
	return chain
}

func (c call) root() string { return c.chain[0] }
func (c call) name() string { return c.chain[len(c.chain)-1] }

func (c call) operands() [][]string {
	list := tokens(c.arguments)
	if len(list) > 0 && !opens(list[0]) {
		return split(list, ",") // Ruby needs no brackets
	}
	if len(list) < 2 {
		return nil
	}
	return split(list[1:len(list)-1], ",")
}

// wholeChain returns the expression that continues a call: expect(a) to expect(a).not.toBe(b).
func wholeChain(n tree.Node) tree.Node {
	for {
		parent := n.Parent()
		kind := parent.Kind()
		if parent.Start() != n.Start() ||
			(!isCall(parent) && !strings.HasPrefix(kind, "member_") &&
				!slices.Contains([]string{"attribute", "selector_expression", "navigation_expression"}, kind)) {
			return n
		}
		n = parent
	}
}
