package weaken

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// A unit is a test, or a function that tests may call.
type unit struct {
	path, name string
	group      string // the classes, modules or describe blocks around it
	line       int
	isTest     bool
	baseClass  string // a class around it whose tests run only in its subclasses

	body       []string
	assertions []assertion
	calls      []string
	steps      []string // the calls that are not assertions
	messages   []string // the tokens with which a Go test words its failures
	loops      int      // its loops and tables of rows
	fileTokens func() []string
	marks
}

// marks say that a unit may not run, or runs alone.
type marks struct {
	skips int
	only  bool
}

func (m marks) plus(other marks) marks { return marks{m.skips + other.skips, m.only || other.only} }

var neverBuilt = pattern{source: `(?m)^//(go:build| \+build) .*\b(ignore|never|skip|disabled?|exclude)\b`}

func mayContainTests(r revision) bool {
	language := languages.For(r.path)
	switch {
	case !language.Has(languages.WeakenCheck):
		return false
	case language == &languages.Go:
		return language.IsTestFile(r.path)
	case !language.Has(languages.Parser) && language.IsTestFile(r.path):
		return true
	case language.Tests.Inline != nil:
		return filekind.IsTest(r.path) || language.HasInlineTests(r.before) || language.HasInlineTests(r.after)
	case language.Tests.Function == "" && !language.Tests.Calls:
		// A runner that goes by annotations alone finds tests in files of any name.
		return words.ContainsAny(strings.ToLower(r.path), "test", "spec")
	}
	return filekind.IsTest(r.path) || words.HasAnyPrefix(path.Base(r.path), "test.", "test-")
}

// A suite is the units of one file.
type suite struct {
	path     string
	language *languages.Language
	units    []*unit
	tokens   func() []string
}

// readSuite reports whether all of the file was understood.
func readSuite(ctx context.Context, file, text string) (units []*unit, whole bool, err error) {
	if text == "" {
		return nil, true, nil
	}
	root, err := parse(ctx, file, text)
	if err != nil {
		return nil, false, err
	}
	s := &suite{path: file, language: languages.For(file), tokens: sync.OnceValue(func() []string { return tokens(root) })}
	var m marks
	if s.language == &languages.Go && neverBuilt.matches(text) {
		m.skips++
	}
	s.readGroup(root, "", m)
	return s.units, s.isWhole(root), nil
}

// readGroup reads a file, class, module or describe block, whose marks apply to all tests in it.
func (s *suite) readGroup(n tree.Node, group string, m marks) {
	first := len(s.units)
	if s.language.Has(languages.Parser) {
		s.readChildren(n, group, &m)
	} else {
		s.readDeclared(n, group, &m)
	}
	for _, u := range s.units[first:] {
		u.marks = u.plus(m)
	}
}

func (s *suite) readChildren(parent tree.Node, group string, around *marks) {
	for n := range parent.Children() {
		switch n.Kind() {
		case "class_definition", "class_declaration", "mod_item":
			s.readGroup(n.Field("body"), group+" "+n.Field("name").Text(), s.marksOf(decorations(n)))
		case "function_definition", "function_declaration", "method_declaration", "function_item":
			u := s.readFunction(n, group)
			if name := strings.ToLower(strings.ReplaceAll(u.name, "_", "")); strings.HasPrefix(name, "setup") &&
				(group != "" || s.language == &languages.Python) {
				around.skips += u.skips
			}
		case "assignment", "inner_attribute_item":
			around.skips += s.marksOf([]string{joinTokens(tokens(n))}).skips
		case "variable_declarator":
			if value := n.Field("value"); value.Kind() == "arrow_function" {
				s.add(&unit{name: n.Field("name").Text(), group: group}, n, value.Field("body"))
			}
			s.readChildren(n, group, around)
		default:
			if !isCall(n) || !s.readCall(callAt(n), group, around) {
				s.readChildren(n, group, around)
			}
		}
	}
}

// decorations returns a definition's decorators, attributes and, in PHP, its doc comment.
func decorations(n tree.Node) []string {
	var found []string
	for before := n.Previous(); before.Kind() == "decorator" || before.Kind() == "attribute_item" ||
		isComment(before); before = before.Previous() {
		if isComment(before) {
			found = append(found, before.Text())
		} else {
			found = append(found, joinTokens(tokens(before)))
		}
	}
	for child := range n.Children() {
		if child.Kind() != "attribute_list" {
			continue
		}
		// PHP has one list of groups, C# a list for each pair of brackets.
		found = append(found, joinTokens(tokens(child)))
		for inner := range child.Children() {
			if inner.Kind() == "attribute_group" && inner.Previous().Exists() {
				found = append(found, joinTokens(tokens(inner)))
			}
		}
	}
	return found
}

func (s *suite) marksOf(decorations []string) (m marks) {
	for _, decoration := range decorations {
		if matches(s.language.Tests.Skip, decoration) {
			m.skips++
		}
	}
	return m
}

func (s *suite) readFunction(n tree.Node, group string) *unit {
	decorated := decorations(n)
	u := &unit{name: n.Field("name").Text(), group: group, marks: s.marksOf(decorated)}
	u.isTest = s.isTest(n, u, decorated)
	// Where tests share a file with the code, the code's own assertions are not tests.
	if s.language.Tests.Inline != nil && !u.isTest && !filekind.IsTest(s.path) && !strings.Contains(group, "test") {
		return u
	}
	// The rows of a parametrised test are part of it.
	for _, decoration := range decorated {
		u.body = append(u.body, literalsIn.get().FindAllString(decoration, -1)...)
	}
	s.add(u, n, n.Field("body"))
	if slices.ContainsFunc(decorated, givesRows.matches) {
		u.loops++
	}
	return u
}

// isTest reports whether a test runner would run the function.
func (s *suite) isTest(function tree.Node, u *unit, decorated []string) bool {
	switch s.language {
	case &languages.Go:
		if u.name == "TestMain" {
			return false
		}
	case &languages.Python:
		if slices.ContainsFunc(decorated, func(d string) bool { return strings.Contains(d, "fixture") }) {
			return false
		}
	case &languages.PHP:
		if visibility := function.Find("visibility_modifier").Text(); u.group == "" || visibility == "private" || visibility == "protected" {
			return false
		}
	}
	tests := s.language.Tests
	return matches(tests.Function, u.name) || slices.ContainsFunc(decorated, func(d string) bool { return matches(tests.Annotation, d) })
}

var (
	literalsIn = pattern{source: `"[^"]*"|\b\d[\d.]*`}
	givesRows  = pattern{source: `(?i)parametrize|dataProvider|TestWith|Theory|TestCase|DataRow|#\[case`}
)

// readCall reads the tests that are calls: it, test and describe in JavaScript and Pest.
func (s *suite) readCall(c call, group string, around *marks) bool {
	if skipsAtRunTime(c) {
		around.skips++
	}
	if !s.language.Tests.Calls {
		return false
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(c.chain, func(name string) bool { return slices.Contains(names, name) })
	}
	isGroup := has("describe", "xdescribe", "fdescribe", "context", "xcontext", "suite")
	if !isGroup && !slices.Contains([]string{"it", "test", "xit", "xtest", "fit", "specify", "Deno"}, c.root()) {
		return false
	}
	title, options, body := partsOfTest(c)
	if title == "" || has("step", "extend", "use") {
		return false
	}
	m := marks{only: has("only", "fit", "fdescribe") || strings.Contains(options, "only:true")}
	if has("skip", "skipIf", "runIf", "todo", "fixme", "fails", "failing", "xit", "xtest", "xdescribe", "xcontext") ||
		words.ContainsAny(options, "skip", "todo") {
		m.skips++
	}
	if isGroup {
		s.readGroup(body, group+" "+title, m)
		return body.Exists()
	}
	u := &unit{name: title, group: group, isTest: true, marks: m}
	if has("each", "for", "with") {
		u.loops++
	}
	s.add(u, c.node, body)
	u.body = slices.DeleteFunc(tokens(c.node), func(token string) bool { return token == `"`+title+`"` })
	return true
}

// partsOfTest finds the call with the title, which in Pest others follow: it(...)->skip().
func partsOfTest(c call) (title, options string, body tree.Node) {
	for c.node.Kind() == "member_call_expression" && isCall(c.node.Field("object")) {
		c = callAt(c.node.Field("object"))
	}
	for argument := range c.arguments.Children() {
		if argument.Kind() == "argument" {
			argument = argument.Child(0)
		}
		switch {
		case argument.Kind() == "object":
			options = joinTokens(tokens(argument))
		case title == "" && !argument.Field("body").Exists():
			title = strings.Trim(joinTokens(tokens(argument)), `"`)
		case argument.Field("body").Exists():
			body = argument.Field("body")
		case !body.Exists() && isCall(argument):
			body = argument
		}
	}
	return title, options, body
}

func skipsAtRunTime(c call) bool {
	switch c.name() {
	case "skipTest", "SkipTest", "importorskip", "xfail", "markTestSkipped", "markTestIncomplete":
		return true
	case "Skip", "Skipf", "SkipNow":
		// In C#, any other Skip is LINQ's.
		return c.root() == "Assert" || (c.node.Kind() == "call_expression" && (isGoTester(c) || slices.Contains(c.chain, "T")))
	case "skip", "fixme":
		// With a title, test.skip declares a test of its own.
		return len(c.chain) == 2 && (slices.Contains([]string{"pytest", "this", "t", "ctx", "context"}, c.root()) ||
			(c.root() == "test" && !isString(c.arguments.Child(0))))
	case "Ignore", "Inconclusive", "Pass":
		return c.root() == "Assert"
	}
	return c.root() == "Skip" && len(c.chain) == 2
}

// add completes a unit from its body.
func (s *suite) add(u *unit, definition, body tree.Node) {
	u.path = s.path
	u.fileTokens = s.tokens
	u.line = definition.Line()
	u.body = append(u.body, tokens(body)...)
	s.units = append(s.units, u)
	end := reachableEnd(body)
	step := 0
	assertedTo := 0
	for _, n := range slices.AppendSeq([]tree.Node{body}, body.Descendants()) {
		found, is := s.addNode(u, n)
		if strings.HasPrefix(n.Kind(), "for") && n.Child(0).Exists() {
			u.loops++
		}
		if !is && isCall(n) && n.Start() >= assertedTo {
			step++
		}
		if is && !isCleanUp(n, body) {
			found.step = step
			assertedTo = max(assertedTo, n.End())
			found.void = found.void || n.Start() >= end || isIneffective(n, body)
			u.assertions = append(u.assertions, found)
		}
	}
}

// addNode records what a node does in a unit, and returns it as an assertion if it is one.
func (s *suite) addNode(u *unit, n tree.Node) (assertion, bool) {
	if s.skipsBy(n) {
		u.skips++
	}
	switch found, is := s.declaredAssertion(n); {
	case is:
		return found, true
	case n.Kind() == "assert_statement":
		return assertStatement(n), true
	case isCall(n):
		return s.addCall(u, callAt(n))
	}
	return assertion{}, false
}

// addCall records a call in a unit, and returns it as an assertion if it is one.
func (s *suite) addCall(u *unit, c call) (assertion, bool) {
	u.calls = append(u.calls, c.name())
	if skipsAtRunTime(c) {
		u.skips++
	}
	found, is := assertingCall(c, s.language)
	if !is {
		u.steps = append(u.steps, c.name())
	} else if s.language == &languages.Go && isGoTester(c) {
		u.messages = append(u.messages, tokens(c.arguments.Child(0))...)
	}
	return found, is
}
