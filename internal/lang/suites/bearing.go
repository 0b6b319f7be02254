package suites

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
)

// A Bearing is how surely a change to a file can change what a suite's tests show.
type Bearing int

// The bearings, from the weakest.
const (
	Unrelated Bearing = iota
	Possible
	Direct
)

// Bearing relates a changed file to a suite.
func (l *Layout) Bearing(file string, suite *Suite) Bearing {
	owners := l.Of(file)
	language := cmp.Or(l.sourceLanguage(file), manifestLanguage(file))
	importable := language != nil && !languages.For(file).IsTestFile(file)
	if slices.ContainsFunc(owners, func(owner *Suite) bool {
		return owner.build() == suite.build() || l.runsAlong(suite, owner) || (importable && l.uses(suite.build(), owner.build()))
	}) {
		return Direct
	}
	var possible bool
	switch {
	case language == nil: // any suite may read data in a folder that it shares, or that no suite claims
		possible = len(owners) == 0 || slices.ContainsFunc(owners, func(owner *Suite) bool {
			return within(owner.Dir, suite.Dir) || l.uses(suite.build(), owner.build())
		})
	case manifestLanguage(file) != nil && language == suite.Language && within(path.Dir(file), suite.Dir):
		possible = language != &languages.Go || strings.HasPrefix(path.Base(file), "go.work") // a workspace's manifest and lock file
	case len(owners) == 0:
		possible = language == suite.Language || (within(suite.Dir, file) && textfile.Exists(l.abs(file)))
	}
	if possible {
		return Possible
	}
	return Unrelated
}

// runsAlong reports whether a suite's command also runs the tests of a suite below it.
func (l *Layout) runsAlong(suite, other *Suite) bool {
	return within(suite.Dir, other.Dir) && other.Language == suite.Language && !suite.Command.Configured &&
		slices.ContainsFunc(suite.needs, func(need Selection) bool { return l.extent(need, other.build()) > none })
}
