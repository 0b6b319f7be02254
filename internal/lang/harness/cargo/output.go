package cargo

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
)

// readOutput adds the tests that the output names, and reports whether a documentation test ran.
func readOutput(job *harness.Job, report *harness.Report, space workspace, lines []string) (hadDocTests bool) {
	defer func() { reports.MakeNamesStable(job, report.Tests) }()
	if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, " Nextest run ID ") }) {
		readNextest(job, report, space, lines)
		return false
	}
	for start := slices.IndexFunc(lines, isHeading); start >= 0; {
		heading := lines[start]
		lines = lines[start+1:]
		section := lines
		if start = slices.IndexFunc(lines, isHeading); start >= 0 {
			section = lines[:start]
		}
		tests, whole := readProgram(section)
		report.Incomplete = report.Incomplete || !whole
		if strings.HasPrefix(heading, docHeading) {
			hadDocTests = hadDocTests || slices.ContainsFunc(tests, func(test harness.Test) bool { return test.Status != harness.Skipped })
			report.Tests = append(report.Tests, placeDocTests(job, space, tests)...)
			continue
		}
		_, program, _ := strings.Cut(strings.TrimSuffix(heading, ")"), ".rs (")
		root := space.rootOfProgram(program)
		for _, test := range tests {
			test.Path = reports.Path(job, fileOf(root, test.Name))
			test.Message = reports.Message(job, test.Message)
			report.Tests = append(report.Tests, test)
		}
	}
	return hadDocTests
}

const docHeading = "   Doc-tests "

func isHeading(line string) bool {
	return strings.HasPrefix(line, docHeading) || (strings.HasPrefix(line, "     Running ") && strings.Contains(line, ".rs ("))
}

// A program collects what one test program printed.
type program struct {
	tests              []harness.Test
	announced, summed  int
	started, inDetails bool
}

// readProgram returns a program's tests, and whether they are all that it announced.
func readProgram(lines []string) (tests []harness.Test, whole bool) {
	var p program
	for i := range lines {
		p.read(lines, i)
	}
	if !p.started { // it has a main function of its own, and only its exit status speaks
		test := harness.Test{Name: "the whole program", Status: harness.Passed}
		if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "error: test failed") }) {
			test.Status = harness.Failed
			test.Message = strings.Join(lines, "\n")
		}
		return []harness.Test{test}, true
	}
	whole = p.summed == p.announced && len(p.tests) == p.announced
	return slices.DeleteFunc(p.tests, func(test harness.Test) bool { return test.Status == "" }), whole
}

func (p *program) read(lines []string, i int) {
	line := lines[i]
	var count, failed, ignored int
	switch {
	case strings.HasPrefix(line, "test result: "):
		_, counts, _ := strings.Cut(line, ". ")
		_, _ = fmt.Sscanf(counts, "%d passed; %d failed; %d ignored", &count, &failed, &ignored)
		p.summed += count + failed + ignored
		p.settle(lines[:i], failed > 0)
	case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
		if test := p.named(strings.TrimSuffix(line[len("---- "):], " stdout ----")); test != nil {
			test.Message = details(lines[i+1:])
		}
	case line == "failures:" || line == "successes:":
		p.inDetails = true
	case p.inDetails: // a test's own output follows, which may look like anything
	case strings.HasPrefix(line, "running "):
		if _, err := fmt.Sscanf(line, "running %d test", &count); err == nil {
			p.started = true
			p.announced += count
		}
	case strings.HasPrefix(line, "thread '") && strings.HasSuffix(line, " has overflowed its stack"):
		name, _, _ := strings.Cut(line[len("thread '"):], "'")
		p.tests = append(p.tests, harness.Test{Name: name, Status: harness.Failed, Message: line})
	case strings.Contains(line, "test ") && strings.Contains(line, " ..."):
		name, verdict, _ := strings.Cut(line, " ...")
		p.add(name, strings.TrimSpace(verdict))
	}
}

func details(lines []string) string {
	ends := func(line string) bool {
		return words.HasAnyPrefix(line, "---- ", "failures:", "note: run ", "stack backtrace:")
	}
	if end := slices.IndexFunc(lines, ends); end >= 0 {
		lines = lines[:end]
	}
	// What the test printed comes before its panic.
	start := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, " panicked at ") })
	return strings.Join(lines[min(start+1, len(lines)):], "\n")
}

// add takes a test's line. What a child process prints may come before it, or between its name and its verdict.
func (p *program) add(text, verdict string) {
	_, name, found := strings.Cut(text, "test ")
	if !found {
		return
	}
	test := harness.Test{Name: withoutMode(name)}
	switch {
	case verdict == "ok":
		test.Status = harness.Passed
	case verdict == "FAILED":
		test.Status = harness.Failed
	case verdict == "ignored" || strings.HasPrefix(verdict, "ignored, "):
		test.Status = harness.Skipped
	case !strings.HasPrefix(text, "test "):
		return
	}
	p.tests = append(p.tests, test)
}

func withoutMode(name string) string {
	for _, mode := range []string{" - should panic", " - compile fail", " - compile"} {
		name = strings.TrimSuffix(name, mode)
	}
	return name
}

// settle decides the tests whose verdict was lost in other output, by the list of failures above the summary.
func (p *program) settle(above []string, anyFailed bool) {
	for _, line := range slices.Backward(above) {
		name, listed := strings.CutPrefix(line, "    ")
		if !p.inDetails || (!listed && line != "") {
			break
		}
		if test := p.named(name); test != nil && anyFailed {
			test.Status = harness.Failed
		}
	}
	for i := range p.tests {
		p.tests[i].Status = cmp.Or(p.tests[i].Status, harness.Passed)
	}
	p.inDetails = false
}

func (p *program) named(name string) *harness.Test {
	if at := slices.IndexFunc(p.tests, func(test harness.Test) bool { return test.Name == name }); at >= 0 {
		return &p.tests[at]
	}
	return nil
}

// placeDocTests splits "src/lib.rs - add (line 5)". The line only orders the tests of one item, since it moves with every edit.
func placeDocTests(job *harness.Job, space workspace, tests []harness.Test) []harness.Test {
	lineOf := func(test harness.Test) int {
		_, number, _ := strings.Cut(test.Name, "(line ")
		line, _ := strconv.Atoi(strings.TrimSuffix(number, ")"))
		return line
	}
	slices.SortStableFunc(tests, func(a, b harness.Test) int { return cmp.Compare(lineOf(a), lineOf(b)) })
	for i, test := range tests {
		file, item, _ := strings.Cut(test.Name, " - ")
		item, _, _ = strings.Cut(item, "(line ")
		tests[i].Path = reports.Path(job, filepath.Join(space.Root, file))
		tests[i].Name = item + "(doc test)"
		tests[i].Message = reports.Message(job, test.Message)
	}
	return tests
}

// readNextest reads lines such as "PASS [   0.008s] (1/2) calc::calc adds", up to the summary, which repeats the failures.
func readNextest(job *harness.Job, report *harness.Report, space workspace, lines []string) {
	end := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "     Summary [") })
	if end < 0 {
		end = len(lines)
	}
	// "1/2 tests run" says that it was cancelled.
	report.Incomplete = end == len(lines) || strings.Contains(lines[end], "/")
	byID := map[string]harness.Test{}
	for _, line := range lines[:end] {
		verdict, rest, _ := strings.Cut(line, " [")
		fields := strings.Fields(rest)
		status := nextestStatus(strings.TrimSpace(verdict))
		if status == "" || len(fields) < 3 {
			continue
		}
		id, name := fields[len(fields)-2], fields[len(fields)-1]
		if status == harness.Passed && byID[id+" "+name].Status == harness.Failed {
			status = harness.Flaky
		}
		byID[id+" "+name] = harness.Test{Path: reports.Path(job, fileOf(space.rootOfBinaryID(id), name)), Name: name, Status: status}
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		report.Tests = append(report.Tests, byID[id])
	}
}

func nextestStatus(verdict string) harness.Status {
	switch verdict = verdict[strings.LastIndexByte(verdict, ' ')+1:]; { // as in "TRY 2 PASS"
	case verdict == "PASS" || verdict == "LEAK":
		return harness.Passed
	case verdict == "SKIP":
		return harness.Skipped
	case words.ContainsAny(verdict, "FAIL", "SIG", "TIMEOUT", "TMT", "ABORT", "ABRT", "SEGV"):
		return harness.Failed
	}
	return ""
}
