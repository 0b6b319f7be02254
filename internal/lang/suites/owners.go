package suites

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/scope"
)

// sourceLanguage returns the toolchain that runs a file, or nil if the file is data or a manifest.
func (l *Layout) sourceLanguage(file string) *languages.Language {
	language := languages.For(file).Toolchain()
	_, isData := dataRoot(file)
	// C outside a build of its own is compiled by another language's, as with cgo or a Python extension.
	embedded := language == &languages.C && !l.isBuild(l.nearestBuild(path.Dir(file), language)) && l.hasBuildAbove(file)
	if isData || embedded || language == &languages.SQL || manifestLanguage(file) != nil {
		return nil
	}
	return language
}

func (l *Layout) hasBuildAbove(file string) bool {
	return slices.ContainsFunc(slices.Collect(upward(path.Dir(file))), func(dir string) bool { return len(l.languagesIn(dir)) > 0 })
}

// manifestLanguage returns the language of a manifest or lock file, or nil.
func manifestLanguage(file string) *languages.Language {
	for _, language := range languages.All {
		if slices.ContainsFunc(language.Manifests, func(m languages.Manifest) bool {
			return languages.Match(m.Name, path.Base(file)) || slices.Contains(m.Locks, path.Base(file))
		}) {
			return language
		}
	}
	return nil
}

func (l *Layout) findOwners(file string) []*Suite {
	if !filepath.IsLocal(file) {
		return nil
	} else if covering := l.covering(file); len(covering) > 0 {
		return covering
	}
	if dir, isData := dataRoot(file); isData {
		return appendNew(l.ofData(dir), l.readers(file, dir)...)
	}
	if language := manifestLanguage(file); language != nil {
		return l.around(path.Dir(file), language)
	}
	language := l.sourceLanguage(file)
	if language == nil {
		if nearest := l.ofData(path.Dir(file)); len(nearest) > 0 {
			return nearest
		}
		return l.readers(file, ".")
	}
	return l.ofSource(file, language)
}

// covering returns the configured suites whose globs match the file.
func (l *Layout) covering(file string) (found []*Suite) {
	for _, command := range l.configured {
		if scope.Match(command.Covers, file) {
			found = append(found, l.coveringSuite(command))
		}
	}
	return found
}

func (l *Layout) coveringSuite(command Command) *Suite {
	return memo(l.suites, build{dir: command.From + "\x00" + command.Text}, func() *Suite {
		return &Suite{Dir: command.From, Command: command, needs: l.plan(command)}
	})
}

// around returns the suites of code in a folder: the nearest one that reaches it or, for a library
// without tests of its own, those that use it.
func (l *Layout) around(dir string, language *languages.Language) []*Suite {
	return memo(l.nearest, build{dir, language}, func() []*Suite { return l.findAround(dir, language) })
}

func (l *Layout) findAround(dir string, language *languages.Language) []*Suite {
	own := l.workspaceOf(l.nearestBuild(dir, language))
	for folder := range upward(dir) {
		b := build{folder, language}
		insideWorkspace := folder != own.dir && within(own.dir, folder) && l.isBuild(b)
		startsSuite := (l.isBuild(b) && !insideWorkspace) || l.isRepository(folder) || l.isConfiguredAt(folder) || l.has(folder, "Makefile")
		if startsSuite && (!insideWorkspace || l.isConfiguredAt(folder)) {
			if s := l.at(b); s != nil && (within(own.dir, folder) || l.adopts(s, own)) {
				return []*Suite{s}
			}
		}
		if l.isRepository(folder) {
			break
		}
	}
	if s := cmp.Or(l.withoutManifest(dir, language), l.seenRunning(dir, own)); s != nil {
		return []*Suite{s}
	}
	return l.users(own)
}

func (l *Layout) isConfiguredAt(dir string) bool {
	return slices.ContainsFunc(l.configured, func(c Command) bool { return c.From == dir })
}

// adopts reports whether a suite runs the code of a build below it that has no suite of its own.
func (l *Layout) adopts(s *Suite, b build) bool {
	switch {
	case !isInterpreted(b.language):
		return false
	case b.language == &languages.Python:
		return true // whatever lies below can be imported
	}
	direct := slices.ContainsFunc(s.needs, func(need Selection) bool { return !l.isRecursive(need) && need.Dir == s.Dir })
	hasTests := runner.AnyFile(l.abs(b.dir), b.language.IsTestFile) && l.collects(s.Dir, b.dir, b.language)
	return direct && (l.nameOf(b) == "" || hasTests || l.isPackageOf(s.Dir, b.dir))
}

// withoutManifest finds the tests of a Python folder that has no manifest, which is common for a small service.
func (l *Layout) withoutManifest(dir string, language *languages.Language) *Suite {
	if language != &languages.Python {
		return nil
	}
	for _, folder := range slices.Backward(slices.Collect(upward(dir))) {
		if isSampleFolder(path.Base(folder)) || path.Base(folder) == "tools" {
			break
		}
		if s := l.at(build{folder, language}); s != nil && folder != "." {
			return s
		}
	}
	return nil
}

// seenRunning returns a suite for code that only an observed run shows to have tests.
func (l *Layout) seenRunning(dir string, own build) (found *Suite) {
	for _, seen := range l.observed {
		if !slices.Contains(LanguagesOf(seen), own.language) || !within(seen.Dir, dir) || (found != nil && within(found.Dir, seen.Dir)) {
			continue
		}
		if s := l.unlistedSuite(seen, own.language); within(own.dir, seen.Dir) || l.adopts(s, own) {
			found = s
		}
	}
	return found
}

func (l *Layout) unlistedSuite(seen Selection, language *languages.Language) *Suite {
	return memo(l.unlisted, build{seen.Dir, language}, func() *Suite {
		anyRunner := Selection{Dir: seen.Dir, Languages: seen.Languages, Opaque: true}
		return &Suite{Dir: seen.Dir, Language: language, needs: []Selection{anyRunner}}
	})
}

// users returns the suites that depend on a build.
func (l *Layout) users(used build) (found []*Suite) {
	if !l.isBuild(used) {
		return nil
	}
	for _, b := range l.builds() {
		if b.language != used.language || l.workspaceOf(b) != b {
			continue
		}
		if s := l.at(b); s != nil && l.uses(b, used) {
			found = append(found, s)
		}
	}
	return found
}

// ofData returns the suites that may read data in a folder: those of the nearest source files, or else all of the nearest folder.
func (l *Layout) ofData(dir string) []*Suite {
	return slices.Clone(memo(l.nearest, build{dir: dir}, func() []*Suite { return l.findNearData(dir) }))
}

func (l *Layout) findNearData(dir string) []*Suite {
	for folder := range upward(dir) {
		present := l.languagesIn(folder)
		isBuild := len(present) > 0
		for _, name := range l.filesIn(folder, filekind.IsSource) {
			if language := l.sourceLanguage(path.Join(folder, name)); language != nil && !slices.Contains(present, language) {
				present = append(present, language)
			}
		}
		var found []*Suite
		for _, language := range present {
			found = appendNew(found, l.around(folder, language)...)
		}
		if len(found) == 0 && (isBuild || l.isRepository(folder) || l.isConfiguredAt(folder)) {
			found = l.suitesAt(folder)
		}
		if len(found) > 0 || l.isRepository(folder) {
			return found
		}
	}
	return nil
}

func appendNew(list []*Suite, more ...*Suite) []*Suite {
	for _, s := range more {
		if s != nil && !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
