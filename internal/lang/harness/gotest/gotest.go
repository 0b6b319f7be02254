// Package gotest is the harness for `go test`.
package gotest

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/process"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
)

//go:embed go.sh
var shimScript string

// Harness returns the harness. It never takes a result from Go's cache, which does not see what a test's child processes read.
func Harness() harness.Harness { return harness.Harness{Runner: "go test", Run: run} }

// A testRun is one job.
type testRun struct {
	*harness.Job
	*tree
	selection

	// resolved is the command followed by the scripts behind it.
	resolved string

	// records has a folder for each start of go test, with its events and its coverage.
	records string

	// skip is the pattern of the tests that crashed a package.
	skip string
}

func run(ctx context.Context, job *harness.Job) (*harness.Report, error) {
	r := &testRun{Job: job, tree: newTree(job.Root), records: filepath.Join(job.Scratch, "records")}
	r.resolved = runner.Resolve(job.Command, r.abs(job.Dir))
	if r.selection = r.choose(ctx); r.narrowed && len(r.packages) == 0 {
		return &harness.Report{}, nil
	}
	if err := os.Mkdir(r.records, 0o700); err != nil {
		return nil, err
	}
	report := &harness.Report{}
	found := &events{run: r, report: report, done: map[string]bool{}}
	var err error
	if report.Process, err = r.start(ctx, found); err != nil {
		return nil, err
	}
	if err := r.runPastCrashes(ctx, found); err != nil {
		return nil, err
	}
	if strings.Contains(r.resolved+r.recorded("args"), "failfast") && report.Process.Exit != 0 {
		report.Incomplete = true
	}
	r.readCoverage(report, found.tested)
	if job.InCopy() {
		report.Isolation = r.isolation()
	}
	return report, nil
}

// start runs the command once, and reads the events that it adds.
func (r *testRun) start(ctx context.Context, found *events) (process.Result, error) {
	through := r.throughShim
	if platform.Windows || choosesOwnGo(r.resolved) {
		through = r.throughGoFlags
	}
	ended, err := through(ctx)
	records, _ := os.ReadDir(r.records)
	for _, record := range records {
		found.read(filepath.Join(r.records, record.Name(), "events"))
	}
	return ended, err
}

// runPastCrashes runs a package again without the test that crashed it. Otherwise one old panic would hide all the tests after it.
func (r *testRun) runPastCrashes(ctx context.Context, found *events) error {
	const maxReruns = 4
	skipped := map[string][]string{}
	for reruns := 0; len(found.crashes) > 0; reruns++ {
		next := found.crashes[0]
		found.crashes = found.crashes[1:]
		if reruns == maxReruns || found.report.Process.TimedOut || slices.Contains(skipped[next.dir], next.pattern()) {
			found.report.Incomplete = true
			return nil
		}
		found.report.CoverageLacks = next.test + ", which crashed"
		skipped[next.dir] = append(skipped[next.dir], next.pattern())
		r.skip = strings.Join(skipped[next.dir], "|")
		r.packages = []string{next.dir}
		found.only = next.dir
		before := len(found.tested)
		if _, err := r.start(ctx, found); err != nil {
			return err
		}
		found.report.Incomplete = found.report.Incomplete || len(found.tested) == before
	}
	return nil
}

// choosesOwnGo reports whether a command finds go in another way than through our PATH.
func choosesOwnGo(command string) bool {
	return regexp.MustCompile(`(^|[\s;&|])(mise|asdf|nix|nix-shell|devbox|pixi|hermit) |/go test\b`).MatchString(command)
}

func (r *testRun) throughShim(ctx context.Context) (process.Result, error) {
	shim := filepath.Join(r.Scratch, "bin")
	script := fmt.Sprintf("#!/bin/sh\nshim=%s records=%s run=%s skip=%s coverpkg=%s\npackages() { case $1 in\n",
		words.ShellWord(shim), words.ShellWord(r.records), words.ShellWord(r.pattern()), words.ShellWord(r.skip),
		words.ShellWord(r.coverPackages()))
	byModule := r.byModule(r.packages)
	for _, dir := range slices.Sorted(maps.Keys(byModule)) {
		script += fmt.Sprintf("%s) echo %s ;;\n", words.ShellWord(r.abs(dir)), words.ShellWord(strings.Join(byModule[dir], " ")))
	}
	if err := os.MkdirAll(shim, 0o700); err != nil {
		return process.Result{}, err
	}
	if err := os.WriteFile(filepath.Join(shim, "go"), []byte(script+"esac; }\n"+shimScript), 0o700); err != nil {
		return process.Result{}, err
	}
	return r.Exec(ctx, r.Command, "PATH="+shim+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// throughGoFlags reaches any go, but every go command of the script sees the flags, and packages cannot be left out.
func (r *testRun) throughGoFlags(ctx context.Context) (process.Result, error) {
	record, err := os.MkdirTemp(r.records, "")
	if err != nil {
		return process.Result{}, err
	}
	own := os.Getenv("GOFLAGS")
	flags := []string{own, "-json", "-count=1"}
	if pattern := r.pattern(); pattern != "" {
		flags = append(flags, "-run="+pattern)
	}
	if r.skip != "" {
		flags = append(flags, "-skip="+r.skip)
	}
	// A second go test would overwrite the first one's profile, and a go build would write a program that measures itself.
	alone := len(runner.Selections(r.Command, r.abs(r.Dir))) == 1 && !words.ContainsAny(r.resolved, "go build", "go install")
	if packages := r.coverPackages(); packages != "" && alone && !strings.Contains(own+r.resolved, "-overlay") {
		flags = append(flags, "-coverpkg="+packages, `"-coverprofile=`+filepath.Join(record, "cover")+`"`)
	}
	if !platform.Windows && !strings.ContainsAny(own, `'"`) {
		flags = append(flags, `"-exec=env 'GOFLAGS=`+own+`'"`) // tests that run go themselves must not see the flags
	}
	output, err := os.Create(filepath.Join(record, "events"))
	if err != nil {
		return process.Result{}, err
	}
	defer output.Close()
	return r.Stream(ctx, output, r.Command, "GOFLAGS="+strings.TrimSpace(strings.Join(flags, " ")))
}

// recorded joins the files of one name from all records.
func (r *testRun) recorded(name string) string {
	var text strings.Builder
	records, _ := os.ReadDir(r.records)
	for _, record := range records {
		content, _ := os.ReadFile(filepath.Join(r.records, record.Name(), name))
		text.Write(content)
	}
	return text.String()
}

// isolation follows from where go test ran, and from where its modules say that their source is.
func (r *testRun) isolation() harness.Isolation {
	dirs := strings.FieldsFunc(r.recorded("dir"), func(c rune) bool { return c == '\n' })
	places := slices.Clone(dirs)
	for _, dir := range dirs {
		places = append(places, localModules(dir)...)
	}
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		places = append(places, work)
	}
	inOrigin := func(place string) bool { return project.IsWithin(r.Origin, project.Resolve(place)) }
	switch {
	case slices.ContainsFunc(places, inOrigin):
		return harness.Leaked
	case len(dirs) == 0, strings.Contains(r.recorded("args"), "-overlay"), strings.Contains(r.resolved, r.Origin):
		return harness.Unproven
	}
	return harness.Isolated
}
