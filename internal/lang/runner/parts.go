package runner

import (
	"slices"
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

	// Cached is set if go test repeated an earlier result for some package.
	Cached bool `json:"cached,omitempty"`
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

// parts gives each run of a group the group's result.
func (j judge) parts(g *group, total Part) []Part {
	var parts []Part
	for _, r := range g.runs {
		part := total
		part.Shared = len(g.runs) > 1
		part.Selection = r.selection(j.Root)
		part.Filters = sortedSet(slices.Concat(part.Filters, total.Filters))
		if r.tentative && g.printer != nil { // so that a whole run of that runner can clear its failure
			part.Program = g.printer.name
			part.Opaque = false
		}
		if part.Languages == nil {
			part.Languages = total.Languages
		}
		if part.Outcome == Partial {
			part.Outcome = Passed
		}
		part.Reason = clip(part.Reason)
		part.Failures = tidy(part.Failures, j.Root)
		parts = append(parts, part)
	}
	return parts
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
