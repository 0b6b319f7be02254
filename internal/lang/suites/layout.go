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
	"chainguard/internal/project/languages"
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

	// only is set if the suite is just a file or folder that the usual command leaves out.
	only string
}

func (s *Suite) build() build { return build{s.Dir, s.Language} }

// Name identifies the suite to a user.
func (s *Suite) Name() string {
	name := "tests"
	if s.Language != nil {
		name = s.Language.Name + " tests"
	}
	if place := cmp.Or(s.only, s.Dir); place != "." {
		name += " in " + place
	}
	return name
}

// A Layout finds suites by looking upward from the files that it is asked about. It reads each folder once.
type Layout struct {
	root       string
	configured []Command
	observed   []Selection
	reader     *manifest.Reader

	// The fields below hold what has been worked out.
	suites, detected, unlisted map[build]*Suite
	nearest                    map[build][]*Suite
	owners                     map[string][]*Suite
	plans                      map[[2]string][]Selection
	workspaces                 map[build]build
	collected                  map[build]testPaths
	mentions                   map[*Suite]map[string]bool
	located                    map[[2]string][]string
	allBuilds                  []build
	dependencies               map[build][]build
	references                 map[build]map[build]bool
	packages                   map[packageName]build
	sourcesRead                int
}

// New returns the layout of the project at root. Configured commands win over detected ones, the deepest folder first.
func New(root string, configured []Command) *Layout {
	depth := func(c Command) int { return len(strings.TrimPrefix(c.From, ".")) }
	configured = slices.SortedStableFunc(slices.Values(configured), func(a, b Command) int { return depth(b) - depth(a) })
	return &Layout{
		root: root, configured: configured, reader: manifest.NewReader(root, nil),
		suites: map[build]*Suite{}, detected: map[build]*Suite{}, unlisted: map[build]*Suite{}, nearest: map[build][]*Suite{},
		owners: map[string][]*Suite{}, plans: map[[2]string][]Selection{}, workspaces: map[build]build{}, collected: map[build]testPaths{},
		mentions: map[*Suite]map[string]bool{}, located: map[[2]string][]string{},
		dependencies: map[build][]build{}, references: map[build]map[build]bool{},
	}
}

func memo[K comparable, V any](cache map[K]V, key K, compute func() V) V {
	value, known := cache[key]
	if !known {
		value = compute()
		cache[key] = value
	}
	return value
}

// Observe adds a run that was seen. It shows that there are tests even where no manifest says so.
// Call it before any question.
func (l *Layout) Observe(selection Selection) {
	l.observed = append(l.observed, selection)
}

// Of returns the suites that must pass for a change to the file to count as tested.
func (l *Layout) Of(file string) []*Suite {
	return memo(l.owners, file, func() []*Suite { return l.findOwners(file) })
}

// IsUntested reports whether a file is source code that no suite reaches.
func (l *Layout) IsUntested(file string) bool {
	return l.sourceLanguage(file) != nil && len(l.Of(file)) == 0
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
