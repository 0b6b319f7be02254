// Package stubs finds the changed lines that look as if they stand in for code that is still to be written.
package stubs

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
)

// A Stub is one line, and what a reviewer is told about it.
type Stub struct {
	Line int
	Text string
}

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
			found = append(found, Stub{value.Line(), n.Field("name").Text() + " returns " + value.Text() + " whatever its arguments"})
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

// constantResult returns the literal that a function with parameters does nothing but return. Methods often do that for an interface.
func constantResult(function tree.Node) (none tree.Node) {
	if !slices.Contains([]string{"function_declaration", "function_definition"}, function.Kind()) ||
		!function.Field("parameters").Child(0).Exists() {
		return none
	}
	for around := function.Parent(); around.Exists(); around = around.Parent() {
		if around.Kind() == "class_definition" {
			return none
		}
	}
	value := function.Field("body")
	for _, wrapper := range []string{"block", "statement_block", "compound_statement", "statement_list", "return_statement", "expression_list"} {
		if value.Kind() == wrapper {
			value = onlyChild(value)
		}
	}
	isLiteral := regexp.MustCompile(`^(-?\d[\d._]*|(?i:true|false|nil|null|none)|"[^"$]*"|'[^']*'|\[\]|\{\})$`)
	if !isLiteral.MatchString(value.Text()) || !slices.Contains([]string{"return_statement", "expression_list"}, value.Parent().Kind()) {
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
