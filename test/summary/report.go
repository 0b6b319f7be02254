package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

// An event is one line of "go test -json"; see "go doc test2json".
type event struct {
	Action  string
	Package string
	Test    string // empty for the package itself
	Output  string
}

// A report collects the results of a run.
type report struct {
	out     io.Writer
	running map[string]map[string][]string // output lines by package and test, until the test ends
	passed  int
	failed  []string
	skipped map[string][]string // tests by reason
}

// summarize prints results as the events arrive, and the totals at the end.
func summarize(events io.Reader, out io.Writer) error {
	r := report{out: out, running: map[string]map[string][]string{}, skipped: map[string][]string{}}
	lines := bufio.NewReader(events)
	for {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) == nil {
			r.add(e)
		} else {
			r.print(string(line))
		}
		if errors.Is(err, io.EOF) {
			r.printTotals()
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (r *report) add(e event) {
	if r.running[e.Package] == nil {
		r.running[e.Package] = map[string][]string{}
	}
	tests := r.running[e.Package]
	switch e.Action {
	case "build-output":
		r.print(e.Output)
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") {
			tests[e.Test] = append(tests[e.Test], e.Output)
		}
	case "pass", "fail", "skip":
		output := tests[e.Test]
		delete(tests, e.Test)
		if e.Test == "" {
			r.endPackage(e, output)
		} else {
			r.endTest(e, output)
		}
	}
}

func (r *report) endTest(e event, output []string) {
	name := e.Package + "." + e.Test
	switch e.Action {
	case "pass":
		r.passed++
	case "fail":
		r.failed = append(r.failed, name)
		r.print(output...)
	case "skip":
		reason := skipReason(output)
		r.skipped[reason] = append(r.skipped[reason], name)
	}
}

func (r *report) endPackage(e event, output []string) {
	if e.Action == "pass" && len(output) > 0 {
		r.print(output[len(output)-1])
	}
	if e.Action != "fail" {
		return
	}
	// A time-out or a crash leaves tests that never ended, and its stack trace is in their output.
	unfinished := r.running[e.Package]
	for _, test := range slices.Sorted(maps.Keys(unfinished)) {
		r.print(unfinished[test]...)
	}
	r.print(output...)
	if !slices.ContainsFunc(r.failed, func(name string) bool { return strings.HasPrefix(name, e.Package+".") }) {
		r.failed = append(r.failed, e.Package)
	}
}

var logLine = regexp.MustCompile(`^\s+(\w+\.go):\d+: (\S.*)`)

// skipReason is the last message that a test logged. testscript logs its whole script after that.
func skipReason(output []string) string {
	for _, line := range slices.Backward(output) {
		if match := logLine.FindStringSubmatch(line); match != nil && match[1] != "testscript.go" {
			return match[2]
		}
	}
	return "no reason given"
}

func (r *report) printTotals() {
	skipped := 0
	for _, reason := range slices.Sorted(maps.Keys(r.skipped)) {
		tests := r.skipped[reason]
		skipped += len(tests)
		r.print(fmt.Sprintf("\nSkipped %s: %s\n    %s\n", words.Count(len(tests), "test"), reason, words.Some(tests, 3, "\n    ")))
	}
	if len(r.failed) > 0 {
		r.print("\nFailed:\n    ", strings.Join(r.failed, "\n    "), "\n")
	}
	r.print(fmt.Sprintf("\n%d passed, %d failed, %d skipped\n", r.passed, len(r.failed), skipped))
}

func (r *report) print(text ...string) {
	_, _ = io.WriteString(r.out, strings.Join(text, ""))
}
