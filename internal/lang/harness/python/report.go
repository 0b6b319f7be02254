package python

import (
	"maps"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
)

func (o *observation) has(kind string) bool { return len(o.notes[kind]) > 0 }

func (o *observation) addGap(what, why, remedy string) {
	o.Gaps = append(o.Gaps, diagnostic.Gap{What: what, Why: why, Remedy: remedy})
}

func (o *observation) report(job *harness.Job, cover []string) *harness.Report {
	if o.sessions == 0 {
		if o.Process.Exit == 0 {
			o.addGap("each Python test's result", "the tests ran in a process that does not inherit PYTHONPATH",
				"Use a test command that starts Python on this machine, without -I or -E, and keeps PYTHONPATH.")
		}
		return &o.Report
	}
	o.spreadBroken(job)
	if o.has("threshold") {
		o.addGap("the project's coverage threshold", "pytest-cov is turned off while verify measures coverage", "Run the tests directly.")
	}
	if o.has("installed") {
		// The results speak of other code than the tree's.
		o.Isolation = harness.Leaked
		o.addGap("the tests of the tree's Python code", "they import an installed version of "+o.notes["installed"][0].Path+" that differs",
			"Install the project with `pip install -e .`.")
		return &o.Report
	}
	if job.InCopy() {
		o.Isolation = o.isolation()
	}
	if len(cover) > 0 && o.isTraceWhole() {
		o.addCoverage(cover)
	}
	return &o.Report
}

// spreadBroken adds the files that were asked for below a folder whose conftest.py or __init__.py does not load.
func (o *observation) spreadBroken(job *harness.Job) {
	files := slices.Clone(job.Files)
	for _, test := range job.Tests {
		files = append(files, test.Path)
	}
	for _, file := range files {
		above := slices.IndexFunc(o.Broken, func(b harness.Broken) bool { return b.Path == "." || strings.HasPrefix(file, b.Path+"/") })
		hasResult := slices.ContainsFunc(o.Tests, func(test harness.Test) bool { return test.Path == file })
		if above >= 0 && !hasResult && o.Broken[above].Path != path.Dir(file) && textfile.Exists(job.Root, file) {
			o.addBroken(file, o.Broken[above].Message)
		}
	}
}

func (o *observation) isolation() harness.Isolation {
	switch {
	case o.has("leak"):
		return harness.Leaked
	case o.has("escaped"), o.has("compiled"):
		return harness.Unproven
	}
	return harness.Isolated
}

// isTraceWhole reports whether every line that ran was seen, and adds a gap if not.
func (o *observation) isTraceWhole() bool {
	const what = "which Python lines ran"
	switch {
	case o.Incomplete:
		o.addGap(what, "the run stopped early", "")
	case o.has("displaced"):
		o.addGap(what, "another tracer, such as coverage.py, or a RecursionError ended the tracing", "Use Python 3.12 or later.")
	case o.has("escaped"):
		o.addGap(what, "a test starts Python with -I, -E or -S, which cannot be traced", "")
	case o.has("untraced"):
		o.addGap(what, o.notes["untraced"][0].Message, "")
	default:
		return true
	}
	return false
}

func (o *observation) addCoverage(cover []string) {
	o.Coverage = map[string]harness.Coverage{}
	for _, file := range cover {
		stem := strings.TrimSuffix(file, "py")
		isCompiled := slices.ContainsFunc(o.notes["compiled"], func(e event) bool { return strings.HasPrefix(e.Path, stem) })
		statements, parsed := o.statements[file]
		switch {
		case isCompiled:
			o.addGap("which lines of "+file+" ran", "the tests load a compiled extension in its place", "")
		case !parsed:
			o.addGap("which lines of "+file+" ran", "the project's Python cannot compile it", "")
		default:
			o.Coverage[file] = coverageOf(statements, o.lines[file])
		}
	}
}

// coverageOf counts a statement as run if any of its lines ran, since Python reports the parts of a long one on their own lines.
func coverageOf(statements [][2]int, hits map[int]bool) (c harness.Coverage) {
	lines := slices.Sorted(maps.Keys(hits))
	for _, statement := range statements {
		if i, _ := slices.BinarySearch(lines, statement[0]); i < len(lines) && lines[i] <= statement[1] {
			c.Ran = append(c.Ran, statement[0])
		} else {
			c.Unrun = append(c.Unrun, statement[0])
		}
	}
	c.Ran = slices.Compact(slices.Sorted(slices.Values(c.Ran)))
	c.Unrun = slices.Compact(slices.Sorted(slices.Values(c.Unrun)))
	c.Unrun = slices.DeleteFunc(c.Unrun, func(line int) bool { return slices.Contains(c.Ran, line) })
	return c
}
