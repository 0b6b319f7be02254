package runner

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

// A suite is what the project's test command runs. A full run must cover it.
type suite struct {
	command    string
	configured bool
	runs       []run
}

// suiteFor returns the suite to compare runs with. If the project has suites in several
// languages, that is the one in the language of the runs.
func suiteFor(runs []run, root, configured string) suite {
	if configured != "" {
		return suite{command: configured, configured: true, runs: projectRuns(root, configured)}
	}
	var all suite
	var folders []string
	for _, r := range runs {
		if folder := suiteFolder(r, root); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
			own := detectedSuite(runs, root, folder)
			all.command = cmp.Or(all.command, own.command)
			all.runs = append(all.runs, own.runs...)
		}
	}
	return all
}

// suiteFolder returns the folder of the project that a run belongs to: its own if that has a manifest, else the root.
func suiteFolder(r run, root string) string {
	if r.folder != "" && slices.ContainsFunc(namesIn(r.Dir, "*"), func(name string) bool {
		manifest, _ := languages.ManifestFor(name)
		return manifest != nil || name == "Makefile"
	}) {
		return r.Dir
	}
	return root
}

func detectedSuite(runs []run, root, folder string) suite {
	var first suite
	var ran []*languages.Language
	for _, r := range runs {
		if r.runner != nil {
			ran = append(ran, r.runner.language)
		}
	}
	for found := range detected(folder, ran...) {
		if rel, _ := within(root, folder); rel != "." {
			found.Command = "cd " + words.ShellWord(rel) + " && " + found.Command
		}
		s := suite{command: found.Command, runs: projectRuns(root, found.Command)}
		if slices.ContainsFunc(runs, func(r run) bool { return slices.ContainsFunc(s.runs, r.sameLanguage) }) {
			return s
		}
		if first.command == "" {
			first = s
		}
	}
	return first
}

func (r run) sameLanguage(other run) bool {
	return r.sameRunner(other) || (r.runner != nil && other.runner != nil && r.runner.language == other.runner.language)
}

func projectRuns(root, command string) []run {
	if command == "" {
		return nil
	}
	return slices.DeleteFunc(newFinder(root, command).find(shell.Parse(command, root)), func(r run) bool { return r.tentative })
}

// sameRunner treats "npm test" and "yarn test" as the same script.
func (r run) sameRunner(other run) bool {
	return r.program() == other.program()
}

// covers reports whether r runs at least the tests that other does.
func (r run) covers(other run) bool {
	return r.sameRunner(other) && sameFolder(r.Dir, other.Dir) &&
		IsSubset(r.allLimits(), other.allLimits()) && IsSubset(other.variants, r.variants)
}

// includes reports whether r is one of the runs of the project's command.
func (s suite) includes(r run) bool { return slices.ContainsFunc(s.runs, r.covers) }

// leftOut says why the runs together are less than the suite, if they are.
func (s suite) leftOut(runs []run) string {
	missing := slices.ContainsFunc(s.runs, func(want run) bool {
		return !slices.ContainsFunc(runs, func(r run) bool { return r.covers(want) })
	})
	if len(s.runs) > 0 && !missing {
		return ""
	}
	unlimited := slices.IndexFunc(runs, func(r run) bool { return len(r.allLimits()) == 0 })
	if unlimited < 0 {
		if i := slices.IndexFunc(runs, func(r run) bool { return !s.includes(r) }); i >= 0 {
			return "limited to " + strings.Join(runs[i].allLimits(), ", ")
		}
	} else if s.acceptsInstead(runs[unlimited]) {
		return ""
	}
	return "the project's test command, " + s.command + ", runs more"
}

// acceptsInstead reports whether an unfiltered run at the root can replace a
// suite that it does not match: pytest for unittest, or tox for either.
func (s suite) acceptsInstead(r run) bool {
	if len(s.runs) == 0 {
		return true
	}
	if r.runner == nil || (len(s.runs) == 1 && s.runs[0].runner == nil) {
		return true
	}
	if len(s.runs) > 1 {
		// One run of a runner covers several filtered runs of it.
		return !slices.ContainsFunc(s.runs, func(want run) bool { return !r.covers(want) })
	}
	if !IsSubset(s.runs[0].variants, r.variants) {
		return false
	}
	return r.sameRunner(s.runs[0]) || (!s.configured && r.sameLanguage(s.runs[0]) && r.runner.inBrowser == s.runs[0].runner.inBrowser)
}

func sameFolder(a, b string) bool {
	rel, _ := within(a, b)
	return a != "" && b != "" && rel == "."
}

// focusedFile names a test file in which ".only" excludes other tests.
func focusedFile(dir string, t *runner, s summary) string {
	if t.focus == noFocus || (t.focus == focusSkips && s.skipped == 0) {
		return ""
	}
	var found string
	read := 0
	hasTestFile(dir, t.language, func(rel string) bool {
		for line := range strings.Lines(readText(dir, rel)) {
			if isFocused(strings.TrimSpace(line)) {
				found = rel
			}
		}
		read++
		return found != "" || read >= maxSourcesRead
	})
	return found
}

// isFocused reports whether a line declares a test with ".only", or with the focus of RSpec or Jasmine.
func isFocused(line string) bool {
	if call, _, ok := strings.Cut(line, ".only"); ok {
		return listed("it test describe context suite Deno.test test.describe test.serial", call)
	}
	call := line[:max(0, strings.IndexAny(line, `("'`))]
	if call = strings.TrimPrefix(strings.TrimSpace(call), "RSpec."); call == "" {
		return false
	}
	return listed("fit fdescribe fcontext", call) ||
		(listed("it describe context scenario", call) && (strings.Contains(line, ", :focus ") || strings.Contains(line, ", focus: true")))
}
