package suites

import (
	gobuild "go/build"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// ofSource returns the suites that really load a source file.
func (l *Layout) ofSource(file string, language *languages.Language) (found []*Suite) {
	candidates := l.around(path.Dir(file), language)
	if len(candidates) == 0 {
		// Tests may start a program in another language, such as a shell script.
		return slices.DeleteFunc(l.ofData(path.Dir(file)), func(s *Suite) bool { return !l.testsMention(s)[path.Base(file)] })
	}
	for _, s := range candidates {
		switch {
		case s.Command.Configured && slices.ContainsFunc(s.needs, mayRunAnything):
			found = append(found, s)
		case !l.isInBuild(s, file, language):
		case slices.ContainsFunc(s.needs, func(need Selection) bool { return speaks(need, language) && l.takesFile(need, file) }):
			found = append(found, s)
		default:
			found = appendNew(found, l.extraSuite(s, file))
		}
	}
	return found
}

// isInBuild is false for a sample or a stray script.
func (l *Layout) isInBuild(s *Suite, file string, language *languages.Language) bool {
	if !isInterpreted(language) {
		nearest := l.nearestBuild(path.Dir(file), language)
		return !l.isBuild(nearest) || l.compiles(nearest, file)
	}
	isSample := within(s.Dir, file) && isSampleFolder(firstFolder(relative(s.Dir, file))) && !filekind.IsTest(file)
	return !isSample || l.testsMention(s)[strings.TrimSuffix(path.Base(file), path.Ext(file))]
}

// testsMention returns the words and file names in a suite's tests.
func (l *Layout) testsMention(s *Suite) map[string]bool {
	return memo(l.mentions, s, func() map[string]bool {
		found := map[string]bool{}
		separates := func(r rune) bool { return r != '-' && r != '.' && words.Separates(r) }
		read := 0
		runner.AnyFile(l.abs(s.Dir), func(rel string) bool {
			if filekind.IsSource(rel) && filekind.IsTest(rel) && (s.Language == nil || languages.For(rel).Toolchain() == s.Language) {
				read++
				for name := range strings.FieldsFuncSeq(l.read(s.Dir, rel), separates) {
					found[name] = true
					for word := range strings.SplitSeq(name, ".") {
						found[word] = true
					}
				}
			}
			return read == maxSourcesOfBuild
		})
		return found
	})
}

// takesFile is false for a file that only some runs of its suite load: one that needs a build tag or
// another platform, a browser test, or a test outside the folders that the run looks in.
func (l *Layout) takesFile(s Selection, file string) bool {
	language := languages.For(file)
	if language == &languages.Go && !l.goBuilds(s, file) {
		return false
	} else if _, isTest := filekind.TestSubject(file); !isTest {
		return true
	}
	if browser := l.browserRunnerOf(file); browser != "" {
		return strings.Contains(strings.ToLower(s.Program), browser) || strings.Contains(s.Program, "e2e")
	} else if len(s.Paths) > 0 {
		return matchesLoosely(s, file) ||
			slices.ContainsFunc(s.Paths, func(start string) bool { return within(start, file) || start == packageOf(file) })
	}
	return s.Program != "pytest" || !within(s.Dir, file) || l.collects(s.Dir, file, language)
}

// packageOf is the path that stands for the files beside a file.
func packageOf(file string) string { return path.Join(path.Dir(file), "*") }

func (l *Layout) goBuilds(s Selection, file string) bool {
	context := gobuild.Default
	context.CgoEnabled = true
	for _, variant := range s.Variants {
		context.BuildTags = append(context.BuildTags, variant[strings.LastIndexAny(variant, " =")+1:])
	}
	matches, err := context.MatchFile(l.abs(path.Dir(file)), path.Base(file))
	return matches || err != nil // a deleted or broken file concerns the usual run
}

func (l *Layout) browserRunnerOf(file string) string {
	switch {
	case !languages.JavaScript.Owns(file):
	case strings.Contains(path.Base(file), ".cy."):
		return "cypress"
	case strings.Contains(l.read(".", file), "@playwright/test"):
		return "playwright"
	}
	return ""
}

// extraSuite returns a suite for a file that the usual command leaves out, if a run was seen that takes it in.
func (l *Layout) extraSuite(usual *Suite, file string) *Suite {
	target := file
	if usual.Language == &languages.Go {
		target = packageOf(file)
	}
	for _, seen := range l.observed {
		need := Selection{Program: seen.Program, Dir: seen.Dir, Languages: seen.Languages, Paths: []string{target}, Variants: seen.Variants}
		if seen.Opaque {
			need = seen
		}
		if speaks(seen, usual.Language) && l.takesFile(seen, file) && l.takesIn(seen, target, need) {
			return memo(l.unlisted, build{target, usual.Language}, func() *Suite {
				return &Suite{Dir: usual.Dir, Language: usual.Language, only: strings.TrimSuffix(target, "/*"), needs: []Selection{need}}
			})
		}
	}
	return nil
}

// collects reports whether the configuration in a folder lets its runner find tests in a path below.
func (l *Layout) collects(dir, below string, language *languages.Language) bool {
	rel := relative(dir, below)
	paths := memo(l.collected, build{dir, language}, func() testPaths { return l.readTestPaths(dir, language) })
	leftOut := func(entry string) bool {
		return entry != "." && (within(entry, rel) || strings.Contains("/"+rel+"/", "/"+entry+"/"))
	}
	wanted := func(entry string) bool { return within(entry, rel) || within(rel, entry) }
	return rel == "." || (!slices.ContainsFunc(paths.except, leftOut) && (len(paths.only) == 0 || slices.ContainsFunc(paths.only, wanted)))
}

// testPaths are the folders to which a runner's configuration limits its search, and those that it excludes.
type testPaths struct{ only, except []string }

func (l *Layout) readTestPaths(dir string, language *languages.Language) (paths testPaths) {
	config := l.textOf(dir, "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
	// A value is a list in brackets, or else the rest of the line and the indented lines below.
	const value = `\s*(\[[^\]]*|.*(?:\n[ \t]+[^\s=]+\r?$)*)`
	only := `(?m)^\s*testpaths\s*=` + value
	except := `(?m)^\s*norecursedirs\s*=` + value + `|--ignore[= ]([^\s"']+)`
	if language != &languages.Python {
		config = gjson.Get(l.read(dir, "package.json"), "jest").Raw + l.textOf(dir, l.filesIn(dir, isRunnerConfig)...)
		only = `\b(?:projects|workspace|include|roots|rootDir|testMatch|spec|dir)"?\s*:\s*(\[[^\]]*|.*)|<directory[^>]*>([^<]*)`
		except = `(?:\bexclude|IgnorePatterns)"?\s*:\s*(\[[^\]]*)`
	}
	entries := func(pattern string) (list []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(config, -1) {
			text := strings.ReplaceAll(strings.Join(match[1:], " "), "<rootDir>", ".")
			list = append(list, strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n,[\"'`", r) })...)
		}
		return list
	}
	for _, entry := range entries(only) {
		if glob := strings.IndexAny(entry, "*{?"); glob >= 0 {
			entry = path.Dir(entry[:glob] + "x")
		}
		paths.only = append(paths.only, path.Clean(entry))
	}
	for _, entry := range entries(except) {
		paths.except = append(paths.except, path.Clean(strings.Trim(strings.ReplaceAll(entry, "**", ""), "/")))
	}
	return paths
}

func isRunnerConfig(name string) bool {
	return runner.IsConfigFile(strings.ToLower(name)) || strings.HasPrefix(name, "vite.config.")
}
