// Package cmdline changes the arguments that a command line gives to one program, and leaves the rest as it was written.
package cmdline

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"chainguard/internal/project/shell"
)

// Edit calls edit for each start of one of the space-separated programs, with its words as they are written, quotes included,
// from the program's name on. It reports whether there was one: a program that a script starts cannot be seen.
func Edit(line, programs string, edit func(words []string) []string) (edited string, found bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return line, false
	}
	var out strings.Builder
	var done uint
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || call.Pos().Offset() < done {
			continue
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, line[word.Pos().Offset():word.End().Offset()])
		}
		at := slices.IndexFunc(words, func(word string) bool { return isOneOf(programs, word) })
		if at < 0 || (at > 0 && !isOneOf("env time timeout nice exec sh bash xvfb-run rustup", words[0])) {
			continue
		}
		found = true
		out.WriteString(line[done:call.Args[at].Pos().Offset()])
		out.WriteString(strings.Join(edit(words[at:]), " "))
		done = call.Args[len(call.Args)-1].End().Offset()
	}
	return out.String() + line[done:], found
}

func isOneOf(programs, word string) bool {
	return slices.Contains(strings.Fields(programs), shell.Program(strings.Trim(word, `"'`)))
}

// Without returns the words without the given ones.
func Without(words []string, unwanted ...string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(unwanted, word) })
}

// WithOptions adds options before "--", or else at the end.
func WithOptions(words []string, options ...string) []string {
	if at := slices.Index(words, "--"); at >= 0 {
		return slices.Insert(words, at, options...)
	}
	return append(words, options...)
}
