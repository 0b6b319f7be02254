package gotest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
)

// packageTest names a failure of a package that is no single test's, as in TestMain or an init function.
const packageTest = "(package)"

const maxMessage = 2000

// An event is a line of `go test -json`.
type event struct {
	Action, Package, Test, Output, ImportPath, FailedBuild string
}

// events turns the lines into a report.
type events struct {
	run    *testRun
	report *harness.Report

	// tested has the folders of the packages in which a test ran.
	tested []string

	// crashes are those that a rerun has yet to get past. only is the package of that rerun, and done has the files that were read.
	crashes []crash
	only    string
	done    map[string]bool

	packages    map[string]*packageState
	buildOutput map[string]string
}

// A crash is a test that ended its package's run.
type crash struct{ dir, test string }

func (c crash) pattern() string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(c.test), "/", "$/^") + "$"
}

type packageState struct {
	// order has the tests as they started. output is the package's own under "".
	order   []string
	status  map[string]harness.Status
	output  map[string]string
	running map[string]bool

	// crashed is set once a panic was printed, and panicked is the test in whose output that was.
	crashed  bool
	panicked string
}

func (e *events) read(path string) {
	if e.done[path] {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	e.done[path] = true
	e.packages = map[string]*packageState{}
	e.buildOutput = map[string]string{}
	for reader := bufio.NewReader(file); err == nil; {
		var line string
		line, err = reader.ReadString('\n')
		var next event
		// A task runner may put its own prefix before each line.
		if start := strings.Index(line, `{"`); start >= 0 && json.Unmarshal([]byte(line[start:]), &next) == nil {
			e.add(next)
		} else if fields := strings.Fields(line); len(fields) == 4 && fields[0] == "FAIL" && fields[3] == "failed]" {
			e.add(event{Action: "fail", Package: fields[1], FailedBuild: fields[1]}) // before Go 1.24
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.packages)) {
		e.report.Incomplete = true
		e.finish(name, false)
	}
}

func (e *events) add(next event) {
	if next.Action == "build-output" && len(e.buildOutput[next.ImportPath]) < maxMessage && !strings.HasPrefix(next.Output, "# ") {
		e.buildOutput[next.ImportPath] += next.Output
	}
	if next.Package == "" || (e.only != "" && next.Package != e.run.importPath(e.only)) {
		return
	}
	p := e.packages[next.Package]
	if p == nil {
		p = &packageState{status: map[string]harness.Status{}, output: map[string]string{}, running: map[string]bool{}}
		e.packages[next.Package] = p
	}
	status := map[string]harness.Status{"pass": harness.Passed, "fail": harness.Failed, "skip": harness.Skipped}[next.Action]
	switch {
	case next.Action == "output":
		p.addOutput(next, e.run.Root)
	case next.Test != "":
		p.addStep(next, status)
	case status == harness.Failed && (next.FailedBuild != "" || words.ContainsAny(p.output[""], "[build failed]", "[setup failed]")):
		delete(e.packages, next.Package)
		// ./... passes over a package that is not for this system, and it is only our narrowing that names it.
		if message := e.buildOutput[next.FailedBuild]; !e.run.narrowed || !strings.Contains(message, "build constraints exclude all") {
			e.report.Broken = append(e.report.Broken, harness.Broken{Path: e.run.folderOf(next.Package, e.run.Dir), Message: message})
		}
	case status != "":
		e.finish(next.Package, status == harness.Failed)
	}
}

func (p *packageState) addOutput(next event, root string) {
	text := strings.TrimSpace(next.Output)
	if words.HasAnyPrefix(next.Output, "panic: ", "fatal error: ") {
		p.panicked = next.Test
		p.crashed = true
	} else if p.crashed && next.Test == p.panicked {
		// Of a stack trace, only the project's own lines help.
		place, own := strings.CutPrefix(text, filepath.ToSlash(root)+"/")
		if !own {
			return
		}
		text, _, _ = strings.Cut(place, " +0x")
	}
	if len(p.output[next.Test]) < maxMessage && !words.HasAnyPrefix(text, "=== ", "--- FAIL", "--- PASS", "--- SKIP", "coverage: ") {
		p.output[next.Test] += text + "\n"
	}
}

func (p *packageState) addStep(next event, status harness.Status) {
	switch next.Action {
	case "run":
		if p.status[next.Test] == "" {
			p.order = append(p.order, next.Test)
		}
		p.running[next.Test] = true
	case "cont":
		p.running[next.Test] = true
	case "pause":
		p.running[next.Test] = false
	}
	if status != "" {
		delete(p.running, next.Test)
		// A program that a test starts may print a panic too. After a real one, tests only fail.
		p.crashed = p.crashed && status == harness.Failed
		// With -count, or in a package and its external tests, one name has several results.
		if p.status[next.Test] != harness.Failed {
			p.status[next.Test] = status
		}
	}
}

// finish reports a package's tests.
func (e *events) finish(importPath string, failed bool) {
	p := e.packages[importPath]
	delete(e.packages, importPath)
	if len(p.order) == 0 && !failed && e.only == "" {
		return
	}
	dir := e.run.folderOf(importPath, e.run.Dir)
	e.tested = append(e.tested, dir)
	stoppedEarly := len(p.running) > 0 || (failed && (p.crashed || len(p.order) == 0))
	if failed {
		p.blameCrash()
	}
	if culprit := p.culprit(); stoppedEarly && culprit != "" {
		e.crashes = append(e.crashes, crash{dir, culprit})
	} else if stoppedEarly {
		e.report.Incomplete = true
	}
	p.skipEmptyParents()
	for _, name := range p.order {
		test := harness.Test{Path: e.run.fileOf(dir, name), Name: name, Status: p.status[name]}
		if test.Status == harness.Failed {
			test.Message = p.messageOf(name)
		}
		isKnown := func(known harness.Test) bool { return known.Name == test.Name && known.Path == test.Path }
		if test.Status != "" && (e.only == "" || !slices.ContainsFunc(e.report.Tests, isKnown)) {
			e.report.Tests = append(e.report.Tests, test)
		}
	}
}

// messageOf is empty for a test that fails only with its subtests.
func (p *packageState) messageOf(name string) string {
	if slices.ContainsFunc(p.order, func(other string) bool {
		return p.status[other] == harness.Failed && strings.HasPrefix(other, name+"/")
	}) {
		own, _, _ := strings.Cut(p.output[name], "panic: ")
		return own
	}
	if top, _, _ := strings.Cut(name, "/"); p.panicked == top && p.output[name] == "" {
		return p.output[top] // a panic is printed after the outermost test
	} else if name == packageTest {
		return cmp.Or(p.output[name], p.output[""])
	}
	return p.output[name]
}

// culprit returns the test that ended the package's run, or "". It is the last to have started of those that failed with it.
func (p *packageState) culprit() string {
	for _, name := range slices.Backward(p.order) {
		inPanic := p.crashed && strings.HasPrefix(name+"/", p.panicked+"/")
		if p.status[name] == harness.Failed && (inPanic || p.running[name]) && !strings.Contains(p.output[name], "panic: test timed out") {
			return name
		}
	}
	return ""
}

// blameCrash finds what failed if the package ended in the middle of a test, or failed with no failing test.
func (p *packageState) blameCrash() {
	hasFailure := slices.Contains(slices.Collect(maps.Values(p.status)), harness.Failed)
	if hasFailure && (len(p.running) == 0 || p.panicIsReported()) {
		return
	}
	var running []string
	for _, name := range p.order {
		if p.running[name] {
			running = append(running, name)
		}
	}
	// Of tests that ran in parallel, any may have been the cause.
	isAlone := len(running) > 0 && !slices.ContainsFunc(running, func(name string) bool {
		return !strings.HasPrefix(running[len(running)-1]+"/", name+"/")
	})
	if !isAlone {
		for _, name := range running {
			p.output[packageTest] += p.output[name]
		}
		running = []string{packageTest}
		p.order = append(p.order, packageTest)
	}
	for _, name := range running {
		p.status[name] = harness.Failed
	}
}

func (p *packageState) panicIsReported() bool {
	return slices.ContainsFunc(p.order, func(name string) bool {
		return p.status[name] == harness.Failed && strings.Contains(p.output[name], "panic: ")
	})
}

// skipEmptyParents marks a test as skipped if all its subtests were. Go says that it passed.
func (p *packageState) skipEmptyParents() {
	hasSubtests, ranSubtests := map[string]bool{}, map[string]bool{}
	for _, name := range slices.Backward(p.order) {
		if hasSubtests[name] && !ranSubtests[name] && p.status[name] == harness.Passed {
			p.status[name] = harness.Skipped
		}
		for end, c := range name {
			if c == '/' {
				hasSubtests[name[:end]] = true
				ranSubtests[name[:end]] = ranSubtests[name[:end]] || p.status[name] != harness.Skipped
			}
		}
	}
}
