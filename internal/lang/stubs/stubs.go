// Package stubs finds the changed lines that look as if they stand in for code that is still to be written.
package stubs

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
)

// A Stub is one line, and what a reviewer is told about it.
type Stub struct {
	Line int
	Text string
}

var literals = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((-?\d[\d._]*|(?i:true|false|nil|null|none)|"[^"$]*"|'[^']*'|\[\]|\{\})(, |$))+$`)
})

// Find returns the stubs on the changed lines, in order: lines that say so, and functions that ignore their arguments.
func Find(ctx context.Context, path, source string, changed []int) (found []Stub) {
	admits := regexp.MustCompile(`(^|\s)(//|#|/?\*+)\s*(TODO|FIXME|(?i:stub(bed)?|placeholder( implementation)?)\s*([:.,-]|$))|` +
		`\b(todo|unimplemented)!\(|\b(raise|throw|panic|return)\b.*(NotImplemented[A-Z]|(?i:not (yet )?implemented|unimplemented)|["']TODO)`)
	lines := strings.Split(source, "\n")
	for _, line := range changed {
		if line <= len(lines) && admits.MatchString(lines[line-1]) && !isAbstract(lines[:line]) {
			found = append(found, Stub{line, strings.TrimSpace(lines[line-1])})
		}
	}
	parser := parsers.For(path)
	if parser == nil || len(changed) == 0 {
		return found
	}
	root, err := parser.Tree(ctx, path, source)
	if err != nil {
		return found
	}
	for n := range root.Descendants() {
		value := constantResult(n)
		isInside := func(stub Stub) bool { return n.Line() <= stub.Line && stub.Line <= n.EndLine() }
		if value.Exists() && slices.Contains(changed, value.Line()) && !slices.ContainsFunc(found, isInside) {
			found = append(found, Stub{value.Line(), nameOf(n) + " returns " + value.Text() + " whatever its arguments"})
		}
	}
	slices.SortFunc(found, func(a, b Stub) int { return a.Line - b.Line })
	return found
}

// isAbstract reports whether the last of the lines is in a Python method that subclasses must provide.
func isAbstract(lines []string) bool {
	for i, line := range slices.Backward(lines) {
		if words.HasAnyPrefix(strings.TrimSpace(line), "def ", "async def ") {
			return i > 0 && strings.Contains(lines[i-1], "abstract")
		}
	}
	return false
}

// nameOf gives a function literal the name that it is declared with.
func nameOf(function tree.Node) string {
	if function.Parent().Kind() == "variable_declarator" {
		function = function.Parent()
	}
	return function.Field("name").Text()
}

// constantResult returns the literals that a named function with parameters does nothing but return.
func constantResult(function tree.Node) (none tree.Node) {
	value, parameters := function.Field("body"), function.Field("parameters")
	if !value.Exists() || !parameters.Child(0).Exists() || slices.Contains([]string{"(self)", "(cls)", "(&self)"}, parameters.Text()) ||
		nameOf(function) == "" {
		return none
	}
	for words.ContainsAny(value.Kind(), "block", "compound_statement", "statement_list") {
		value = onlyChild(value)
	}
	if value.Kind() == "return_statement" {
		value = onlyChild(value)
	} else if value.Role() != "body" {
		return none
	}
	if !literals().MatchString(value.Text()) {
		return none
	}
	return value
}

// onlyChild looks past comments and docstrings.
func onlyChild(n tree.Node) (only tree.Node) {
	for child := range n.Children() {
		isDocstring := n.Kind() == "block" && words.HasAnyPrefix(child.Text(), `"`, "'")
		if child.Kind() == "comment" || isDocstring {
			continue
		} else if only.Exists() {
			return tree.Node{}
		}
		only = child
	}
	return only
}
