package runner

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

// A coverageGate says how a runner is told to fail for low coverage, although its summary shows a pass.
// Its lists are separated by spaces, and its texts are in lower case, without spaces or quotes.
type coverageGate struct {
	// option starts an argument that measures coverage, and setting, if any, does the same in one of the files.
	option, setting string
	files           string

	// thresholds are the texts that set one, in an argument or a file.
	thresholds string

	// byStatusOnly is set if only the exit status can be trusted to show a miss.
	byStatusOnly bool
}

func (c *coverageGate) appliesTo(r run) bool {
	squeeze := strings.NewReplacer(" ", "", `"`, "", "'", "")
	var settings strings.Builder
	for file := range strings.FieldsSeq(c.files) {
		settings.WriteString(squeeze.Replace(strings.ToLower(readText(r.Dir, file))))
	}
	args := strings.ToLower(strings.Join(r.Args, " "))
	measures := strings.Contains(args, " "+c.option) || (c.setting != "" && strings.Contains(settings.String(), c.setting))
	return measures && words.ContainsAny(args+settings.String(), strings.Fields(c.thresholds)...)
}

// mayHideLowCoverage reports whether a run may have missed its threshold without that being seen.
func (g *group) mayHideLowCoverage() bool {
	// The verdict follows the coverage report, so last lines that reach into the report hold it.
	sawVerdict := g.seen == whole ||
		(g.seen == ending && slices.ContainsFunc(g.lines, func(line string) bool { return words.ContainsAny(line, "overage", "---|") }))
	return slices.ContainsFunc(g.runs, func(r run) bool {
		if r.runner == nil || r.runner.coverage == nil {
			return false
		}
		return (r.runner.coverage.byStatusOnly || !sawVerdict) && r.runner.coverage.appliesTo(r)
	})
}

// isCoverageMiss recognises the verdict of Vitest, and of nyc and c8, which may wrap any runner.
func isCoverageMiss(line string) bool {
	return strings.HasPrefix(line, "ERROR: Coverage for ") && strings.Contains(line, "threshold")
}
