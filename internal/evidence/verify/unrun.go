package verify

import (
	"maps"
	"slices"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/unrun"
	"chainguard/internal/task/verification"
)

// findUnrun reports the changed code that no suite ran. It speaks of a file only if every suite that may run it was measured.
func (v *verifier) findUnrun(runs []*suiteRun) {
	unmeasured := map[string][]string{}
	for _, f := range v.change.files {
		covering := filter(runs, func(r *suiteRun) bool { return r.covers(f) })
		if len(covering) == 0 || slices.Contains(v.change.unknown, f.path) {
			continue
		}
		changed := f.changedLines()
		coverage, measured, why := coverageOf(f.path, covering)
		if len(changed) > 0 && why != "" {
			unmeasured[why] = append(unmeasured[why], f.path)
		}
		if !measured {
			continue
		}
		spans := unrun.Spans(f.path, textfile.Decode(f.now.Content), changed, coverage)
		if len(spans) == 0 {
			continue
		}
		if i := slices.IndexFunc(covering, func(r *suiteRun) bool { return r.coverageLacks != "" }); i >= 0 {
			why = "the coverage lacks " + covering[i].coverageLacks
			unmeasured[why] = append(unmeasured[why], f.path)
			continue
		}
		for _, r := range covering {
			for _, caveat := range r.now.Caveats {
				v.gap(caveat.What, caveat.Why, caveat.Remedy)
			}
		}
		for _, span := range spans {
			v.result.Unrun = append(v.result.Unrun, verification.Span{
				Path: f.path, StartLine: span.StartLine, EndLine: span.EndLine, Function: span.Function, Whole: span.Whole,
			})
		}
	}
	for _, why := range slices.Sorted(maps.Keys(unmeasured)) {
		v.gap("which changed lines ran in "+some(unmeasured[why]), why, "")
	}
}

// coverageOf adds up a file's coverage. If it was not measured, why gives the reason, unless one has been reported.
func coverageOf(name string, runs []*suiteRun) (sum harness.Coverage, measured bool, why string) {
	for _, r := range runs {
		if r.now == nil {
			return sum, false, "the " + r.name() + " gave no details"
		}
		coverage, found := r.now.Coverage[name]
		if !found && len(r.now.Gaps) > 0 {
			return sum, false, ""
		}
		measured = measured || found
		sum.Ran = append(sum.Ran, coverage.Ran...)
		sum.Unrun = append(sum.Unrun, coverage.Unrun...)
	}
	if !measured {
		return sum, false, "the tests gave no coverage for it"
	}
	slices.Sort(sum.Ran)
	slices.Sort(sum.Unrun)
	sum.Ran = slices.Compact(sum.Ran)
	sum.Unrun = filter(slices.Compact(sum.Unrun), func(line int) bool {
		_, ran := slices.BinarySearch(sum.Ran, line)
		return !ran
	})
	return sum, true, ""
}
