// Package suites finds a project's test suites, says which of them can run a given file,
// and compares what a run selected with what a suite needs. It keeps no state and runs nothing.
//
// All paths are relative to the project's root, with "/". The root itself is ".".
package suites

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/scope"
)

// A Command runs tests when it is started in the folder From.
type Command struct {
	Text, From string

	// Source is the file or setting that the command comes from.
	Source string

	// Configured is set if the user chose the command. Covers then holds the globs that they say it tests, if any.
	Configured bool
	Covers     []string
}

// Line is the command as it is typed in the project's root.
func (c Command) Line() string {
	if c.From == "." || c.Text == "" {
		return c.Text
	}
	return "cd " + words.ShellWord(c.From) + " && " + c.Text
}

// A Suite is the tests of one language in one folder. A [Layout] has one value for each, so pointers can be compared.
type Suite struct {
	Dir string

	// Language is nil for a command that may run anything in its folder.
	Language *languages.Language

	// Command has no text for a suite that is known only because its tests were seen to run.
	Command Command

	// needs is what a full run selects.
	needs []Selection
}

func (s *Suite) build() build { return build{s.Dir, s.Language} }

// Name identifies the suite to a user.
func (s *Suite) Name() string {
	name := "tests"
	if s.Language != nil {
		name = s.Language.Name + " tests"
	}
	if s.Dir != "." {
		name += " in " + s.Dir
	}
	return name
}

// A Layout finds suites by looking upward from the files that it is asked about. It reads each folder once.
type Layout struct {
	root       string
	configured []Command
	observed   []Selection
	reader     *manifest.Reader

	suites   map[build]*Suite
	unlisted map[build]*Suite
	owners   map[string][]*Suite
	plans    map[[2]string][]Selection

	allBuilds    []build
	dependencies map[build][]build
	references   map[build]map[build]bool
	packages     map[packageName]build
	names        map[build]string
	sourcesRead  int
}

// New returns the layout of the project at root. Configured commands win over detected ones, the deepest folder first.
func New(root string, configured []Command) *Layout {
	configured = slices.Clone(configured)
	slices.SortStableFunc(configured, func(a, b Command) int {
		return len(strings.TrimPrefix(b.From, ".")) - len(strings.TrimPrefix(a.From, "."))
	})
	return &Layout{
		root: root, configured: configured, reader: manifest.NewReader(root, nil),
		suites: map[build]*Suite{}, unlisted: map[build]*Suite{}, owners: map[string][]*Suite{}, plans: map[[2]string][]Selection{},
		dependencies: map[build][]build{}, references: map[build]map[build]bool{}, names: map[build]string{},
	}
}

// Observe adds a run that was seen. It shows that there are tests even where no manifest says so.
// Call it before any question.
func (l *Layout) Observe(selection Selection) { l.observed = append(l.observed, selection) }

// Of returns the suites that must pass for a change to the file to count as tested.
func (l *Layout) Of(file string) []*Suite {
	if _, known := l.owners[file]; !known {
		l.owners[file] = l.findOwners(file)
	}
	return l.owners[file]
}

// IsUntested reports whether a file is source code that no suite reaches.
func (l *Layout) IsUntested(file string) bool {
	return l.sourceLanguage(file) != nil && len(l.Of(file)) == 0
}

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
	if covering := l.covering(file); len(covering) > 0 {
		return covering
	}
	if dir, isData := dataRoot(file); isData {
		return l.ofData(dir)
	}
	if language := manifestLanguage(file); language != nil {
		return l.around(path.Dir(file), language)
	}
	language := l.sourceLanguage(file)
	if language == nil {
		return l.ofData(path.Dir(file))
	}
	return slices.DeleteFunc(l.around(path.Dir(file), language), func(s *Suite) bool { return !l.canLoad(s, file) })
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
	key := build{dir: command.From + "\x00" + command.Text}
	if l.suites[key] == nil {
		l.suites[key] = &Suite{Dir: command.From, Command: command, needs: l.plan(command)}
	}
	return l.suites[key]
}

// canLoad reports whether a source file is part of what a suite runs, and not a sample or a stray script.
func (l *Layout) canLoad(s *Suite, file string) bool {
	language := languages.For(file).Toolchain()
	nearest := l.nearestBuild(path.Dir(file), language)
	switch {
	case s.Command.Configured && slices.ContainsFunc(s.needs, mayRunAnything):
		return true
	case !isInterpreted(language):
		return !l.isBuild(nearest) || l.compiles(nearest, file)
	case !within(s.Dir, file) || !isSampleFolder(firstFolder(relative(s.Dir, file))) || filekind.IsTest(file):
		return true
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	read := 0
	return runner.AnyFile(l.abs(s.Dir), func(rel string) bool {
		if read >= maxSourcesOfBuild || !language.IsTestFile(rel) {
			return false
		}
		read++
		return slices.Contains(strings.FieldsFunc(l.read(s.Dir, rel), func(r rune) bool { return r != '-' && words.Separates(r) }), stem)
	})
}

// around returns the suites of code in a folder: the nearest one that reaches it or, for a library
// without tests of its own, those that use it.
func (l *Layout) around(dir string, language *languages.Language) []*Suite {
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
	b := build{seen.Dir, language}
	if l.unlisted[b] == nil {
		anyRunner := Selection{Dir: seen.Dir, Languages: seen.Languages, Opaque: true}
		l.unlisted[b] = &Suite{Dir: seen.Dir, Language: language, needs: []Selection{anyRunner}}
	}
	return l.unlisted[b]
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

// suitesAt returns the suites that start in a folder.
func (l *Layout) suitesAt(dir string) (found []*Suite) {
	for _, language := range append(l.languagesIn(dir), &languages.Python) {
		if b := (build{dir, language}); l.workspaceOf(b) == b && (l.isBuild(b) || runner.DetectIn(l.abs(dir), language).Command != "") {
			found = appendNew(found, l.at(b))
		}
	}
	if len(found) == 0 {
		found = appendNew(found, l.at(build{dir: dir}))
	}
	return found
}

// All lists the project's suites. It searches the tree.
func (l *Layout) All() []*Suite {
	found := l.suitesAt(".")
	for _, command := range l.configured {
		if len(command.Covers) > 0 {
			found = appendNew(found, l.coveringSuite(command))
		} else {
			found = appendNew(found, l.suitesAt(command.From)...)
		}
	}
	for _, b := range l.builds() {
		if l.workspaceOf(b) == b {
			found = appendNew(found, l.at(b))
		}
	}
	for _, entry := range l.reader.Entries(l.root) {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && runner.AnyFile(l.abs(name), languages.Python.IsTestFile) {
			if _, isData := dataRoot(name + "/x"); !isData && !languages.IsCache(name) {
				found = appendNew(found, l.around(name, &languages.Python)...)
			}
		}
	}
	return found
}

// MayHaveTests reports whether a project whose changed files have no suite has tests elsewhere, or of a kind that is not known.
func (l *Layout) MayHaveTests(files []string) bool {
	unknownRunner := func(file string) bool {
		language := l.sourceLanguage(file)
		return !language.Has(languages.TestRunner) && l.isBuild(l.nearestBuild(path.Dir(file), language))
	}
	return slices.ContainsFunc(files, unknownRunner) || len(l.All()) > 0
}

// InOtherRepository reports whether a suite lies in a submodule or a clone inside the project.
func (l *Layout) InOtherRepository(s *Suite) bool {
	return slices.ContainsFunc(slices.Collect(upward(s.Dir)), func(dir string) bool { return dir != "." && l.isRepository(dir) })
}

// Here returns the suites that someone in a folder means by "the tests".
func (l *Layout) Here(dir string) []*Suite { return l.suitesAt(dir) }
