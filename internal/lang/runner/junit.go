package runner

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// These bound the reports that are read after one command.
const (
	maxReports     = 2000
	maxReportBytes = 16 << 20
)

// reportPlaces are where runners write JUnit XML by default or by custom, relative to a project or one of its modules.
const reportPlaces = `junit*.xml test-results.xml report.xml target/surefire-reports/TEST-*.xml target/failsafe-reports/TEST-*.xml
	target/test-reports/*.xml target/nextest/*/junit.xml build/test-results/*/*.xml build/logs/junit.xml test-results/*.xml
	test-reports/*.xml test/reports/*.xml reports/*.xml`

// addReports adds the JUnit XML that was written during the call. A report adds failures and names. It is the
// summary only if the command line names it, since otherwise a module that did not build would go unnoticed.
func (j judge) addReports(groups []*group) {
	for _, g := range groups {
		first := g.runs[0]
		if first.runner != nil && first.runner.buildReports != nil && first.Dir != "" && !first.outside {
			j.addBuildReports(g)
			continue
		}
		if j.Started.IsZero() {
			continue
		}
		// The runner's own summary says as much, unless part of it is missing.
		if first.outside || first.tentative || first.Dir == "" || (g.summary.count > 0 && g.seen == whole &&
			g.summary.failed <= len(g.summary.failures)) {
			continue
		}
		paths := namedReports(first)
		named := len(paths) > 0
		if !named && len(groups) == 1 {
			paths = usualReports(first.Dir)
		}
		report := j.readReports(paths)
		switch {
		case report.count == 0 || (g.summary.isRed() && report.failed <= len(g.summary.failures)):
		case report.isRed():
			g.summary = report
		case named && len(g.runs) == 1 && g.summary.count == 0 && first.runner != nil && !first.runner.perPackage:
			g.summary = report
			g.summary.final = true
			g.mixed = false
			g.edited = false
		case g.summary.count == 0:
			g.summary = report
			g.summary.incomplete = report.ran
		}
	}
}

func namedReports(r run) (paths []string) {
	for _, arg := range slices.Concat(r.Args, r.Env) {
		if file := arg[strings.LastIndexByte(arg, '=')+1:]; strings.HasSuffix(file, ".xml") && !strings.Contains(file, "phpunit") {
			paths = append(paths, from(r.Dir, file))
		}
	}
	return paths
}

func usualReports(dir string) (paths []string) {
	const maxModules = 100
	modules := []string{dir}
	for i := 0; i < len(modules) && len(modules) < maxModules; i++ {
		modules = append(modules, modulesIn(modules[i], maxGroupingFolders)...)
	}
	for _, module := range modules {
		for place := range strings.FieldsSeq(reportPlaces) {
			found, _ := fs.Glob(os.DirFS(module), place) // the patterns are valid
			for _, name := range found {
				paths = append(paths, filepath.Join(module, name))
			}
		}
	}
	return paths
}

// readReports adds up those of the files that the call wrote.
func (j judge) readReports(paths []string) summary {
	var total summary
	budget := int64(maxReportBytes)
	for _, path := range paths[:min(len(paths), maxReports)] {
		if info, err := os.Stat(path); err != nil || !j.wrote(info) {
			continue
		}
		text, err := textfile.Read(path, budget)
		if err != nil {
			total.incomplete = true
			continue
		}
		budget -= int64(len(text))
		total.add(parseJUnit([]byte(j.hide(string(text)))))
	}
	return total
}

// A JUnitCase is one test of a JUnit XML report.
type JUnitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`

	// These are failed attempts of a test that Surefire ran again until it passed.
	FlakyFailures []junitProblem `xml:"flakyFailure"`
	FlakyErrors   []junitProblem `xml:"flakyError"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Problem returns the lines of the first failure or error, and false if there is none.
func (c JUnitCase) Problem() ([]string, bool) {
	problems := slices.Concat(c.Failures, c.Errors)
	if len(problems) == 0 {
		return nil, false
	}
	return withoutLibraryFrames(CleanLines(strings.TrimSpace(problems[0].Message + "\n" + problems[0].Text))), true
}

// ReadJUnit returns the tests in a decoded file, and whether it is a JUnit report at all. A file that was cut short is an error.
func ReadJUnit(text []byte) (tests []JUnitCase, isReport bool, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return tests, isReport, nil
		}
		element, _ := token.(xml.StartElement)
		var test JUnitCase
		switch {
		case err != nil:
			return nil, false, err
		case strings.HasPrefix(element.Name.Local, "testsuite"):
			isReport = true
		case element.Name.Local == "testcase" && decoder.DecodeElement(&test, &element) == nil:
			tests = append(tests, test)
		}
	}
}

// parseJUnit returns no summary for a file that is not a whole report.
func parseJUnit(text []byte) summary {
	tests, isReport, err := ReadJUnit(text)
	s := summary{incomplete: err != nil}
	if isReport {
		s.count = 1
	}
	for _, test := range tests {
		s.addCase(test)
	}
	return s
}

func (s *summary) addCase(test JUnitCase) {
	name := strings.TrimPrefix(test.Class+"."+test.Name, ".")
	switch problem, failed := test.Problem(); {
	case failed:
		s.failed++
		s.ran = true
		s.fail(name, problem)
		if last := &s.failures[len(s.failures)-1]; last.Name == name {
			last.File = cmp.Or(last.File, test.File)
		}
	case test.Skipped != nil:
		s.skipped++
	default:
		s.passed++
		s.ran = true
		s.passes = append(s.passes, name)
	}
}
