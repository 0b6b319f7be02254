package runner

import (
	"slices"
	"strings"

	"chainguard/internal/project/shell"
)

// A suite is the measure of a full run: what the project's test command runs.
type suite struct {
	command    string
	configured bool
	runs       []run
}

// suiteFor returns the suite to measure runs by. Of the suites of several
// languages, it is the one that they belong to.
func suiteFor(runs []run, root, configured string) suite {
	if configured != "" {
		return suite{command: configured, configured: true, runs: projectRuns(root, configured)}
	}
	var first suite
	for found := range detected(root) {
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
	return r.sameRunner(other) || r.tool != nil && other.tool != nil && r.tool.extensions != "" && r.tool.extensions == other.tool.extensions
}

func projectRuns(root, command string) []run {
	if command == "" {
		return nil
	}
	return newFinder(root, command).find(shell.Parse(command, root))
}

// sameRunner takes "npm test" and "yarn test" for the same script.
func (r run) sameRunner(other run) bool {
	script := func(label string) string {
		if manager, name, _ := strings.Cut(label, " "); listed("npm pnpm yarn", manager) {
			return name
		}
		return label
	}
	return script(r.label) == script(other.label)
}

// covers reports whether r runs at least the tests that other does.
func (r run) covers(other run) bool {
	return r.sameRunner(other) && sameFolder(r.Dir, other.Dir) &&
		!slices.ContainsFunc(r.limits, func(limit string) bool { return !slices.Contains(other.limits, limit) })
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
	unlimited := slices.IndexFunc(runs, func(r run) bool { return len(r.limits) == 0 })
	if unlimited < 0 {
		if i := slices.IndexFunc(runs, func(r run) bool { return !s.includes(r) }); i >= 0 {
			return "limited to " + strings.Join(runs[i].limits, ", ")
		}
	} else if s.acceptsInstead(runs[unlimited]) {
		return ""
	}
	return "the project's test command, " + s.command + ", runs more"
}

// acceptsInstead reports whether an unfiltered run at the root stands for a
// suite that it does not match: pytest for unittest, or tox for either.
func (s suite) acceptsInstead(r run) bool {
	if len(s.runs) == 0 {
		return true
	}
	if r.tool == nil || len(s.runs) == 1 && s.runs[0].tool == nil {
		return true
	}
	if len(s.runs) > 1 {
		// One run of a runner takes in several filtered ones beside it.
		return !slices.ContainsFunc(s.runs, func(want run) bool { return !r.covers(want) })
	}
	return r.sameRunner(s.runs[0]) || !s.configured && r.sameLanguage(s.runs[0])
}

func sameFolder(a, b string) bool {
	rel, _ := within(a, b)
	return a != "" && b != "" && rel == "."
}

// focusedFile names a test file in which ".only" shuts other tests out. Mocha
// leaves no trace of that in its summary; the others count them as skipped.
func focusedFile(dir string, t *tool, s summary) string {
	if s.skipped == 0 && t.name != "mocha" {
		return ""
	}
	var found string
	read := 0
	hasTestFile(dir, t.extensions, func(rel string) bool {
		for line := range strings.Lines(readText(dir, rel)) {
			if call, _, ok := strings.Cut(line, ".only"); ok && listed("it test describe context suite", strings.TrimSpace(call)) {
				found = rel
			}
		}
		read++
		return found != "" || read >= maxSourcesRead
	})
	return found
}
