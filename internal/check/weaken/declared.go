package weaken

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/declarations"
	"chainguard/internal/project/languages"
)

// readDeclared is readChildren for the languages of lang/declarations.
func (s *suite) readDeclared(parent tree.Node, group string, around *marks) {
	for n := range parent.Children() {
		switch found := declarations.At(n); {
		case n.Kind() == "preproc_if" && n.Field("condition").Text() == "0":
			s.readDeclared(n.Field("alternative"), group, around)
		case s.readMacro(n, group):
		case found.Kind.IsType():
			s.readType(n, found.Name, group)
		case found.Kind == code.Function && found.Name != "spec": // Quick declares its tests inside spec()
			s.readMethod(n, found, group, around)
		case s.skipsBy(n):
			around.skips++
		case !isCall(n) || !s.readBlockCall(n, group):
			s.readDeclared(n, group, around)
		}
	}
}

func (s *suite) readType(n tree.Node, name, group string) {
	first := len(s.units)
	s.readGroup(n, group+" "+name, s.marksOf(annotations(n)))
	if s.runsOnlyIfExtended(n) {
		for _, u := range s.units[first:] {
			u.baseClass = name
		}
	}
}

// isWhole reports whether the grammar understood all of a file. In these languages it often supplies a semicolon, which loses nothing.
func (s *suite) isWhole(root tree.Node) bool {
	if !root.HasError() || s.language.Has(languages.Parser) {
		return !root.HasError()
	}
	for n := range root.Descendants() {
		if n.HasError() && (n.Kind() == "ERROR" || closes(n.Kind())) {
			return false
		}
	}
	return root.Kind() != "ERROR"
}

// withoutHidden drops the tests that a parse error may hide in the new version of a file: they are named there, but were not read.
func withoutHidden(before, after []*unit, r revision) []*unit {
	lines := slices.DeleteFunc(strings.Split(r.after, "\n"), func(line string) bool {
		return words.HasAnyPrefix(strings.TrimSpace(line), languages.For(r.path).Comments...)
	})
	text := strings.Join(lines, "\n")
	return slices.DeleteFunc(before, func(old *unit) bool {
		return strings.Contains(text, old.name) && !slices.ContainsFunc(after, func(now *unit) bool { return now.name == old.name })
	})
}

func annotations(n tree.Node) (found []string) {
	for modifier := range n.Find("modifiers").Children() {
		if !modifier.Find("[").Exists() {
			found = append(found, joinTokens(tokens(modifier)))
			continue
		}
		for listed := range modifier.Children() { // Kotlin's @[Test Ignore]
			found = append(found, "@"+joinTokens(tokens(listed)))
		}
	}
	// Kotlin's grammar sometimes takes the annotations of a class for an expression before it.
	for before := n.Previous(); before.Kind() == "prefix_expression"; before = before.Find("prefix_expression") {
		found = append(found, joinTokens(tokens(before.Find("annotation"))))
	}
	return found
}

var setsUp = pattern{source: `(?i)^(set_?up|@Before)`}

func (s *suite) readMethod(n tree.Node, found declarations.Declaration, group string, around *marks) {
	annotated, tests := annotations(n), s.language.Tests
	u := &unit{name: found.Name, group: group, marks: s.marksOf(annotated)}
	u.isTest = slices.ContainsFunc(annotated, func(a string) bool { return matches(tests.Annotation, a) }) ||
		(matches(tests.Function, u.name) && s.runsByName(n))
	u.isTest = u.isTest && !s.jupiterPassesOver(n)
	for _, annotation := range annotated {
		u.body = append(u.body, literalsIn.get().FindAllString(annotation, -1)...)
		if words.ContainsAny(annotation, "Parameterized", "TestFactory", "dataProvider", "arguments:") {
			u.loops++
		}
	}
	s.add(u, n, found.Body)
	if setsUp.matches(u.name) || slices.ContainsFunc(annotated, setsUp.matches) {
		around.skips += u.skips
	}
}

// runsByName reports whether a function with a test's name is run without an annotation.
func (s *suite) runsByName(function tree.Node) bool {
	modifiers := function.Find("modifiers").Text()
	switch s.language {
	case &languages.Java:
		// Only JUnit 3 goes by names.
		return strings.Contains(modifiers, "public") && !slices.ContainsFunc([]string{"Test", "jupiter", "testng"}, s.imports)
	case &languages.Swift:
		return !strings.Contains(modifiers, "private") && !function.Find("parameter").Exists()
	case &languages.C, &languages.CPP:
		// Headers hold helpers, or a copy of the framework.
		return !strings.HasPrefix(path.Ext(s.path), ".h") && !function.Field("declarator").Field("parameters").Child(1).Exists()
	}
	return true
}

func (s *suite) imports(name string) bool {
	all := s.tokens()
	return slices.Contains(all[:max(slices.Index(all, "class"), 0)], name)
}

var (
	testMacro = pattern{source: `^((TYPED_)?TEST(_[FP])?|(TEMPLATE_)?TEST_CASE\w*|SCENARIO\w*|BOOST_\w+_TEST_CASE\w*|START_TEST|TEST_IMPL)$`}

	// Catch2 hides a test whose tag starts with a dot.
	disables = pattern{source: `\bDISABLED_|\[(\.|!(hide|mayfail|shouldfail))|\b(skip|disabled|may_fail|should_fail)\(`}
)

// readMacro reads TEST(Suite, Name) { ... } in C and C++. The grammar sees a function, or a call and then a block.
func (s *suite) readMacro(n tree.Node, group string) bool {
	head, body := n.Field("declarator"), n.Field("body")
	if n.Kind() == "expression_statement" && n.Next().Kind() == "compound_statement" {
		head, body = n.Child(0), n.Next()
	}
	if s.language.Toolchain() != &languages.C || !body.Exists() || !testMacro.matches(head.Child(0).Text()) {
		return false
	}
	arguments := head.Child(1)
	u := &unit{group: group, isTest: true}
	var names []string
	for _, token := range tokens(arguments) {
		if token == "*" || strings.HasPrefix(token, `"[`) {
			break // decorators and tags follow the name
		}
		if isWord(token) || isLiteral(token) {
			names = append(names, strings.TrimPrefix(strings.Trim(token, `"`), "DISABLED_"))
		}
	}
	if len(names) == 0 {
		return false
	}
	u.name, u.group = names[len(names)-1], group+" "+strings.Join(names[:len(names)-1], " ")
	if disables.matches(arguments.Text()) {
		u.skips++
	}
	if strings.HasSuffix(head.Child(0).Text(), "_P") {
		u.loops++
	}
	s.add(u, n, body)
	return true
}

var (
	declaresTest  = pattern{source: `^[xf]?(it|test|specify|example|scenario|should|[tT]hen|expect)$|^(skip|pending|focus)$`}
	declaresGroup = pattern{source: `^[xf]?(describe|context|feature|[gG]iven|When|shared_examples(_for)?|shared_context)$`}
	skipOption    = pattern{source: `\b(skip|pending):($|[^fn])|:(skip|pending)\b|enabled(If|OrReasonIf)?=($|[^t])`}
	focusOption   = pattern{source: `\bfocus:true|:focus\b`}
)

// readBlockCall reads the tests that are calls with a block, as in RSpec, Rails, Kotest and Quick.
func (s *suite) readBlockCall(n tree.Node, group string) bool {
	if !s.language.Tests.Calls {
		return false
	}
	c, body := withBlock(n)
	name := c.root()
	if name == "RSpec" {
		name = c.name()
	}
	title := ""
	if operands := c.operands(); len(operands) > 0 && !slices.Contains(operands[0], ":") && !slices.Contains(operands[0], "=") {
		title = strings.Trim(joinTokens(operands[0]), `"`)
	}
	// In Kotest a text with a block is a test too.
	if text := firstLeaf(n); s.language == &languages.Kotlin && isString(text.Parent()) && body.Exists() {
		name, title = "test", text.Text()
	}
	isGroup := declaresGroup.matches(name)
	if (!isGroup && !declaresTest.matches(name)) || (!body.Exists() && (isGroup || !isString(c.arguments.Child(0)))) {
		return false
	}
	title, m := marksOfBlock(name, title, joinTokens(tokens(callAt(c.node).arguments)))
	if isGroup {
		s.readGroup(body, group+" "+title, m)
		return true
	}
	if !body.Exists() {
		m.skips++ // an example without a block is pending
	}
	u := &unit{name: title, group: group, isTest: true, marks: m}
	s.add(u, n, body)
	if title == "" {
		u.name = joinTokens(u.body)
	}
	return true
}

// marksOfBlock also returns the title without Kotest's "!" and "f:".
func marksOfBlock(name, title, arguments string) (string, marks) {
	var m marks
	options := strings.Replace(arguments, `"`+title+`"`, "", 1)
	title, disabled := strings.CutPrefix(title, "!")
	if disabled || name[0] == 'x' || name == "skip" || name == "pending" || skipOption.matches(options) {
		m.skips++
	}
	title, m.only = strings.CutPrefix(title, "f:")
	m.only = m.only || (name[0] == 'f' && name != "feature") || focusOption.matches(options)
	return title, m
}

// withBlock returns a call and the block after it. Kotlin's grammar makes a second call of the block, and Kotest adds .config(...).
func withBlock(n tree.Node) (c call, body tree.Node) {
	body = n.Field("block")
	for child := range n.Find("call_suffix").Children() {
		if strings.Contains(child.Kind(), "lambda") {
			body = child
		}
	}
	if c = callAt(n); !c.arguments.Exists() && body.Exists() && isCall(n.Child(0)) && n.Kind() != "call" {
		c = callAt(n.Child(0))
	}
	if configured := c.node.Child(0).Child(0); c.name() == "config" && isCall(configured) {
		c.arguments = callAt(configured).arguments
	}
	return c, body
}

func firstLeaf(n tree.Node) tree.Node {
	for n.Child(0).Exists() {
		n = n.Child(0)
	}
	return n
}

// skipsBy reports whether a node calls one of the functions that the table lists as ending a test.
func (s *suite) skipsBy(n tree.Node) bool {
	skipCall := s.language.Tests.SkipCall
	switch {
	case skipCall == "":
		return false
	case n.Kind() == "identifier":
		// Ruby needs no brackets, so only the place tells a call from a variable.
		isStatement := n.Role() == "body" || slices.Contains([]string{"body_statement", "block_body", "then", "else"}, n.Parent().Kind())
		return s.language == &languages.Ruby && isStatement && matches(skipCall, n.Text())
	case n.Kind() == "object_creation_expression":
		return matches(skipCall, n.Field("type").Text())
	case !isCall(n) || n.Field("block").Exists():
		return false
	}
	c := callAt(n)
	return matches(skipCall, c.name()) && (len(c.chain) == 1 || strings.HasPrefix(c.chain[len(c.chain)-2], "Assum"))
}

var equalityMacro = pattern{source: `^(EXPECT|XCTAssert|BOOST_(CHECK|REQUIRE|TEST)|REQUIRE|CHECK|TEST_ASSERT|_expect|_require)`}

// declaredAssertion reads the assertions that only the languages of lang/declarations have.
func (s *suite) declaredAssertion(n tree.Node) (assertion, bool) {
	if s.language.Has(languages.Parser) {
		return assertion{}, false
	}
	if n.Kind() == "infix_expression" && strings.HasPrefix(n.Child(1).Text(), "should") {
		return newAssertion(tokens(n), [][]string{tokens(n.Child(0)), tokens(n.Child(2))}), true
	}
	if !isCall(n) {
		return assertion{}, false
	}
	switch c := callAt(n); {
	case c.name() == "assertThat" && len(c.operands()) == 1:
		return fluent(c), true
	case c.name() == "expect" && !c.arguments.Exists(), c.root() == "is_expected",
		len(c.chain) > 1 && words.HasAnyPrefix(c.name(), "must_", "wont_"):
		return newAssertion(tokens(wholeChain(n)), nil), true
	case c.name() == "assertEquals" && len(c.operands()) == 3:
		return newAssertion(append([]string{c.name()}, tokens(c.arguments)...), nil), true // the message comes first or last
	case matches(s.language.Tests.Assert, c.name()):
		var operands [][]string
		if comparing.matches(equalityMacro.get().ReplaceAllString(c.name(), "assert")) {
			operands = c.operands()
		}
		return newAssertion(append([]string{c.name()}, tokens(c.arguments)...), operands), true
	}
	return assertion{}, false
}
