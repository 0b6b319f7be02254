package node

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
)

// The kinds of record that the scripts write.
const (
	kindStart   = "start"   // a runner was recognised
	kindEnd     = "end"     // it has reported its results
	kindTest    = "test"    // one test's result
	kindBroken  = "broken"  // a file did not load, or failed outside its tests
	kindLoaded  = "loaded"  // one of the project's files was loaded
	kindLines   = "lines"   // the lines of a file that could be measured, and those that ran
	kindDoubt   = "doubt"   // coverage is incomplete, for one file or without a file for all
	kindBegan   = "began"   // a program that may run covered files was started
	kindEnded   = "ended"   // a thread has reported its coverage
	kindRefused = "refused" // a write from a copy into the user's tree was refused
	kindBun     = "bun"     // Bun's runner started in a folder
)

// A record is one line of the log. File is absolute.
type record struct {
	Kind, File, Name, Message, ID string
	Status                        harness.Status
	Lines, Ran                    []int
	Incomplete, Mapped            bool
}

func (a *attempt) readRecords() error {
	log, err := os.ReadFile(filepath.Join(a.scratch, "records.jsonl"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range bytes.Lines(log) {
		var r record
		if json.Unmarshal(line, &r) != nil {
			// A process was killed while it wrote.
			a.report.Incomplete = true
			continue
		}
		a.records = append(a.records, r)
	}
	return nil
}

func (a *attempt) all(kind string) []record {
	return slices.DeleteFunc(slices.Clone(a.records), func(r record) bool { return r.Kind != kind })
}

func (a *attempt) has(kind string) bool {
	return slices.ContainsFunc(a.records, func(r record) bool { return r.Kind == kind })
}

// relative returns a path as reports have it. One outside the tree stays as it is.
func (a *attempt) relative(file string) string {
	if inside, ok := project.Within(a.root, file); ok {
		return inside
	}
	return filepath.ToSlash(file)
}

// portable removes the tree's own path from text, so that it is the same in a copy.
func (a *attempt) portable(text string) string {
	return strings.NewReplacer(a.root+string(filepath.Separator), "", a.root, ".").Replace(text)
}

func (a *attempt) addResults() {
	report := a.report
	uses := map[[2]string]int{}
	for _, r := range a.all(kindTest) {
		test := harness.Test{Path: a.relative(r.File), Name: a.portable(r.Name), Status: r.Status, Message: a.portable(r.Message)}
		key := [2]string{test.Path, test.Name}
		if uses[key]++; uses[key] > 1 {
			test.Name += fmt.Sprintf(" #%d", uses[key])
		}
		report.Tests = append(report.Tests, test)
	}
	for _, r := range a.all(kindBroken) {
		file := a.relative(r.File)
		if !slices.ContainsFunc(report.Broken, func(b harness.Broken) bool { return b.Path == file }) {
			report.Broken = append(report.Broken, harness.Broken{Path: file, Message: a.portable(r.Message)})
		}
	}

	ends := a.all(kindEnd)
	report.Incomplete = report.Incomplete || len(ends) == 0 || len(ends) < len(a.all(kindStart)) ||
		slices.ContainsFunc(ends, func(r record) bool { return r.Incomplete }) ||
		// In `jest && mocha`, a failure in the first keeps the second from starting.
		(report.Process.Exit != 0 && len(ends) < len(runner.Selections(a.job.Command, filepath.Join(a.root, a.job.Dir))))
	if !a.has(kindStart) && report.Process.Exit == 0 {
		a.addGap("each test's result", "the command started no runner that could be reached through NODE_OPTIONS",
			"Run the tests on this machine, without a task cache and without replacing NODE_OPTIONS.")
	}
}

func (a *attempt) addIsolation() {
	if !a.job.InCopy() {
		return
	}
	for _, r := range a.all(kindLoaded) {
		if project.IsWithin(a.root, r.File) {
			a.report.Isolation = harness.Isolated
		} else if file, ok := project.Within(a.origin, r.File); ok {
			a.leak("a run in a copy loaded "+file+" from the project's own folder", "Import it by a relative path, or as a workspace package.")
			return
		}
	}
	if refused := a.all(kindRefused); len(refused) > 0 && a.report.Process.Exit != 0 {
		file, _ := project.Within(a.origin, refused[0].File)
		a.leak("a run in a copy was kept from writing to "+file, "Move steps that install or generate packages out of the test command.")
	}
}

func (a *attempt) leak(why, remedy string) {
	a.report.Isolation = harness.Leaked
	a.addGap("a run in a copy", why, remedy)
}

func (a *attempt) addGap(what, why, remedy string) {
	a.report.Gaps = append(a.report.Gaps, diagnostic.Gap{What: what, Why: why, Remedy: remedy})
}
