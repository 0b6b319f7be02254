package node

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
)

// installed returns the node_modules with the runners. CHAINGUARD_TEST_NODE_MODULES names one with other versions.
func installed(t *testing.T) string {
	t.Helper()
	testenv.Slow(t, "it starts real test runners")
	testenv.Need(t, "node")
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	dir := cmp.Or(os.Getenv("CHAINGUARD_TEST_NODE_MODULES"), filepath.Join(cache, "chainguard-ci", "js-runners-1", "node_modules"))
	if _, err := os.Stat(dir); err != nil {
		testenv.Missing(t, "no "+dir+": run .ci/run --install-only")
	}
	return dir
}

// newProject writes files into a repository whose node_modules has links to the runners, as pnpm makes it.
func newProject(t *testing.T, script string, files map[string]string) string {
	t.Helper()
	modules := installed(t)
	// Runners write no snapshots under CI anyway, and Jest's cache is kept in the temporary folder.
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("CI", "")
	must(t, os.Unsetenv("CI"))
	all := map[string]string{"package.json": fmt.Sprintf(`{"scripts": {"test": %q}}`, script), ".gitignore": "node_modules\ndist\n"}
	maps.Copy(all, files)
	root := testenv.Tree(t, all)
	must(t, os.MkdirAll(filepath.Join(root, "node_modules", ".bin"), 0o755))
	for _, name := range []string{"jest", "vitest", "mocha", "tsx", "bun", "c8", "nyc", "ts-node", "typescript"} {
		for _, entry := range []string{name, ".bin/" + name} {
			if target, err := filepath.EvalSymlinks(filepath.Join(modules, entry)); err == nil {
				must(t, os.Symlink(target, filepath.Join(root, "node_modules", entry)))
			}
		}
	}
	const commit = "git init -q && git add . && git commit -qm start"
	result, err := harnesstest.Job(t, root, "").Exec(t.Context(), commit, testenv.GitEnvironment()...)
	if err != nil || result.Exit != 0 {
		t.Fatal(err, result.Output)
	}
	return root
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents lists a tree with its files' times, to show any write.
func contents(t *testing.T, root string) (entries []string) {
	t.Helper()
	must(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		if err == nil && !entry.IsDir() {
			file += " " + info.ModTime().String()
		}
		entries = append(entries, file)
		return err
	}))
	return entries
}

func expectResults(t *testing.T, report *harness.Report, want ...string) {
	t.Helper()
	var got []string
	for _, test := range report.Tests {
		got = append(got, fmt.Sprint(stem(test.Path), ": ", test.Name, ": ", test.Status))
	}
	for _, file := range report.Broken {
		got = append(got, stem(file.Path)+": broken")
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || report.Incomplete {
		t.Errorf("got %q\nwant %q\nincomplete: %v, gaps: %v\n%s", got, want, report.Incomplete, report.Gaps, report.Process.Output)
	}
}

// expectCoverage compares a report with the comments "// ran" and "// unrun" in a file.
func expectCoverage(t *testing.T, report *harness.Report, file, source string) {
	t.Helper()
	var want harness.Coverage
	for i, line := range strings.Split(source, "\n") {
		if strings.Contains(line, "// ran") {
			want.Ran = append(want.Ran, i+1)
		} else if strings.Contains(line, "// unrun") {
			want.Unrun = append(want.Unrun, i+1)
		}
	}
	if got, ok := report.Coverage[file]; !ok || !slices.Equal(got.Ran, want.Ran) || !slices.Equal(got.Unrun, want.Unrun) {
		t.Errorf("%s: got %+v, want %+v; gaps: %v", file, got, want, report.Gaps)
	}
}

func expectGap(t *testing.T, report *harness.Report, why string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(report.Gaps), why) {
		t.Errorf("gaps are %v, want one with %q\n%s", report.Gaps, why, report.Process.Output)
	}
}

const price = `const label = 'größe 🙂' // ran

function price(count<: number>) {
  if (count > 100) { // ran
    count -= 10 // unrun
    return count // unrun
  }
  const each = [count].map((n) => // ran
    n * 2) // ran
  return each[0] // ran
}

function refund() {
  return label // unrun
}
`

// A dialect is a runner with a way to write its tests.
type dialect struct {
	name, script, extension, header string
	files                           map[string]string

	// wholeOnly leaves out the narrowed runs in a copy.
	wholeOnly bool
}

func (d dialect) isModule() bool { return d.extension != "js" }

func (d dialect) source(text, exports string) string {
	if d.extension == "ts" {
		text = "interface Unused {\n  size: number\n}\n" + strings.NewReplacer("<:", ":", "number>", "number").Replace(text)
	}
	text = strings.ReplaceAll(text, "<: number>", "")
	if d.isModule() {
		return text + "export { " + exports + " }\n"
	}
	return text + "module.exports = { " + exports + " } // ran\n"
}

func (d dialect) test(names, from, body string) string {
	if d.extension == "mjs" && from[0] == '.' {
		from += ".mjs"
	}
	if d.isModule() {
		return fmt.Sprintf("%s\nimport assert from 'node:assert'\nimport { %s } from '%s'\n%s\n", d.header, names, from, body)
	}
	return fmt.Sprintf("%s\nconst assert = require('node:assert')\nconst { %s } = require('%s')\n%s\n", d.header, names, from, body)
}

// Each script and config asks for something that would hide results or write into the project.
var dialects = []dialect{
	{name: "jest", script: "NODE_OPTIONS=--no-warnings jest --bail --coverage --json --outputFile=out.json test", extension: "js",
		files: map[string]string{"jest.config.js": `module.exports = {cacheDirectory: '.cache', coverageThreshold: {global: {lines: 100}}}`}},
	{name: "vitest", script: "vitest watch --bail 1 --coverage --reporter junit --outputFile out.xml test", extension: "ts",
		header: "import { describe, it, expect } from 'vitest'",
		files:  map[string]string{"vitest.config.mjs": `export default {test: {coverage: {thresholds: {lines: 100}}}}`}},
	{name: "node", script: "node --test --test-reporter=tap --test-reporter-destination=out.tap test/*.mjs", extension: "mjs",
		header: "import { describe, it } from 'node:test'"},
	{name: "mocha with c8", script: "c8 --check-coverage --lines 100 -r lcov mocha -R dot", extension: "js",
		files: map[string]string{".mocharc.json": `{"bail": true}`}},
	{name: "mocha with tsx", script: "mocha --require tsx/cjs 'test/*.ts'", extension: "ts", wholeOnly: true},
	{name: "bun", script: "bun test test/", extension: "ts", header: "import { describe, it, expect } from 'bun:test'", wholeOnly: true},
}

func TestRunners(t *testing.T) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) { testRunner(t, d) })
	}
}

func testRunner(t *testing.T, d dialect) {
	file := func(name string) string { return name + "." + d.extension }
	files := map[string]string{
		file("src/price"):  d.source(price, "price, refund"),
		file("src/unused"): "function unused() {\n  return 1 // unrun\n}\n",
		file("src/other"):  d.source("const other = 1\n", "other"),
		file("test/price.test"): d.test("price", "../src/price", `describe('price', () => {
			it('doubles', () => { assert.equal(price(2), 4) })
			it('doubles', () => { assert.equal(price(3), 7) })
			it.skip('later', () => {})
		})`),
		file("test/other.test"):  d.test("other", "../src/other", `it('is one', () => { assert.equal(other, 1) })`),
		file("test/absent.test"): d.test("absent", "../src/absent", `it('never loads', () => { assert.ok(absent) })`),
	}
	maps.Copy(files, d.files)
	root := newProject(t, d.script, files)
	before := contents(t, root)
	job := harnesstest.Job(t, root, "npm test")
	job.Cover = []string{file("src/price"), file("src/unused")}

	report := harnesstest.Run(t, Jest, job)
	expectResults(t, report, "test/price.test: price > doubles: passed", "test/price.test: price > doubles #2: failed",
		"test/price.test: price > later: skipped", "test/other.test: is one: passed", "test/absent.test: broken")
	if report.Process.Exit == 0 {
		t.Error("the command passed")
	}
	for _, covered := range job.Cover {
		expectCoverage(t, report, covered, files[covered])
	}

	if !d.wholeOnly {
		job.Cover = nil
		moved, tree := harnesstest.InCopy(t, Jest, job)
		harnesstest.Put(t, tree, file("src/other"), d.source("const other = 2\n", "other"))
		moved.Files = []string{file("test/other.test")}
		report = harnesstest.Run(t, Jest, moved)
		expectResults(t, report, "test/other.test: is one: failed")
		if report.Isolation != harness.Isolated {
			t.Errorf("isolation is %v: %v", report.Isolation, report.Gaps)
		}

		harnesstest.Put(t, tree, file("test/absent.test"), "")
		harnesstest.Put(t, tree, file("src/other"), files[file("src/other")])
		moved.Files = nil
		moved.RelatedTo = []string{file("src/other")}
		report = harnesstest.Run(t, Jest, moved)
		expectResults(t, report, "test/other.test: is one: passed")
		if report.Process.Exit != 0 {
			t.Errorf("a passing part of the suite failed:\n%s", report.Process.Output)
		}
	}
	if after := contents(t, root); !slices.Equal(before, after) {
		t.Errorf("written: %q", slices.DeleteFunc(after, func(entry string) bool { return slices.Contains(before, entry) }))
	}
}

func TestMissingSnapshotFailsAndFailedSetupFailsItsTests(t *testing.T) {
	for _, script := range []string{"jest -u", "vitest --globals -u"} {
		t.Run(strings.Fields(script)[0], func(t *testing.T) {
			root := newProject(t, "", map[string]string{"a.test.js": `
				it('matches', () => { expect(1).toMatchSnapshot() })
				describe('db', () => { beforeAll(() => { throw new Error('down') }); it('reads', () => {}); it.skip('off', () => {}) })`})
			expectResults(t, harnesstest.Run(t, Jest, harnesstest.Job(t, root, "node_modules/.bin/"+script)),
				"a.test: matches: failed", "a.test: db > reads: failed", "a.test: db > off: skipped")
			if written, _ := filepath.Glob(filepath.Join(root, "__snapshots__", "*")); len(written) > 0 {
				t.Errorf("wrote %q", written)
			}
		})
	}
}

func TestMochaGoesOnAfterAnErrorInsideDescribe(t *testing.T) {
	root := newProject(t, "mocha", map[string]string{
		"test/a.js": `describe('a', () => { beforeEach(() => { throw new Error('a') }); it('x', () => {}); missing() })`,
		"test/b.js": `describe('b', () => { let n = 0; it('retried', function () { this.retries(1); if (!n++) throw new Error() }) })
			describe('db', () => { before(() => { throw new Error('down') }); it('reads', () => {}) })`,
	})
	expectResults(t, harnesstest.Run(t, Mocha, harnesstest.Job(t, root, "npm test")),
		"test/a: broken", "test/b: b > retried: flaky", "test/b: db > reads: failed")
}

func TestMochaOnlyIsACompleteRun(t *testing.T) {
	root := newProject(t, "", map[string]string{"test/a.js": `it.only('a', () => {}); it('b', () => {})`})
	expectResults(t, harnesstest.Run(t, Mocha, harnesstest.Job(t, root, "node_modules/.bin/mocha")), "test/a: a: passed")
}

func TestBunDoesNotMeasureProgramsThatTestsStart(t *testing.T) {
	root := newProject(t, "bun build cli.ts && bun test", map[string]string{
		"cli.ts": "console.log('hi')\n",
		"a.test.ts": `import { expect, test } from 'bun:test'
			test('greets', () => { expect(Bun.spawnSync([process.execPath, 'cli.ts']).stdout.toString()).toBe('hi\n') })`,
	})
	job := harnesstest.Job(t, root, "npm test")
	job.Cover = []string{"cli.ts"}
	report := harnesstest.Run(t, Bun, job)
	expectResults(t, report, "a.test: greets: passed")
	expectGap(t, report, "a test starts cli.ts")
}

func TestRunnerThatNeverStartedMakesTheRunIncomplete(t *testing.T) {
	root := newProject(t, "mocha a.js && mocha b.js", map[string]string{"a.js": `it('a', () => { throw 1 })`, "b.js": `it('b', () => {})`})
	if report := harnesstest.Run(t, Mocha, harnesstest.Job(t, root, "npm test")); !report.Incomplete || len(report.Tests) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestCoverageOfProgramsThatTestsStart(t *testing.T) {
	const program = "if (process.argv[2]) { // ran\n  process.kill(process.pid) // unrun\n}\nconsole.log('hi') // ran\n"
	root := newProject(t, "", map[string]string{
		"cli.js":        program,
		"exits.test.js": `it('runs', () => { require('child_process').execFileSync(process.execPath, ['cli.js'], {env: {}}) })`,
		"kills.test.js": `it('runs', () => { require('child_process').spawnSync(process.execPath, ['cli.js', 'die']) })`,
	})
	job := harnesstest.Job(t, root, "node_modules/.bin/jest exits")
	job.Cover = []string{"cli.js"}
	expectCoverage(t, harnesstest.Run(t, Jest, job), "cli.js", program)

	job.Command = "node_modules/.bin/mocha kills.test.js"
	report := harnesstest.Run(t, Mocha, job)
	expectGap(t, report, "cli.js was killed")
	if len(report.Coverage) > 0 {
		t.Errorf("got %v", report.Coverage)
	}
}

// workspace has a package that the tests import by name, through a link in node_modules.
func workspace(t *testing.T, manifest string) string {
	t.Helper()
	root := newProject(t, "", map[string]string{
		"packages/tax/package.json":  manifest,
		"packages/tax/src/index.js":  "exports.rate = () => {\n  return 19\n}\n",
		"packages/tax/dist/index.js": "exports.rate = () => 19\n",
		"a.test.js": `const test = globalThis.it ?? require('node:test')
			test('rate', () => { require('node:assert').equal(require('@shop/tax').rate(), 19) })`,
	})
	must(t, os.Mkdir(filepath.Join(root, "node_modules", "@shop"), 0o755))
	must(t, os.Symlink("../../packages/tax", filepath.Join(root, "node_modules", "@shop", "tax")))
	return root
}

func runOnOtherRate(t *testing.T, h harness.Harness, root, command string) *harness.Report {
	t.Helper()
	job, tree := harnesstest.InCopy(t, h, harnesstest.Job(t, root, command))
	harnesstest.Put(t, tree, "packages/tax/src/index.js", "exports.rate = () => 7\n")
	return harnesstest.Run(t, h, job)
}

func TestWorkspacePackagesLeadIntoTheCopy(t *testing.T) {
	root := workspace(t, `{"name": "@shop/tax", "main": "src/index.js"}`)
	linkedWhole := Jest
	linkedWhole.Prepare = func(_ context.Context, job *harness.Job) error {
		return os.Symlink(filepath.Join(job.Origin, "node_modules"), filepath.Join(job.Root, "node_modules"))
	}
	for _, command := range []string{"node --test a.test.js", "node_modules/.bin/jest"} {
		report := runOnOtherRate(t, Jest, root, command)
		expectResults(t, report, "a.test: rate: failed")
		if report.Isolation != harness.Isolated {
			t.Errorf("%s: isolation is %v: %v", command, report.Isolation, report.Gaps)
		}
		if report := runOnOtherRate(t, linkedWhole, root, command); report.Isolation != harness.Leaked {
			t.Errorf("%s: a linked node_modules went unnoticed: %+v", command, report)
		}
	}
}

func TestBuiltWorkspacePackage(t *testing.T) {
	const command = "node --test a.test.js"
	root := workspace(t, `{"name": "@shop/tax", "main": "dist/index.js", "scripts": {"build": "cp -R src dist"}}`)
	report := runOnOtherRate(t, NodeTest, root, command)
	expectResults(t, report, "a.test: rate: failed")
	if report.Isolation != harness.Isolated {
		t.Errorf("isolation is %v: %v", report.Isolation, report.Gaps)
	}

	// The verifier leaves out a build that may come from the changed source.
	job, tree := harnesstest.InCopy(t, NodeTest, harnesstest.Job(t, root, command))
	harnesstest.Put(t, tree, "packages/tax/dist", "")
	expectResults(t, harnesstest.Run(t, NodeTest, job), "a.test: rate: passed")

	job = harnesstest.Job(t, root, command)
	job.Cover = []string{"packages/tax/src/index.js"}
	expectGap(t, harnesstest.Run(t, NodeTest, job), "could not be mapped")

	testenv.Write(t, root, "packages/tax/package.json", `{"name": "@shop/tax", "main": "dist/index.js"}`)
	if report := runOnOtherRate(t, NodeTest, root, command); report.Isolation != harness.Leaked {
		t.Errorf("the user's build went unnoticed: %+v", report)
	}
}

func TestCopyCannotWriteToInstalledPackages(t *testing.T) {
	root := newProject(t, "", map[string]string{
		"node_modules/client/index.js": "exports.generate = () => require('fs').writeFileSync(__dirname + '/model.js', '')",
		"a.test.js":                    `require('node:test')('generates', () => require('client').generate())`,
	})
	before := contents(t, root)
	job, _ := harnesstest.InCopy(t, NodeTest, harnesstest.Job(t, root, "node --test a.test.js"))
	report := harnesstest.Run(t, NodeTest, job)
	expectGap(t, report, "node_modules/client/model.js")
	if report.Isolation != harness.Leaked || !slices.Equal(before, contents(t, root)) {
		t.Errorf("got %+v", report)
	}
}
