// Package unrun turns line coverage into the changed functions and branches that no test ran.
package unrun

import (
	"context"
	"slices"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/parsers"
)

// A Span is a function, or the changed statements of a branch. It contains no line that ran.
type Span struct {
	StartLine, EndLine int

	// Function is the function that it is or lies in, as in "Class.method". Whole is set if none of that function ran.
	Function string
	Whole    bool
}

// Spans returns the unrun code on the changed lines of a file, in order. It leaves out branches that only pass an error on.
// In a language without a grammar it returns plain ranges of lines.
func Spans(path string, content []byte, changed []int, coverage harness.Coverage) []Span {
	f := finder{changed: sorted(changed), ran: sorted(coverage.Ran), unrun: sorted(coverage.Unrun)}
	f.unrun = slices.DeleteFunc(f.unrun, f.ran.has)
	if len(f.changed) == 0 || len(f.unrun) == 0 {
		return nil
	}
	parser := parsers.For(path)
	if parser == nil {
		return f.plainRanges()
	}
	root, err := parser.Tree(context.Background(), path, string(textfile.Decode(content)))
	if err != nil {
		return f.plainRanges()
	}
	code := codeLines(root)
	f.changed = slices.DeleteFunc(f.changed, func(line int) bool { return !code[line] })
	f.visit(root, scope{})
	return f.spans
}

// lines is a sorted set of line numbers.
type lines []int

func sorted(numbers []int) lines { return slices.Compact(slices.Sorted(slices.Values(numbers))) }

func (l lines) between(first, last int) lines {
	start, _ := slices.BinarySearch(l, first)
	end, _ := slices.BinarySearch(l, last+1)
	return l[start:max(start, end)]
}

func (l lines) has(line int) bool        { return l.any(line, line) }
func (l lines) any(first, last int) bool { return len(l.between(first, last)) > 0 }
func (l lines) touch(n tree.Node) bool   { return l.any(n.Line(), n.EndLine()) }

type finder struct {
	changed, ran, unrun lines
	spans               []Span
}

// A scope holds the qualified names of the innermost named definition, and of the innermost named function.
type scope struct{ name, function string }

func (s scope) enter(n tree.Node) scope {
	name := definedName(n)
	if name == "" {
		return s
	}
	if s.name != "" {
		name = s.name + "." + name
	}
	s.name = name
	if isFunction(n) {
		s.function = name
	}
	return s
}

func (f *finder) visit(n tree.Node, outer scope) {
	if !f.changed.touch(n) || !f.unrun.touch(n) {
		return
	}
	inner := outer.enter(n)
	if inner.function != outer.function && f.addFunction(n, inner.function) {
		return
	}
	var branch []tree.Node
	for child := range n.Children() {
		// Outside a function, definitions are reported one by one, so that a file that never loaded still gives their names.
		if f.neverStarted(child) && (inner.function != "" || !definesFunction(child)) {
			branch = append(branch, child)
			continue
		}
		f.addBranch(branch, inner.function)
		branch = nil
		f.visit(child, inner)
	}
	f.addBranch(branch, inner.function)
}

func (f *finder) neverStarted(n tree.Node) bool {
	return isStatement(n) && f.unrun.has(n.Line()) && !f.ran.touch(n)
}

// hasUnrunStatement does not look into nested functions, which say nothing about the one around them.
func (f *finder) hasUnrunStatement(n tree.Node) bool {
	if f.neverStarted(n) {
		return true
	}
	return !isFunction(n) && slices.ContainsFunc(slices.Collect(n.Children()), f.hasUnrunStatement)
}

// addFunction reports whether none of the function ran.
func (f *finder) addFunction(function tree.Node, name string) bool {
	body := statementsOf(function.Field("body"))
	if !slices.ContainsFunc(body, f.hasUnrunStatement) || slices.ContainsFunc(body, f.ran.touch) {
		return false
	}
	span := Span{StartLine: function.Line(), EndLine: function.EndLine(), Function: name, Whole: true}
	if f.ran.touch(function) {
		// The definition ran, as Python's def does at import.
		span.StartLine = body[0].Line()
		span.EndLine = body[len(body)-1].EndLine()
	}
	f.spans = append(f.spans, span)
	return true
}

// addBranch takes consecutive statements that did not run, and adds those that changed.
func (f *finder) addBranch(branch []tree.Node, function string) {
	if len(branch) == 0 || passesErrorOn(branch) {
		return
	}
	changed := f.changed.between(branch[0].Line(), branch[len(branch)-1].EndLine())
	if len(changed) == 0 {
		return
	}
	f.spans = append(f.spans, Span{
		StartLine: statementAt(branch, changed[0]).Line(),
		EndLine:   statementAt(branch, changed[len(changed)-1]).EndLine(),
		Function:  function,
	})
}

// statementAt returns the statement that starts on a line, or else the innermost one around it.
func statementAt(nodes []tree.Node, line int) (statement tree.Node) {
	for {
		i := slices.IndexFunc(nodes, func(n tree.Node) bool { return n.Line() <= line && line <= n.EndLine() })
		if i < 0 || statement.Line() == line {
			return statement
		}
		if isStatement(nodes[i]) {
			statement = nodes[i]
		}
		nodes = slices.Collect(nodes[i].Children())
	}
}

// plainRanges joins unrun lines across changed lines that have no code.
func (f *finder) plainRanges() (spans []Span) {
	for _, line := range f.unrun {
		if !f.changed.has(line) {
			continue
		}
		if n := len(spans); n > 0 {
			last := &spans[n-1]
			if !f.ran.any(last.EndLine, line) && len(f.changed.between(last.EndLine, line)) == line-last.EndLine+1 {
				last.EndLine = line
				continue
			}
		}
		spans = append(spans, Span{StartLine: line, EndLine: line})
	}
	return spans
}
