package checkers

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/linters"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// A problem is an entry of a report, with a path from the root and what identifies it when lines move.
type problem struct {
	linters.Problem

	// gist is its text without the places that some messages name, and source the code on its line.
	gist, source string
}

var places = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`@anonymous.*?\.php:\d+|AnonymousClass[0-9a-f]{32}|\S+\.\w+:\d+(:\d+)?|\b(line|column|row) \d+`)
})

// sources reads the lines that problems are on.
type sources struct {
	root   string
	redact func(string) string
	lines  map[string][]string
}

// describe redacts the source too, because a stored baseline may have been.
func (s sources) describe(entry linters.Problem) problem {
	if s.lines[entry.Path] == nil {
		content, _ := textfile.Read(filepath.Join(s.root, entry.Path), workspace.MaxFileSize) // it only helps to tell equal problems apart
		s.lines[entry.Path] = strings.Split(string(content), "\n")
	}
	entry.Text = words.Line(s.redact(strings.ReplaceAll(entry.Text, s.root+string(filepath.Separator), "")), 400)
	p := problem{Problem: entry, gist: places().ReplaceAllString(entry.Text, "…")}
	if lines := s.lines[entry.Path]; entry.Line >= 1 && entry.Line <= len(lines) {
		p.source = s.redact(strings.TrimSpace(lines[entry.Line-1]))
	}
	return p
}

// id is the same for a problem as long as its file, message and code are.
func (p problem) id() string {
	return string(worktree.VersionOf([]byte(p.Path + "\n" + p.gist + "\n" + p.source)))[:16]
}

// shape is the code without its names.
func (p problem) shape() string { return strings.Join(strings.FieldsFunc(p.source, isWordRune), "w") }

func isWordRune(r rune) bool { return !words.Separates(r) }

// subtract takes one problem off now for each old one that it may be, and returns what is left of both.
// The closest matches go first, so that a repeated problem is shown where it was added.
func subtract(now, old []problem) (added, gone []problem) {
	for _, key := range []func(p problem) string{
		problem.id,
		func(p problem) string { return p.Path + "\n" + p.Code + "\n" + p.source }, // a type or a count in the message changed
		func(p problem) string { return p.gist + "\n" + p.source },                 // the code moved to another file
		func(p problem) string { return p.Path + "\n" + p.gist },                   // the line was edited
		func(p problem) string { return p.Code + "\n" + p.source },                 // it moved, and the message names its module
		renamed,
	} {
		now, old = without(now, old, key), without(old, now, key)
	}
	return now, old
}

// renamed is the same for a problem whose line and message differ in names alone.
func renamed(p problem) string {
	names := strings.FieldsFunc(p.source, words.Separates)
	rest := slices.DeleteFunc(strings.FieldsFunc(p.gist, words.Separates), func(word string) bool {
		return slices.Contains(names, word) || strings.Trim(word, "0123456789") == ""
	})
	return p.Path + "\n" + p.Code + "\n" + p.shape() + "\n" + strings.Join(rest, " ")
}

// without removes one problem for each of the others that has its key.
func without(problems, others []problem, key func(problem) string) []problem {
	count := map[string]int{}
	for _, p := range others {
		count[key(p)]++
	}
	return slices.DeleteFunc(slices.Clone(problems), func(p problem) bool {
		k := key(p)
		count[k]--
		return count[k] >= 0
	})
}
