package weaken

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/languages"
)

// An assertion is one thing that can fail a test.
type assertion struct {
	text  string
	parts []string

	// step counts the other calls before it, which may have changed what it looks at.
	step int

	// A void assertion cannot fail, and a loose one passes for nearly any value.
	void, loose bool
}

var (
	// comparing names take the values themselves, unlike assertStatus(200).
	comparing = pattern{source: `(?i)^(assert_?)?(is|are|deep|strict)*(not)?(true|false|equals?|eq|ne|same|null|nil|none|ok|that)?$`}
	loose     = pattern{source: `(?i)toBeDefined|toBeTruthy|expect\.anything` +
		`|not\.?(to)?(be)?(null|none|nil|undefined)|!==?(null|none|undefined)\)?$|is not None$|` +
		`\.is_(some|ok)\(\)\)$|(>=|GreaterThanOrEqual\()0\)?$`}
	anyTimes     = pattern{source: `^expects\([^(]*\bany\(\)\)$`}
	constantWord = pattern{source: `(?i)^(true|false|null|nil|none|undefined|not|is)$`}
)

func newAssertion(parts []string, operands [][]string) assertion {
	text := joinTokens(parts)
	return assertion{text: text, parts: parts, void: cannotFail(operands) || anyTimes.matches(text), loose: loose.matches(text)}
}

func assertStatement(n tree.Node) assertion {
	condition := tokens(n.Child(0))
	for n = n.Child(0); n.Kind() == "parenthesized_expression"; condition = tokens(n) {
		n = n.Child(0)
	}
	return newAssertion(append([]string{"assert"}, condition...), [][]string{condition})
}

func assertingCall(c call, language *languages.Language) (assertion, bool) {
	name := strings.ToLower(c.name())
	root := strings.ToLower(c.root())
	shown := c.name()
	// Rust's well-known macros are parsed as calls, with "_" in place of "!".
	if bare, wasMacro := strings.CutSuffix(name, "_"); language == &languages.Rust && (wasMacro || c.node.Kind() == "macro_invocation") {
		name, shown = bare, bare+"!"
	}
	switch {
	case language == &languages.Go && isGoTester(c) && words.HasAnyPrefix(c.name(), "Error", "Fatal", "Fail"):
		return guardedFailure(c), true
	case language == &languages.Rust && !strings.Contains(name, "assert"):
		return assertion{}, false
	case name == "expect" && len(c.chain) == 1, name == "should", root == "expect" && name == "soft":
		return fluent(c), true
	case root == "expect" && len(c.chain) > 1, name == "assertions":
		return assertion{}, false
	case !isAssertion(c, name, language):
		return assertion{}, false
	}
	operands := c.operands()
	if language == &languages.Go && len(operands) > 0 && joinTokens(operands[0]) == "t" {
		operands = operands[1:]
	}
	if !comparing.matches(name) {
		operands = nil
	}
	parts := append([]string{shown}, tokens(c.arguments)...)
	if strings.HasPrefix(name, "should") || slices.Contains(c.chain, "should") {
		parts = tokens(c.node)
	}
	return newAssertion(parts, operands), true
}

// isAssertion recognises the calls of assertion libraries. name is the called name in lower case.
func isAssertion(c call, name string, language *languages.Language) bool {
	root := strings.ToLower(c.root())
	switch {
	case words.HasAnyPrefix(name, "assert", "debug_assert", "expect", "should", "verify"), slices.Contains(c.chain, "should"):
		return true
	case len(c.chain) < 2:
		return false
	case root == "assert", strings.HasSuffix(strings.ToLower(c.chain[len(c.chain)-2]), "assert"):
		return true
	case root == "pytest":
		return slices.Contains([]string{"raises", "warns", "fail"}, name)
	case root == "t":
		return len(c.chain) == 2 && tapAssertion.matches(name)
	}
	return root == "require" && language == &languages.Go
}

var tapAssertion = pattern{source: `^(is|not|ok|true|false|truthy|falsy|same|match|like|error|throws\w*|rejects|\w*equal|\w+same|notok)$`}

// fluent reads expect(value).toBe(other) and value.Should().Be(other).
func fluent(c call) assertion {
	whole := wholeChain(c.node)
	operands := c.operands()
	if len(operands) == 0 {
		subject := tokens(c.node)
		operands = [][]string{subject[:max(0, len(subject)-len([]string{".", "Should", "(", ")"}))]}
	}
	if operands = operands[:1]; whole != c.node && isCall(whole) {
		operands = append(operands, callAt(whole).operands()...)
	}
	found := newAssertion(tokens(whole), operands)
	hasMatcher := whole != c.node || strings.Contains(found.text, `,"to `) // as in expect(total, "to be", 1)
	found.void = found.void || (!hasMatcher && whole.Parent().Kind() == "expression_statement")
	return found
}

func isGoTester(c call) bool {
	return len(c.chain) == 2 && slices.Contains([]string{"t", "tb", "tt", "b", "f"}, c.root())
}

// guardedFailure reads Go's "if got != want { t.Error(...) }", whose condition is the assertion.
func guardedFailure(c call) assertion {
	for n, depth := c.node.Parent(), 0; n.Exists() && depth < 4; n, depth = n.Parent(), depth+1 {
		if n.Kind() == "if_statement" {
			condition := tokens(n.Field("condition"))
			parts := slices.Concat([]string{"if"}, tokens(n.Field("initializer")), condition)
			return assertion{text: joinTokens(parts), parts: parts, void: cannotFail([][]string{condition})}
		}
	}
	return newAssertion(tokens(c.node), nil)
}

// cannotFail reports whether what an assertion compares is constant, or the same twice.
func cannotFail(operands [][]string) bool {
	if len(operands) == 0 {
		return false
	}
	first := operands[0]
	if slices.ContainsFunc(split(first, "or", "||"), isExactly("true")) && len(split(first, "or", "||")) > 1 {
		return true
	}
	if sides := split(first, "==", "===", "!=", "is", ">=", "<="); len(sides) == 2 {
		operands = sides
	}
	if len(operands) > 1 && slices.Equal(operands[0], operands[1]) {
		return true
	}
	return !slices.ContainsFunc(slices.Concat(operands[:min(2, len(operands))]...), func(token string) bool {
		return isWord(token) && !constantWord.matches(token)
	})
}

func isExactly(word string) func([]string) bool {
	return func(list []string) bool { return strings.EqualFold(strings.Trim(joinTokens(list), "()"), word) }
}

// reachableEnd is the offset at which a body returns unconditionally.
func reachableEnd(body tree.Node) int {
	for statement := range body.Children() {
		if statement.Kind() == "statement_list" || statement.Kind() == "statements" {
			return reachableEnd(statement)
		}
		// Java rejects code after a bare return, so there it is written "if (true) return".
		if then := statement.Field("consequence"); then.Exists() && isExactly("true")(tokens(statement.Field("condition"))) &&
			(then.Kind() == "return_statement" || then.Find("return_statement").Exists()) {
			return statement.End()
		}
		if statement.Kind() == "return_statement" || statement.Text() == "return" ||
			(statement.Child(0).Kind() == "return_expression" && statement.Kind() == "expression_statement") {
			return statement.End()
		}
	}
	return body.End()
}

// isIneffective reports whether an assertion is never reached, or its failure swallowed.
func isIneffective(n, body tree.Node) bool {
	for ; n.Exists() && n != body; n = n.Parent() {
		parent := n.Parent()
		switch parent.Kind() {
		case "if_statement", "if_expression":
			condition := split(tokens(parent.Field("condition")), "&&", "and")
			if (n.Role() == "consequence" || n.Role() == "body") && slices.ContainsFunc(condition, isExactly("false")) {
				return true
			}
		case "try_statement":
			if n.Role() == "body" && swallows(parent) {
				return true
			}
		}
	}
	return false
}

// isCleanUp reports whether an assertion only checks the clean-up after a test.
func isCleanUp(n, body tree.Node) bool {
	for ; n.Exists() && n != body; n = n.Parent() {
		if (n.Kind() == "defer_statement" && !strings.Contains(n.Text(), "recover()")) ||
			(isCall(n) && strings.HasPrefix(n.Text(), "t.Cleanup(")) {
			return true
		}
	}
	return false
}

var emptyHandler = pattern{source: `^except( ?\(?(AssertionError|Exception|BaseException)\)?( as \w+)?)?:(pass|\.\.\.)$|` +
	`^catch(\((\w+|[\\\w.]*(Exception|Throwable|Error) ?\$?\w*)\))?\{\}$`}

func swallows(try tree.Node) bool {
	return slices.ContainsFunc(slices.Collect(try.Children()), func(clause tree.Node) bool {
		return strings.HasSuffix(clause.Kind(), "_clause") && emptyHandler.matches(joinTokens(tokens(clause)))
	})
}
