package reports

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/lang/harness"
)

// Lines says for each file, by its full path, whether each of its lines with code ran.
type Lines map[string]map[int]bool

// Add records one line. It ran if any process ran it.
func (l Lines) Add(file string, line int, ran bool) {
	file = filepath.Clean(file)
	if l[file] == nil {
		l[file] = map[int]bool{}
	}
	l[file][line] = l[file][line] || ran
}

// AddLcov adds the lines of a report in the lcov format.
func (l Lines) AddLcov(text string) {
	var file string
	for record := range strings.Lines(text) {
		switch kind, value, _ := strings.Cut(strings.TrimSpace(record), ":"); kind {
		case "SF":
			file = value
			l.Add(file, 0, false) // it was measured, even if it has no code
		case "DA":
			number, count, _ := strings.Cut(value, ",")
			line, _ := strconv.Atoi(number)
			l.Add(file, line, count != "0" && !strings.HasPrefix(count, "0,"))
		}
	}
}

// SetCoverage gives the report the coverage of the job's files. A run that stopped early has none: its missing tests might have run them.
func SetCoverage(job *harness.Job, report *harness.Report, lines Lines) {
	if report.Incomplete || len(report.Broken) > 0 {
		NoCoverage(job, report, "some tests did not load", "")
		return
	}
	report.Coverage = map[string]harness.Coverage{}
	for _, file := range job.Cover {
		measured, ok := lines[filepath.Join(job.Root, file)]
		if !ok {
			continue
		}
		source := strings.Split(Text(job.Root, file), "\n")
		var coverage harness.Coverage
		for _, line := range slices.Sorted(maps.Keys(measured)) {
			switch {
			case line < 1 || line > len(source) || strings.Trim(source[line-1], "{}()[];,? \t") == "":
			case measured[line]:
				coverage.Ran = append(coverage.Ran, line)
			default:
				coverage.Unrun = append(coverage.Unrun, line)
			}
		}
		report.Coverage[file] = coverage
	}
}
