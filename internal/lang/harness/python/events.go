package python

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"chainguard/internal/base/process"
	"chainguard/internal/lang/harness"
)

// An event is one line that the probe wrote. Each process has its own file.
type event struct {
	Kind, Path, Name, Message string
	Status                    harness.Status
	Line                      int
	Complete                  bool

	// Ranges holds the first and last line of each statement.
	Ranges [][2]int
}

// Statuses that only the probe uses.
const (
	started harness.Status = "started"
	rerun   harness.Status = "rerun"
)

type testKey struct{ path, name string }

// An observation is the sum of a run's events.
type observation struct {
	harness.Report
	sessions int
	index    map[testKey]int
	retried  map[testKey]bool

	lines      map[string]map[int]bool
	statements map[string][][2]int

	// notes holds the events of every other kind.
	notes map[string][]event
}

func readEvents(folder string, result process.Result) (*observation, error) {
	o := &observation{
		index: map[testKey]int{}, retried: map[testKey]bool{},
		lines: map[string]map[int]bool{}, statements: map[string][][2]int{}, notes: map[string][]event{},
	}
	o.Process = result
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, err
		}
		o.addProcess(content)
	}
	o.Tests = slices.DeleteFunc(o.Tests, func(test harness.Test) bool { return test.Status == started })
	for i, test := range o.Tests {
		if test.Status == harness.Passed && o.retried[testKey{test.Path, test.Name}] {
			o.Tests[i].Status = harness.Flaky
		}
	}
	o.Incomplete = o.Incomplete || o.sessions == 0 || result.TimedOut
	return o, nil
}

func (o *observation) addProcess(content []byte) {
	var inSession bool
	var last event
	for line := range bytes.Lines(content) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			o.Incomplete = true // the disk was full
			continue
		}
		switch e.Kind {
		case "start":
			o.sessions++
			inSession = true
		case "end":
			inSession = false
			o.Incomplete = o.Incomplete || !e.Complete
		case "test":
			last = e
			o.addTest(e)
		case "broken":
			o.addBroken(e.Path, e.Message)
		case "line":
			if o.lines[e.Path] == nil {
				o.lines[e.Path] = map[int]bool{}
			}
			o.lines[e.Path][e.Line] = true
		case "statements":
			o.statements[e.Path] = e.Ranges
		default:
			o.notes[e.Kind] = append(o.notes[e.Kind], e)
		}
	}
	o.Incomplete = o.Incomplete || inSession
	if inSession && last.Status == started && !o.Process.TimedOut {
		o.addTest(event{Path: last.Path, Name: last.Name, Status: harness.Failed, Message: "Python exited during this test"})
	}
}

func (o *observation) addBroken(path, message string) {
	if !slices.ContainsFunc(o.Broken, func(b harness.Broken) bool { return b.Path == path }) {
		o.Broken = append(o.Broken, harness.Broken{Path: path, Message: message})
	}
}

// addTest keeps the most significant status of a test's phases, its subtests and its runs under several interpreters.
func (o *observation) addTest(e event) {
	key := testKey{e.Path, e.Name}
	if e.Status == rerun {
		o.retried[key] = true
		return
	}
	weights := []harness.Status{started, harness.Skipped, harness.Passed, harness.Failed}
	i, known := o.index[key]
	if !known {
		i = len(o.Tests)
		o.index[key] = i
		o.Tests = append(o.Tests, harness.Test{Path: e.Path, Name: e.Name, Status: started})
	}
	test := &o.Tests[i]
	if slices.Index(weights, e.Status) > slices.Index(weights, test.Status) {
		test.Status = e.Status
	}
	test.Message = cmp.Or(test.Message, e.Message)
}
