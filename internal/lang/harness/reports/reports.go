// Package reports turns the files and messages that build tools leave behind into a harness's report.
package reports

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
)

const (
	// MaxBytes is the size of the largest report that is read.
	MaxBytes   = 256 << 20
	maxMessage = 1000
)

// Files returns the regular files below dir that match accepts, by their relative paths. It follows no links.
func Files(dir string, match func(rel string) bool) (found []string) {
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error { // the function returns no error
		if err != nil {
			return nil //nolint:nilerr // a folder that cannot be read holds no report
		}
		if entry.Name() == ".git" || entry.Name() == "node_modules" {
			if entry.IsDir() {
				return fs.SkipDir
			}
		} else if rel, _ := project.Within(dir, file); entry.Type().IsRegular() && match(rel) {
			found = append(found, rel)
		}
		return nil
	})
	return found
}

// WithExtension returns the full paths of the files below dir that have the extension.
func WithExtension(dir, extension string) []string {
	files := Files(dir, func(rel string) bool { return path.Ext(rel) == extension })
	for i, file := range files {
		files[i] = filepath.Join(dir, file)
	}
	return files
}

// Text returns a file's text, or "" if it cannot be read.
func Text(elem ...string) string {
	text, _ := textfile.Read(filepath.Join(elem...), MaxBytes)
	return string(text)
}

// Message returns the start of a failure's text, without the place of the copy.
func Message(job *harness.Job, text string) string {
	return words.Clip(strings.TrimSpace(strings.ReplaceAll(text, job.Root+string(filepath.Separator), "")), maxMessage)
}

// Path returns a file that a tool named, relative to the job's root. For a file elsewhere it returns the job's folder.
func Path(job *harness.Job, file string) string {
	if rel, ok := project.Within(job.Root, file); ok {
		return rel
	}
	return path.Clean(job.Dir)
}

// AddJUnit adds the tests of a JUnit XML file. identify gives each its path and name.
func AddJUnit(job *harness.Job, report *harness.Report, file string, identify func(runner.JUnitCase) (path, name string)) {
	cases, isReport, _ := runner.ReadJUnit([]byte(Text(file)))
	report.Incomplete = report.Incomplete || !isReport
	for _, c := range cases {
		test := harness.Test{Status: harness.Passed}
		test.Path, test.Name = identify(c)
		switch problem, failed := c.Problem(); {
		case failed:
			test.Status = harness.Failed
			if len(problem) > 1 && strings.Contains(problem[1], problem[0]) { // a stack trace repeats the message
				problem = problem[1:]
			}
			test.Message = Message(job, strings.Join(problem, "\n"))
		case c.Skipped != nil:
			test.Status = harness.Skipped
		case len(c.FlakyFailures)+len(c.FlakyErrors) > 0:
			test.Status = harness.Flaky
		}
		report.Tests = append(report.Tests, test)
	}
}

// address matches what Java and Ruby print of an object that has no text of its own.
var address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@[0-9a-f]{5,8}\b|[:/]0x[0-9a-f]{8,16}\b`) })

// MakeNamesStable removes from the names what differs from run to run, and numbers those that occur again in a file.
func MakeNamesStable(job *harness.Job, tests []harness.Test) {
	seen := map[[2]string]int{}
	for i := range tests {
		test := &tests[i]
		test.Name = address().ReplaceAllString(strings.ReplaceAll(test.Name, job.Root, ""), "")
		key := [2]string{test.Path, test.Name}
		if seen[key]++; seen[key] > 1 {
			test.Name = fmt.Sprintf("%s (#%d)", test.Name, seen[key])
		}
	}
}

// AddBroken records the first error of each file.
func AddBroken(job *harness.Job, report *harness.Report, file, message string) {
	if !slices.ContainsFunc(report.Broken, func(broken harness.Broken) bool { return broken.Path == file }) {
		report.Broken = append(report.Broken, harness.Broken{Path: file, Message: Message(job, message)})
	}
}

// AddCompileErrors records the files that did not compile. The compiler's relative paths start in the folder dir of the root.
func AddCompileErrors(job *harness.Job, report *harness.Report, runnerName, dir, output string) {
	// The root's own path may have spaces, at which the parsers would split it.
	const root = "/chainguard-root/"
	output = strings.NewReplacer(job.Root+string(filepath.Separator), root, filepath.ToSlash(job.Root)+"/", root).Replace(output)
	for _, failure := range runner.CompileErrors(runnerName, output) {
		file := filepath.Join(job.Root, dir, failure.File)
		if _, rel, ok := strings.Cut(failure.File, root); ok {
			file = filepath.Join(job.Root, rel)
		} else if filepath.IsAbs(failure.File) {
			file = failure.File
		}
		AddBroken(job, report, Path(job, file), strings.ReplaceAll(failure.Message, root, ""))
	}
}

// NoCoverage records why coverage that the job asked for was not measured. Of a run that stopped early, that goes without saying.
func NoCoverage(job *harness.Job, report *harness.Report, why, remedy string) {
	if len(job.Cover) > 0 && !report.Incomplete {
		what := "which changed lines ran in " + words.Some(job.Cover, 3, ", ")
		report.Gaps = append(report.Gaps, diagnostic.Gap{What: what, Why: why, Remedy: remedy})
	}
}

// Classes returns the classes to which a job is narrowed, or nil if it is not narrowed or one of them is not known.
// A test's name starts with its class, and ofFile returns the class that a test file holds, or "".
func Classes(job *harness.Job, ofFile func(file string) string) []string {
	var classes []string
	for _, file := range job.Files {
		classes = append(classes, ofFile(file))
	}
	for _, test := range job.Tests {
		end := strings.IndexAny(test.Name, ".:$+")
		if end < 0 || !textfile.IsFile(filepath.Join(job.Root, test.Path)) {
			return nil
		}
		classes = append(classes, test.Name[:end])
	}
	if len(job.RelatedTo) > 0 || slices.ContainsFunc(classes, isNoIdentifier) {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(classes)))
}

func isNoIdentifier(name string) bool {
	const maxASCII = 127
	return name == "" || strings.ContainsFunc(name, func(r rune) bool { return r > maxASCII || words.Separates(r) })
}
