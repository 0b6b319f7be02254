package driver

import (
	"slices"
	"strings"

	"chainguard/internal/check"
	"chainguard/internal/check/syntax"
	"chainguard/internal/lang/component"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// reads reports whether a check has a parser for a file. Without an extension that depends on its first line.
func (d *Driver) reads(path string, content []byte) bool {
	return slices.ContainsFunc(d.checksFor(path), func(c *check.Check) bool {
		return d.looksAt(c, path) && (c != &syntax.Check || syntax.Reads(path, content))
	})
}

// Misses reports whether a file is code that the checks should read but cannot: it is too large, or has no parser.
// Nil content is a file that is binary or too large to read.
func (d *Driver) Misses(path string, content []byte) bool {
	if !d.mode.Code || !d.session.Project.Config.Checks.Syntax || Ignores(d.session, path) || !filekind.IsProgram(path) {
		return false
	}
	return content == nil || !d.reads(path, content) || syntax.PastLimits(path, content)
}

// Gaps says what the checks leave out in the languages of files that they do read.
func Gaps(paths []string) (gaps []string) {
	for _, gap := range []struct {
		what string
		in   func(*languages.Language) bool
	}{
		{"names and imports in ", func(l *languages.Language) bool { return l.Has(languages.Grammar) && !l.Has(languages.Parser) }},
		{"exact syntax in ", syntax.GivesOnlyHints},
		{"markup and styles in ", func(l *languages.Language) bool { return component.Is(l.Extensions[0]) }},
	} {
		var names []string
		for _, language := range languages.All {
			if gap.in(language) && slices.ContainsFunc(paths, language.Owns) {
				names = append(names, language.Name)
			}
		}
		if len(names) > 0 {
			gaps = append(gaps, gap.what+strings.Join(names, ", "))
		}
	}
	return gaps
}
