package weaken

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// A role is what a file has to do with running checks.
type role int

const (
	noRole      role = iota
	manifest         // has scripts, and sections for runners and checkers
	recipes          // a makefile or similar
	runnerFile       // a test runner's config
	checkerFile      // a linter's or type checker's config
	pipeline         // continuous integration
	script           // runs tests or a criterion's check
	pom              // Maven's pom.xml
)

func roleOf(file string, commands []string) role {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	declared, _ := languages.ManifestFor(file)
	switch {
	case name == "pom.xml":
		return pom
	case declared != nil && declared.ConfiguresChecks,
		extension == ".props", strings.HasPrefix(name, "vite.config."), file == ".chainguard/config.yaml":
		return manifest
	case slices.Contains([]string{"makefile", "gnumakefile", "justfile"}, name):
		return recipes
	case runner.IsConfigFile(name), languages.IsTestConfig(file):
		return runnerFile
	case languages.IsLintConfig(file):
		return checkerFile
	case strings.HasPrefix(file, ".github/workflows/"), name == ".gitlab-ci.yml":
		return pipeline
	case isNamedBy(commands, file) && (!filekind.IsTest(file) || extension == ".sh"),
		(extension == ".sh" || extension == "") &&
			slices.Contains([]string{"test", "tests", "run_tests", "run-tests", "runtests"}, strings.TrimSuffix(name, extension)):
		return script
	}
	return noRole
}

// isNamedBy reports whether a command runs the file, rather than reads it.
func isNamedBy(commands []string, file string) bool {
	return slices.ContainsFunc(commands, func(command string) bool {
		fields := strings.Fields(command)
		at := slices.IndexFunc(fields, func(word string) bool { return path.Clean(word) == file })
		return at == 0 || (at > 0 && (slices.Contains([]string{"sh", "bash", "&&"}, fields[at-1]) ||
			(words.ContainsAny(file, "check", "verify") && words.HasAnyPrefix(fields[at-1], "python", "node", "php"))))
	})
}

func mayConfigure(file string, commands []string) bool { return roleOf(file, commands) != noRole }

var (
	checkName      = pattern{source: `(?i)^(pre|post)?(test|tests|check|typecheck|type-check|lint|ci|verify)([:_-].*)?$`}
	runsTestScript = pattern{source: `\b(tox|(make|composer|npm|pnpm|yarn|bun)( run)? test)\b`}
	runnerPlace    = pattern{source: `(?i)(^|[ .\[:])(ava|nyc|c8|test|tests|coverage)[ .\]:]`}

	// dataPlace matches the parts of a pipeline in which a runner's name is a label, and runs nothing.
	dataPlace = pattern{source: `(^| )(strategy matrix|parallel matrix|env|variables|cache|needs)( |$)`}

	// selects matches what decides which tests run and when a run fails.
	selects = pattern{source: `(?i)ignore|exclude|include|omit|testmatch|testregex|testpaths` +
		`|testdir|python_(files|classes|functions)|addopts|norecursedirs|filter\b|` +
		`deselect|grep|spec\b|roots|threshold|fail_?(under|on)|failon|passwithnotests|retries` +
		`|testsuite|xfail|skip|modifyitems|command|required|\btest (= )?false`}

	// narrows matches a setting that can only leave tests out or let a run pass.
	narrows = pattern{source: `(?i)testpathignore|--ignore\b|--deselect|collect_ignore|passwithnotests|testcasefilter|modifyitems|` +
		`\b(doctest|test|autotests|IsTestProject)[ =>]+false`}
	lintPlace = pattern{source: `(?i)ruff|mypy|pyright|flake8|pylint|eslint|\blints\b`}
	silences  = pattern{source: `(?i)\b(extend-|per-file-)?ignores?\b|ignore_?errors|ignore_missing` +
		`|ignorepatterns|\bdisable|\bexclu(de|sions)|["' ](off|allow)($|[^\w:-])|` +
		`severity = (none|silent)|errorLevel="suppress|(strict\w*|noImplicit\w+|noUn\w+|checkJs|disallow_\w+|check_untyped_defs) (= )?false`}
	silencesDotnet = pattern{source: `(?i)<NoWarn|<TreatWarningsAsErrors>false|<Nullable>disable`}
	ignoresFailure = pattern{source: `\|\| *(true|:|exit 0)|continue-on-error:? true|allow_failure:? true`}
)

func runsTests(text string) bool { return runner.MentionedIn(text) || runsTestScript.matches(text) }

// isRunnerSection reports whether a place in a manifest, such as [tool.pytest.ini_options], configures tests.
func isRunnerSection(place string) bool {
	return runnerPlace.matches(place+" ") || runner.MentionedIn(strings.ToLower(strings.ReplaceAll(place, ".", " ")))
}

// compareSettings is told by newTools that a lock file changed too.
func compareSettings(revisions []revision, commands []string, newTools bool, found *report) {
	var added, removed []setting
	for _, r := range revisions {
		if fileRole := roleOf(r.path, commands); fileRole != noRole && !isBroken(r.path, r.before) && !isBroken(r.path, r.after) {
			before := settingsOf(r.path, r.before, fileRole)
			after := settingsOf(r.path, r.after, fileRole)
			for _, s := range without(after, before, setting.String) {
				s.newFile = r.before == ""
				s.newPlace = !slices.ContainsFunc(before, func(old setting) bool { return old.place == s.place })
				added = append(added, s)
			}
			removed = append(removed, without(before, after, setting.String)...)
		}
	}
	newTools = newTools || slices.ContainsFunc(added, setting.isDependency)
	// A setting that went from one file to another has not changed.
	value := func(s setting) string { return s.value }
	added, removed = without(added, removed, value), without(removed, added, value)
	replaced := map[string]bool{}
	for _, s := range added {
		if s.isCheckScript(commands) && !endsEarly.matches(s.value) {
			if old := slices.IndexFunc(removed, s.extends); old >= 0 {
				removed = slices.Delete(removed, old, old+1)
				continue
			} else if s.role != manifest && !slices.ContainsFunc(removed, s.isBeside) {
				continue // one more step
			}
		}
		kind := s.whenAdded(commands)
		listed := (kind == Runner && newTools && s.mayBeNewTool(removed)) || (kind == Suppression && s.namesRule())
		if slices.ContainsFunc(removed, s.lowersLevelOf) {
			kind = Suppression
		}
		if kind != "" {
			found.add(kind, s.path, s.line, "now "+s.String(), listed)
			replaced[s.path+s.place] = true
		}
	}
	for _, s := range removed {
		stillRuns := s.role == pipeline && slices.ContainsFunc(added, func(now setting) bool { return runsTests(now.value) })
		if !replaced[s.path+s.place] && !stillRuns && s.mattersWhenRemoved(commands) {
			found.add(Runner, s.path, 0, "no longer "+s.String(), newTools)
		}
	}
}

var (
	// endsEarly matches a line of a script that may keep the tests from running or from failing it.
	endsEarly = pattern{source: `\bexit\b|\breturn\b|set \+|\|\||^(@?if|trap|export|rm|sed|cd)\b|^[A-Z_]+=`}

	// harmless matches an option that changes how tests are reported or scheduled, but not which run.
	harmless = pattern{source: ` (-v+|-q|--verbose|--silent|--(no-)?color\S*|--coverage|--cov(-report)?(=\S+)?|-cover\w*(=\S+)?|-race|` +
		`-count[= ]\d+|--?timeout[= ]\w+|--reporter[= ]\S+|--tb[= ]\w+|-n[= ]?(auto|\d+)|--parallel|--runInBand|--ci)($| )`}
)

func (s setting) isBeside(other setting) bool { return s.path == other.path && s.place == other.place }

// extends reports whether a script still runs all the commands of an older one, and differs at most by more commands or harmless options.
func (s setting) extends(old setting) bool {
	commands := func(value string) []string {
		for harmless.matches(value) {
			value = harmless.get().ReplaceAllString(value, " ")
		}
		return strings.Split(strings.Join(strings.Fields(value), " "), " && ")
	}
	return s.isBeside(old) && len(without(commands(old.value), commands(s.value), strings.TrimSpace)) == 0
}

// lowersLevelOf compares two of PHPStan's levels.
func (s setting) lowersLevelOf(old setting) bool {
	level := func(s setting) int {
		value, isLevel := strings.CutPrefix(s.value, "level ")
		number, err := strconv.Atoi(strings.Replace(value, "max", "10", 1))
		if !isLevel || err != nil || s.role != checkerFile {
			return -1
		}
		return number
	}
	return s.path == old.path && level(s) >= 0 && level(s) < level(old)
}

// isCheckScript reports whether a setting is part of a script or recipe that runs checks.
func (s setting) isCheckScript(commands []string) bool {
	name, isScript := s.place, s.role == recipes
	if s.role == manifest {
		name, isScript = strings.CutPrefix(s.place, "scripts ")
	}
	return s.role == script || (isScript && name != "" &&
		(checkName.matches(name) || slices.ContainsFunc(commands, func(command string) bool {
			return slices.Contains(strings.Fields(command)[1:], name)
		})))
}

func (s setting) selectsTests() bool {
	isOtherSection := words.ContainsAny(strings.ToLower(s.place), "depend", "scripts", "extras", "require-dev") || lintPlace.matches(s.place)
	inRunner := (s.role == runnerFile && path.Base(s.path) != "conftest.py") ||
		(s.role == manifest && isRunnerSection(s.place) && !isOtherSection)
	return inRunner && !words.ContainsAny(s.String(), "filterwarnings", "required-features") && selects.matches(s.String())
}

func (s setting) configuresLinter() bool {
	if s.role == manifest {
		return lintPlace.matches(s.place) && !words.ContainsAny(strings.ToLower(s.place), "depend", "scripts")
	}
	return s.role == checkerFile
}

func (s setting) whenAdded(commands []string) Kind {
	text := s.String()
	switch {
	case s.newFile:
		if s.role == runnerFile && narrows.matches(text) {
			return Runner
		}
	case s.role == pom:
		if !s.widensMaven() {
			return Runner
		}
	case s.isCheckScript(commands):
		// A script that did not exist proved nothing before.
		if !s.newPlace {
			return Runner
		}
	case strings.Contains(s.path, ".neon") && words.HasAnyPrefix(s.value, "path ", "count ", "identifier "):
		// These only qualify an ignored error.
	case s.role == pipeline:
		if ignoresFailure.matches(s.value) && (runsTests(s.value) || !strings.Contains(s.value, "||")) {
			return Runner
		}
	case s.selectsTests(), (s.role == runnerFile || s.role == manifest) && narrows.matches(s.value):
		return Runner
	case s.configuresLinter() && silences.matches(text),
		path.Base(s.path) == ".eslintignore", silencesDotnet.matches(s.value):
		return Suppression
	}
	return ""
}

func (s setting) mattersWhenRemoved(commands []string) bool {
	if s.role == pipeline {
		return runsTests(s.value) && !words.HasAnyPrefix(s.value, "name", "uses", "key", "path") &&
			!dataPlace.matches(s.place) && !strings.Contains(s.value, "install")
	}
	// Removing an exclusion does not weaken anything.
	leftOut := words.ContainsAny(strings.ToLower(s.String()), "ignore", "exclude", "omit", "skip", "deselect")
	if s.role == pom {
		return strings.HasSuffix(s.place, " includes")
	}
	return s.isCheckScript(commands) || (s.selectsTests() && !leftOut)
}
