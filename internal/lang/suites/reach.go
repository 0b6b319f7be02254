package suites

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// A Selection is the tests that one start of a runner asks for.
type Selection = runner.Selection

// An extent is how much of a build's tests a selection's paths take in.
type extent int

const (
	none extent = iota
	some        // also where that cannot be told
	all
)

// LanguagesOf returns the toolchains that a selection can run, or nil if it may run any.
func LanguagesOf(s Selection) (list []*languages.Language) {
	for _, name := range s.Languages {
		list = append(list, languages.Named(name))
	}
	switch manager, _, _ := strings.Cut(s.Program, " "); {
	case len(list) > 0:
	case slices.Contains([]string{"npm", "turbo", "nx", "lerna", "ng", "deno", "node"}, manager):
		return []*languages.Language{&languages.JavaScript}
	case slices.Contains([]string{"tox", "nox", "hatch", "poe", "pdm"}, manager):
		return []*languages.Language{&languages.Python}
	case manager == "composer":
		return []*languages.Language{&languages.PHP}
	case manager == "rake":
		return []*languages.Language{&languages.Ruby}
	}
	return list
}

func mayRunAnything(s Selection) bool { return len(LanguagesOf(s)) == 0 }

func speaks(s Selection, language *languages.Language) bool {
	return language == nil || mayRunAnything(s) || slices.Contains(LanguagesOf(s), language)
}

// starts lists the files and folders from which a selection looks for tests.
func starts(s Selection) []string {
	if len(s.Paths) == 0 {
		return []string{s.Dir}
	}
	return s.Paths
}

// extent says how much of a build a selection takes in, apart from its filters.
func (l *Layout) extent(s Selection, b build) (most extent) {
	if s.Dir == "" || !speaks(s, b.language) {
		return none
	}
	for _, start := range starts(s) {
		switch {
		case start == b.dir:
			return all
		case l.belongsTo(start, b):
			most = max(most, some)
		case within(start, b.dir):
			most = max(most, l.descends(s, start, b))
		}
	}
	return max(most, l.looseExtent(s, b))
}

// looseExtent says how many tests of a build below its folder a selection matches by a part of their path.
func (l *Layout) looseExtent(s Selection, b build) extent {
	if !s.Loose || s.Dir == b.dir || !within(s.Dir, b.dir) || b.language == nil {
		return none
	}
	var matched, missed bool
	runner.AnyFile(l.abs(b.dir), func(rel string) bool {
		if _, isTest := filekind.TestSubject(rel); isTest && b.language.Owns(rel) {
			matches := matchesLoosely(s, path.Join(b.dir, rel))
			matched = matched || matches
			missed = missed || !matches
		}
		return matched && missed
	})
	if !matched {
		return none
	} else if missed {
		return min(some, l.descends(s, s.Dir, b))
	}
	return l.descends(s, s.Dir, b)
}

func matchesLoosely(s Selection, file string) bool {
	return s.Loose && within(s.Dir, file) &&
		slices.ContainsFunc(s.Paths, func(part string) bool { return strings.Contains("/"+file+"/", "/"+relative(s.Dir, part)+"/") })
}

// descends says whether a run that starts in a folder enters a build further down.
func (l *Layout) descends(s Selection, start string, b build) extent {
	isPackage := b.language == &languages.JavaScript && l.isPackageOf(start, b.dir)
	switch {
	case isPackage && l.isRecursive(s):
		return l.entersPackage(s, b)
	case mayRunAnything(s):
		return some
	case !isInterpreted(b.language):
		return none
	case s.Program == "unittest" && !l.has(path.Join(start, firstFolder(relative(start, b.dir))), "__init__.py"):
		return none
	case !s.Opaque && l.collects(start, b.dir, b.language) && l.usesRunner(b, s):
		return all
	case isPackage:
		return some
	}
	return none
}

// usesRunner reports whether a build's own tests are plain runs of the selection's runner, if it has any.
func (l *Layout) usesRunner(b build, s Selection) bool {
	own := l.detectedAt(b)
	return own == nil || !slices.ContainsFunc(own.needs, func(need Selection) bool { return !need.Whole() || !runsSameTests(s, need) })
}

// isRecursive reports whether a selection stands for a script in each package of a JavaScript workspace.
func (l *Layout) isRecursive(s Selection) bool {
	manager, script, _ := strings.Cut(s.Program, " ")
	if !s.Opaque || manager != "npm" {
		return slices.Contains([]string{"turbo", "nx", "lerna"}, manager)
	}
	body := gjson.Get(l.read(s.Dir, "package.json"), "scripts").Map()[script].Str
	// If the folder's own script showed a runner, only a recursive call could hide it.
	return body == "" || runner.MentionedIn(body) ||
		words.ContainsAny(body+" ", " -r ", "--recursive", "--workspaces", " -ws ", "foreach", "--filter", "turbo ", "nx ", "lerna ")
}

func (l *Layout) entersPackage(s Selection, b build) extent {
	filters := strings.Join(s.Filters, " ")
	named := strings.Contains(filters, path.Base(b.dir)) || (l.nameOf(b) != "" && strings.Contains(filters, l.nameOf(b)))
	switch {
	case l.detectedAt(b) == nil:
		return none
	case named || !words.ContainsAny(filters, "--filter", "-F ", "-w ", "workspace ") || words.ContainsAny(filters, "*", "...", "["):
		return all
	}
	return none
}

// runsSameTests reports whether one selection's program finds the tests of another's.
func runsSameTests(s, other Selection) bool {
	return s.Program == other.Program || slices.Contains([]string{"pytest unittest", "pest phpunit"}, s.Program+" "+other.Program)
}

// Includes reports whether a run of s runs at least the tests that other selects, under the same conditions.
func (l *Layout) Includes(s, other Selection) bool {
	flags := slices.DeleteFunc(slices.Clone(other.Settings), func(setting string) bool { return !strings.HasPrefix(setting, "-") })
	return runner.IsSubset(flags, s.Settings) && runsSameTests(s, other) && l.selectsAll(s, other)
}

// selectsAll compares two selections apart from their programs.
func (l *Layout) selectsAll(s, other Selection) bool {
	switches := slices.DeleteFunc(slices.Clone(other.Settings), func(setting string) bool { return !switchesTestsOn(setting) })
	return s.Dir != "" && runner.IsSubset(s.Filters, other.Filters) && runner.IsSubset(other.Variants, s.Variants) && runner.IsSubset(switches, s.Settings) &&
		!slices.ContainsFunc(starts(other), func(want string) bool { return !l.takesIn(s, want, other) })
}

// switchesTestsOn reports whether a variable's name suggests that some tests are skipped without it.
func switchesTestsOn(setting string) bool {
	return !strings.HasPrefix(setting, "-") &&
		words.ContainsAny(strings.ToUpper(setting), "INTEGRATION", "E2E", "RUN_", "SLOW", "LIVE", "_ACC")
}

// takesIn reports whether a selection takes in every test under a path that other names.
func (l *Layout) takesIn(s Selection, want string, other Selection) bool {
	known := slices.Concat(LanguagesOf(other), LanguagesOf(s))
	if slices.Contains(starts(s), want) || slices.Contains(s.Paths, packageOf(want)) {
		return true
	} else if len(known) == 0 {
		return s.Dir == other.Dir && len(s.Paths) == 0
	}
	b := l.workspaceOf(l.nearestBuild(want, known[0]))
	for _, start := range starts(s) {
		switch {
		case !within(start, want):
		case !within(b.dir, start):
			if l.descends(s, start, b) == all {
				return true
			}
		case b.language != &languages.Python || s.Opaque || len(s.Paths) > 0 || l.collects(start, want, b.language):
			return true
		}
	}
	return l.looseExtent(s, b) == all || (isInterpreted(b.language) && l.holdsEveryTest(s.Paths, want, b))
}

// holdsEveryTest reports whether a build has tests under dir only in the given folders.
func (l *Layout) holdsEveryTest(folders []string, dir string, b build) bool {
	folders = slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return !within(dir, folder) || !textfile.IsDir(l.abs(folder))
	})
	return len(folders) > 0 && !runner.AnyFile(l.abs(dir), func(rel string) bool {
		file := path.Join(dir, rel)
		return b.language.IsTestFile(rel) && l.belongsTo(file, b) &&
			!slices.ContainsFunc(folders, func(f string) bool { return within(f, file) })
	})
}

// Touches reports whether a selection may have run any of a suite's tests.
func (l *Layout) Touches(s Selection, suite *Suite) bool {
	return (suite.Needs(s) && (s.Opaque || suite.Language == nil)) || l.extent(s, suite.build()) > none
}

// Needs reports whether a suite's command starts the selection's program in the same folder, be it for other code.
func (suite *Suite) Needs(s Selection) bool {
	return slices.ContainsFunc(suite.needs, func(need Selection) bool { return need.Program == s.Program && need.Dir == s.Dir })
}

// IsComplete reports whether the selections together ran all of a suite.
func (l *Layout) IsComplete(suite *Suite, passed []Selection) bool {
	return !slices.ContainsFunc(suite.needs, func(need Selection) bool {
		return !slices.ContainsFunc(passed, func(s Selection) bool { return l.meets(s, need, suite) })
	})
}

func (l *Layout) meets(s, need Selection, suite *Suite) bool {
	if need.Opaque && !speaks(s, suite.Language) && speaks(need, suite.Language) {
		return false // the script's output showed that it runs another language
	}
	if runsSameTests(s, need) && l.selectsAll(s, need) {
		return true
	}
	if suite.Language == &languages.JavaScript && l.isRecursive(s) {
		const packageOptions = `^( ?(--filter|-F|-w|--workspace|workspace)[ =]\S+)*$`
		choosesPackages := regexp.MustCompile(packageOptions).MatchString(strings.Join(s.Filters, " "))
		return s.Dir != suite.Dir && choosesPackages && l.extent(s, suite.build()) == all && !suite.Command.Configured
	}
	// Where one side is a script that cannot be read, a whole run in the suite's language stands in for the other: tox for pytest.
	standsIn := (need.Opaque && !suite.Command.Configured) || (s.Opaque && !need.Opaque)
	if suite.Command.Configured {
		standsIn = standsIn && speaks(need, suite.Language)
	}
	return standsIn && !mayRunAnything(s) && len(s.Filters) == 0 && speaks(s, suite.Language) && l.selectsAll(s, need)
}

// WouldRun reports whether a command, started in a folder, runs all of a suite.
func (l *Layout) WouldRun(command Command, suite *Suite) bool {
	return l.IsComplete(suite, l.plan(command))
}

// Repeats reports whether the selections are all that a command would run.
func (l *Layout) Repeats(command Command, ran []Selection) bool {
	plan := l.plan(command)
	return len(plan) > 0 && !slices.ContainsFunc(plan, func(planned Selection) bool {
		return !slices.ContainsFunc(ran, func(s Selection) bool {
			return s.Program == planned.Program && s.Dir == planned.Dir && l.selectsAll(s, planned)
		})
	})
}

// Behind returns the suites whose tests a selection runs. There is always one.
func (l *Layout) Behind(s Selection) (found []*Suite) {
	s.Dir = cmp.Or(s.Dir, ".")
	var first *languages.Language
	for _, language := range LanguagesOf(s) {
		first = language
		for _, start := range starts(s) {
			found = appendNew(found, l.around(start, language)...)
		}
	}
	if first == nil {
		found = l.ofData(s.Dir)
	}
	if len(found) == 0 {
		return []*Suite{l.unlistedSuite(s, first)}
	}
	return found
}

// Exists reports whether any of the files that a selection is narrowed to is still there.
func (l *Layout) Exists(s Selection) bool {
	return slices.ContainsFunc(starts(s), func(start string) bool { return textfile.Exists(l.abs(strings.TrimSuffix(start, "*"))) })
}

// Locate returns the file that a run's output names, or "" if that is not certain. Go prints only the base name.
func (l *Layout) Locate(s Selection, printed string) string {
	if printed == "" || s.Dir == "" {
		return ""
	}
	found := memo(l.located, [2]string{s.Dir, printed}, func() (found []string) {
		runner.AnyFile(l.abs(s.Dir), func(rel string) bool {
			if file := path.Join(s.Dir, rel); file == printed || strings.HasSuffix(file, "/"+printed) {
				found = append(found, file)
			}
			return len(found) > 1
		})
		return found
	})
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
