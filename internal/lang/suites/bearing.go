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
	case language == nil: // any suite may read data in a folder that it shares, or that lies outside them all
		possible = l.IsShared(file) || slices.ContainsFunc(owners, func(owner *Suite) bool {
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

// IsShared reports whether a file is data outside the folders of the suites that are known to read it, so that others may too.
func (l *Layout) IsShared(file string) bool {
	return l.isData(file) && !slices.ContainsFunc(l.Of(file), func(owner *Suite) bool { return within(owner.Dir, file) })
}

// ReadsFromOutside reports whether a file is data that a suite reads from outside its folder.
func (l *Layout) ReadsFromOutside(suite *Suite, file string) bool {
	return !within(suite.Dir, file) && l.isData(file) && slices.Contains(l.Of(file), suite)
}

func (l *Layout) isData(file string) bool {
	return l.sourceLanguage(file) == nil && manifestLanguage(file) == nil
}

// runsAlong reports whether a suite's command also runs the tests of a suite below it.
func (l *Layout) runsAlong(suite, other *Suite) bool {
	return within(suite.Dir, other.Dir) && other.Language == suite.Language && !suite.Command.Configured &&
		slices.ContainsFunc(suite.needs, func(need Selection) bool { return l.extent(need, other.build()) > none })
}
