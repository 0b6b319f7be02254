package dotnet

import (
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
)

// A trx is VSTest's report on one test assembly.
type trx struct {
	Results []struct {
		ID      string `xml:"testId,attr"`
		Name    string `xml:"testName,attr"`
		Outcome string `xml:"outcome,attr"`
		Message string `xml:"Output>ErrorInfo>Message"`
	} `xml:"Results>UnitTestResult"`
	Definitions []struct {
		ID     string     `xml:"id,attr"`
		Method testMethod `xml:"TestMethod"`
	} `xml:"TestDefinitions>UnitTest"`
	Summary struct {
		Outcome string `xml:"outcome,attr"`
	} `xml:"ResultSummary"`
}

type testMethod struct {
	Assembly string `xml:"codeBase,attr"`
	Class    string `xml:"className,attr"`
	Name     string `xml:"name,attr"`
}

func readXML(file string, into any) error {
	decoder := xml.NewDecoder(strings.NewReader(reports.Text(file)))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder.Decode(into)
}

func addResults(job *harness.Job, report *harness.Report, code sources, files []string) {
	report.Incomplete = len(files) == 0
	var runs [][]harness.Test
	var assemblies []string
	for _, file := range files {
		var run trx
		err := readXML(file, &run)
		tests := testsOf(job, code, run)
		failed := slices.ContainsFunc(tests, func(test harness.Test) bool { return test.Status == harness.Failed })
		report.Incomplete = report.Incomplete || err != nil || (run.Summary.Outcome != "Completed" && !failed)
		if len(run.Definitions) > 0 {
			// Files are named by the time, and a project has one for each framework, with the same tests.
			assembly := run.Definitions[0].Method.Assembly
			at, _ := slices.BinarySearch(assemblies, assembly)
			assemblies = slices.Insert(assemblies, at, assembly)
			runs = slices.Insert(runs, at, tests)
		}
	}
	report.Tests = slices.Concat(runs...)
	reports.MakeNamesStable(job, report.Tests)
}

func testsOf(job *harness.Job, code sources, run trx) (tests []harness.Test) {
	methods := map[string]testMethod{}
	for _, definition := range run.Definitions {
		methods[definition.ID] = definition.Method
	}
	for _, result := range run.Results {
		test := harness.Test{Status: harness.Failed}
		test.Path, test.Name = identify(job, code, methods[result.ID], result.Name)
		switch result.Outcome {
		case "Passed":
			test.Status = harness.Passed
		case "NotExecuted", "Inconclusive":
			test.Status = harness.Skipped
		default:
			test.Message = reports.Message(job, result.Message)
		}
		tests = append(tests, test)
	}
	// Results come in any order, also those of cases that have the same name.
	slices.SortFunc(tests, func(a, b harness.Test) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Status, b.Status))
	})
	return tests
}

// identify names a test "Class.Method(arguments)". xUnit's own name starts with the namespace, and the others' with the method.
func identify(job *harness.Job, code sources, method testMethod, shown string) (file, name string) {
	class, _, _ := strings.Cut(method.Class, ", ")
	shown = strings.TrimPrefix(shown, class+".")
	outer := class[:strings.IndexAny(class+"+", "+(<`")]
	at := strings.LastIndexByte(outer, '.') + 1
	projectDir, _, found := strings.Cut("/"+reports.Path(job, method.Assembly), "/bin/")
	if projectDir = path.Clean("./" + projectDir); !found {
		projectDir = path.Clean(job.Dir)
	}
	methodName, _, _ := strings.Cut(method.Name, "(")
	if file = code.fileOf(projectDir, outer[:max(0, at-1)], outer[at:], methodName); file == "" {
		return projectDir, class + "." + shown
	}
	return file, class[at:] + "." + shown
}

// A cobertura is Coverlet's report on one test assembly.
type cobertura struct {
	Sources []string `xml:"sources>source"`
	Classes []struct {
		File  string `xml:"filename,attr"`
		Lines []struct {
			Number int    `xml:"number,attr"`
			Hits   string `xml:"hits,attr"`
		} `xml:"lines>line"`
	} `xml:"packages>package>classes>class"`
}

// addCoverage needs a report from each assembly, since a missing one's tests may have run any line.
func addCoverage(job *harness.Job, report *harness.Report, assemblies int) {
	lines := reports.Lines{}
	anyRan := false
	// VSTest keeps a second copy of each further down.
	isReport := func(rel string) bool {
		return strings.Count(rel, "/") == 1 && path.Base(rel) == "coverage.cobertura.xml"
	}
	for _, file := range reports.Files(job.Scratch, isReport) {
		var measured cobertura
		if readXML(filepath.Join(job.Scratch, file), &measured) == nil {
			assemblies--
			anyRan = measured.addTo(lines) || anyRan
		}
	}
	// Coverlet reports every line as unrun if the test host was ended before it had saved its counts.
	if assemblies > 0 || !anyRan {
		reports.NoCoverage(job, report, "Coverlet did not record every test project", "Test without --results-directory and --collect.")
		return
	}
	reports.SetCoverage(job, report, lines)
}

func (c cobertura) addTo(lines reports.Lines) (anyRan bool) {
	for _, class := range c.Classes {
		for _, source := range append(c.Sources, "") {
			for _, line := range class.Lines {
				lines.Add(filepath.Join(source, class.File), line.Number, line.Hits != "0")
				anyRan = anyRan || line.Hits != "0"
			}
		}
	}
	return anyRan
}
