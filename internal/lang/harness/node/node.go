// Package node has the harnesses for JavaScript's test runners.
//
// A test command is usually a package script, to which options cannot be added. So every Node process of the run
// preloads scripts/preload.cjs, which recognises a runner, adapts it from inside, and appends its findings to a log.
package node

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/project"
)

//go:embed scripts
var scripts embed.FS

// The harnesses differ only in name, since one script may start several runners.
var (
	Jest     = harness.Harness{Runner: "jest", Run: run, Prepare: linkPackages}
	Vitest   = harness.Harness{Runner: "vitest", Run: run, Prepare: linkPackages}
	Mocha    = harness.Harness{Runner: "mocha", Run: run, Prepare: linkPackages}
	NodeTest = harness.Harness{Runner: "node --test", Run: run, Prepare: linkPackages}
	Bun      = harness.Harness{Runner: "bun test", Run: run, Prepare: linkPackages}
)

func run(ctx context.Context, job *harness.Job) (*harness.Report, error) {
	if job.InCopy() {
		return runOnOwnBuilds(ctx, job)
	}
	done, err := runSelected(ctx, job)
	if err != nil {
		return nil, err
	}
	return done.report, nil
}

// runSelected runs the whole suite if narrowing lost tests, as when they are compiled first or defined in a helper.
func runSelected(ctx context.Context, job *harness.Job) (*attempt, error) {
	done, err := runOnce(ctx, job)
	if err != nil || done.report.Process.TimedOut || !done.lostTests() {
		return done, err
	}
	whole := *job
	whole.Files = nil
	whole.Tests = nil
	whole.RelatedTo = nil
	return runOnce(ctx, &whole)
}

// An attempt is one run of the job's command.
type attempt struct {
	job *harness.Job

	// root, origin and scratch have their links resolved, as the paths that Node reports do.
	root, origin, scratch string

	// statements has an entry for each file to cover that could be parsed.
	statements map[string][]statement

	records []record
	report  *harness.Report
}

func runOnce(ctx context.Context, job *harness.Job) (*attempt, error) {
	scratch, err := os.MkdirTemp(job.Scratch, "node")
	if err != nil {
		return nil, err
	}
	a := &attempt{
		job: job, root: project.Resolve(job.Root), origin: project.Resolve(job.Origin), scratch: project.Resolve(scratch),
		report: &harness.Report{},
	}
	a.findStatements(ctx)
	if err := a.writeScripts(); err != nil {
		return nil, err
	}
	if a.report.Process, err = job.Exec(ctx, a.command(job.Command), a.environment()...); err != nil {
		return nil, err
	}
	if err := a.readRecords(); err != nil {
		return nil, err
	}
	a.addBunReports()
	a.addResults()
	a.addCoverage(ctx)
	a.addIsolation()
	return a, nil
}

// script returns the path of an injected file. Runners and loaders leave what is in a node_modules untransformed.
func (a *attempt) script(name string) string {
	return filepath.Join(a.scratch, "node_modules", "chainguard", name)
}

func (a *attempt) writeScripts() error {
	files, err := fs.Sub(scripts, "scripts")
	if err != nil {
		return err
	}
	if err := os.CopyFS(a.script(""), files); err != nil {
		return err
	}
	cover := map[string][]statement{}
	for file, statements := range a.statements {
		cover[filepath.Join(a.root, file)] = statements
	}
	settings, err := json.Marshal(map[string]any{
		"root": a.root, "origin": a.origin, "scratch": a.scratch, "cache": project.Resolve(a.job.Cache),
		"files": a.absolute(a.testFiles()), "related": a.absolute(a.job.RelatedTo), "cover": cover,
	})
	if err != nil {
		return err
	}
	return os.WriteFile(a.script("job.json"), settings, 0o600)
}

// testFiles lists the files to narrow to. A single test runs with the rest of its file, on which it may depend.
func (a *attempt) testFiles() []string {
	files := slices.Clone(a.job.Files)
	for _, test := range a.job.Tests {
		files = append(files, test.Path)
	}
	return files
}

func (a *attempt) absolute(files []string) (paths []string) {
	for _, file := range files {
		paths = append(paths, filepath.Join(a.root, file))
	}
	return paths
}

func (a *attempt) lostTests() bool {
	if !a.has(kindStart) {
		return false
	}
	seen := map[string]bool{}
	for _, test := range a.report.Tests {
		seen[test.Path] = true
	}
	for _, file := range a.report.Broken {
		seen[file.Path] = true
	}
	exists := func(file string) bool { return textfile.Exists(a.root, file) }
	if len(seen) == 0 {
		return len(a.job.RelatedTo) > 0 || slices.ContainsFunc(a.testFiles(), exists)
	}
	return slices.ContainsFunc(a.job.Tests, func(test harness.Test) bool { return !seen[test.Path] && exists(test.Path) })
}

func (a *attempt) preloadOption() string {
	return "--require " + strconv.Quote(a.script("preload.cjs"))
}

// command keeps the preload in a line that sets NODE_OPTIONS itself. scripts/children.cjs does so for package scripts.
func (a *attempt) command(line string) string {
	if platform.Windows {
		return line
	}
	return regexp.MustCompile(`(^|[\s;&(])NODE_OPTIONS=`).ReplaceAllStringFunc(line, func(start string) string {
		return start + words.ShellWord(a.preloadOption()+" ")
	})
}

func (a *attempt) environment() []string {
	return append(a.bunEnvironment(),
		"NODE_OPTIONS="+strings.TrimSpace(a.preloadOption()+" "+os.Getenv("NODE_OPTIONS")),
		"CHAINGUARD_INSIDE_RUNNER=",
		"BABEL_CACHE_PATH="+filepath.Join(a.job.Cache, "babel.json"),
		// Nothing is downloaded or installed.
		"npm_config_yes=false", "npm_config_update_notifier=false", "pnpm_config_verify_deps_before_run=false",
		"COREPACK_ENABLE_NETWORK=0", "COREPACK_ENABLE_AUTO_PIN=0",
	)
}
