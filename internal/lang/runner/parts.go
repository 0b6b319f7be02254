package runner

import (
	"slices"
	"sort"
	"strings"
)

// maxTests bounds the results for single tests that a part keeps.
const maxTests = 300

// A Part is the result of one start of a runner. `cd a && pytest; cd ../b && npm test` has two.
// Its Outcome is never Partial: Passed speaks of the selected tests only.
type Part struct {
	Result
	Selection

	// Tests holds Passed or Failed for the tests that the output or a report named, under the names that
	// Failures uses. Most runners name only those that fail. Past [maxTests], passes are dropped first.
	Tests map[string]Outcome `json:"tests,omitempty"`

	// Shared is set if the output of several runs could not be told apart, so that the
	// counts and failures are those of them all.
	Shared bool `json:"shared,omitempty"`
}

// Each returns the result of each run in the command line. A result that was stored
// without parts is one run at the root, which is filtered unless it was a pass of the whole suite.
func (r Result) Each() []Part {
	if len(r.Parts) > 0 {
		return r.Parts
	}
	part := Part{Result: r, Selection: Selection{Program: r.Runner, Dir: "."}}
	for name := range strings.SplitSeq(r.Runner, ", ") {
		if t := runnerNamed(name); t != nil {
			part.Languages = append(part.Languages, t.language.Name)
		} else {
			part.Opaque = true
		}
	}
	if part.Opaque {
		part.Languages = nil
	}
	if r.Outcome == Partial {
		part.Outcome = Passed
		part.Filters = []string{r.Reason}
	}
	return []Part{part}
}

// NamesAllFailures reports whether Tests holds every test that failed, and nothing else went wrong.
func (p Part) NamesAllFailures() bool {
	named := 0
	for _, outcome := range p.Tests {
		if outcome == Failed {
			named++
		}
	}
	return p.Failed > 0 && named >= p.Failed
}

// parts gives each run of a group its result. The group's own result is total.
func (j judge) parts(runs []run, groups [][]run, total Part) []Part {
	sections := j.sections(runs)
	var parts []Part
	for i, r := range runs {
		part := total
		part.Shared = len(runs) > 1
		if sections != nil {
			alone := j
			alone.lines = sections[i]
			part, _ = alone.group([]run{r}, groups)
		}
		selection := r.selection(j.Root)
		selection.Filters = sortedSet(slices.Concat(selection.Filters, part.Filters))
		if selection.Languages == nil {
			selection.Languages = part.Languages
		}
		part.Selection = selection
		if part.Outcome == Partial {
			part.Outcome = Passed
		}
		part.Reason = clip(part.Reason)
		part.Failures = tidy(part.Failures, j.Root)
		parts = append(parts, part)
	}
	return parts
}

// sections cuts the output into one piece for each of several runs, if each printed exactly one summary, in order.
func (j judge) sections(runs []run) [][]string {
	t := runs[0].runner
	if len(runs) < 2 || t == nil || t.perPackage || j.mixed || t.parse(j.lines).count != len(runs) ||
		slices.ContainsFunc(runs, func(r run) bool { return r.Background || len(r.view) > 0 }) {
		return nil
	}
	var sections [][]string
	rest := j.lines
	for range len(runs) - 1 {
		end := sort.Search(len(rest), func(n int) bool { return t.parse(rest[:n]).count > 0 })
		// The rest of the summary's paragraph may still report a failure.
		for end < len(rest) && rest[end] != "" && t.parse(rest[:end+1]).count == 1 && !strings.HasPrefix(rest[end], "=") {
			end++
		}
		sections = append(sections, rest[:end])
		rest = rest[end:]
	}
	return append(sections, rest)
}

// testOutcomes returns the results for single tests, failures first.
func (s summary) testOutcomes() map[string]Outcome {
	tests := map[string]Outcome{}
	for _, failure := range s.failures {
		tests[clip(failure.Name)] = Failed
	}
	add := func(names []string, outcome Outcome) {
		for _, name := range names[:min(len(names), maxTests)] {
			if name = clip(name); tests[name] == "" && len(tests) < maxTests {
				tests[name] = outcome
			}
		}
	}
	add(s.moreFailures, Failed)
	add(s.passes, Passed)
	if len(tests) == 0 {
		return nil
	}
	return tests
}
