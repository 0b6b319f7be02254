package node

import (
	"cmp"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/runner"
)

// bunEnvironment has Bun write JUnit XML and lcov. It cannot be narrowed from outside, so it always runs the whole suite.
func (a *attempt) bunEnvironment() []string {
	dir := filepath.Join(a.root, a.job.Dir)
	if !slices.ContainsFunc(runner.Selections(a.job.Command, dir), func(s runner.Selection) bool { return s.Program == "bun test" }) {
		return nil
	}
	if strings.ContainsAny(a.scratch, " \t") {
		return []string{"CI=true"} // Bun splits its options at every space
	}
	options := []string{"--preload=" + a.script("bun.cjs"), "--reporter=junit", "--reporter-outfile=" + filepath.Join(a.scratch, "bun.xml")}
	config, _ := textfile.Read(filepath.Join(dir, "bunfig.toml"), maxSourceBytes)
	// The config wins over options: it would apply its threshold, or have the report written into the project.
	if len(a.statements) > 0 && !words.ContainsAny(string(config), "coverageThreshold", "coverageDir", "coverageReporter") {
		options = append(options, "--coverage", "--coverage-reporter=lcov", "--coverage-dir="+a.scratch)
	}
	// Only under CI does Bun refuse to write a missing snapshot.
	return []string{"CI=true", "BUN_OPTIONS=" + strings.TrimSpace(filepath.ToSlash(strings.Join(options, " "))+" "+os.Getenv("BUN_OPTIONS"))}
}

// A bunSuite is a file or a describe block in Bun's JUnit XML. Its class names differ between versions, and its nesting does not.
type bunSuite struct {
	Name   string     `xml:"name,attr"`
	Suites []bunSuite `xml:"testsuite"`
	Cases  []struct {
		Name    string    `xml:"name,attr"`
		Skipped *struct{} `xml:"skipped"`
		Failure *struct {
			Message string `xml:"message,attr"`
		} `xml:"failure"`
	} `xml:"testcase"`
}

// addBunReports turns what Bun wrote into records. Each start of Bun overwrites it, so it speaks of the last.
func (a *attempt) addBunReports() {
	starts := a.all(kindBun)
	text, err := os.ReadFile(filepath.Join(a.scratch, "bun.xml"))
	var report bunSuite
	if len(starts) == 0 || err != nil || xml.Unmarshal(text, &report) != nil {
		return
	}
	dir := starts[len(starts)-1].File
	a.addBunErrors(dir)
	for _, file := range report.Suites {
		a.addBunSuite(filepath.Join(dir, file.Name), "", file)
	}
	a.records = append(a.records, record{Kind: kindEnd, Incomplete: strings.Contains(a.report.Process.Output, "\nBailed out after ")})
	a.addBunCoverage(dir, len(starts))
}

func (a *attempt) addBunSuite(file, prefix string, suite bunSuite) {
	for _, c := range suite.Cases {
		r := record{Kind: kindTest, File: file, Name: prefix + c.Name, Status: harness.Passed}
		if c.Failure != nil {
			r.Status = harness.Failed
			r.Message = c.Failure.Message
		} else if c.Skipped != nil {
			r.Status = harness.Skipped
		}
		// These stand for the file and for a hook.
		if c.Failure != nil && (c.Name == "(unhandled error)" || c.Name == "(unnamed)") {
			r.Kind = kindBroken
		}
		a.records = append(a.records, r)
	}
	for _, inner := range suite.Suites {
		a.addBunSuite(file, prefix+inner.Name+" > ", inner)
	}
}

// addBunErrors finds the files that did not load, which the XML may leave out.
func (a *attempt) addBunErrors(dir string) {
	var file string
	pending := false
	for line := range strings.Lines(a.report.Process.Output) {
		line = strings.TrimSpace(line)
		name, isHeading := strings.CutSuffix(strings.TrimPrefix(line, "::group::"), ":")
		if isHeading && textfile.IsFile(filepath.Join(dir, name)) {
			file = filepath.Join(dir, name)
		}
		pending = pending || line == "# Unhandled error between tests"
		if kind, _, _ := strings.Cut(line, ": "); pending && strings.HasSuffix(strings.ToLower(kind), "error") && !strings.Contains(kind, " ") {
			a.records = append(a.records, record{Kind: kindBroken, File: cmp.Or(file, dir), Message: line})
			pending = false
		}
	}
}

func (a *attempt) addBunCoverage(dir string, starts int) {
	text, err := os.ReadFile(filepath.Join(a.scratch, "lcov.info"))
	if err != nil || starts > 1 {
		a.records = append(a.records, record{
			Kind: kindDoubt, Message: "Bun measures only if it is started once, and bunfig.toml sets no coverage threshold, folder or reporter",
		})
	}
	var r record
	for line := range strings.Lines(string(text)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":"); key {
		case "SF":
			r = record{Kind: kindLines, File: filepath.Join(dir, value)}
		case "DA":
			place, hits, _ := strings.Cut(value, ",")
			number, _ := strconv.Atoi(place)
			r.Lines = append(r.Lines, number)
			if hits != "0" {
				r.Ran = append(r.Ran, number)
			}
		case "end_of_record":
			a.records = append(a.records, r)
		}
	}
}
