package evidence

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"chainguard/internal/evidence/claim"
	"chainguard/internal/task"
	"chainguard/internal/task/tasktest"
)

type files = map[string]string

const nodeScript = `{"name": "web", "scripts": {"test": "node --test"}}`

var (
	twoSuites = files{"package.json": nodeScript, "a.test.js": "", "api/go.mod": "module api\n", "api/cart_test.go": "",
		"api/sub/b_test.go": ""}
	goModule  = files{"go.mod": "module shop\n", "cart_test.go": "", "sub/b_test.go": ""}
	python    = files{"pyproject.toml": "[tool.pytest]", "tests/test_a.py": "", "tests/test_b.py": ""}
	workspace = files{
		"package.json":        `{"workspaces": ["p/*"]}`,
		"p/core/package.json": `{"name": "core", "scripts": {"test": "node --test"}}`, "p/core/a.test.js": "",
		"p/app/package.json": `{"name": "app", "scripts": {"test": "node --test"}, "dependencies": {"core": "*"}}`, "p/app/a.test.js": "",
	}
)

func with(base, more files) files {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

// output imitates the runners that a command starts.
func output(command string, green bool) (text string) {
	for mark, outputs := range map[string][2]string{
		"go test make": {passing, "--- FAIL: TestCart (0.00s)\n    cart_test.go:3: no\nFAIL\nFAIL\tshop\t0.01s\nFAIL\n"},
		"bun":          {" 2 pass\n 0 fail\nRan 2 tests across 2 files. [9.00ms]\n", ""},
		"pytest":       {"2 passed in 0.01s\n", "FAILED tests/test_a.py::test_x - assert 0\n1 failed in 0.01s\n"},
		"npm node":     {"# tests 1\n# pass 1\n# fail 0\n# cancelled 0\n# skipped 0\n", "not ok 1 - a\n# tests 1\n# pass 0\n# fail 1\n"},
	} {
		starts := func(program string) bool { return program != "test" && strings.Contains(command+" ", program+" ") }
		if slices.ContainsFunc(strings.Fields(mark), starts) && green {
			text += outputs[0]
		} else if slices.ContainsFunc(strings.Fields(mark), starts) {
			text += outputs[1]
		}
	}
	return text
}

// play runs lines such as "edit FILE [TEXT]", "put FILE TEXT", "green COMMAND", "cached COMMAND", "red COMMAND" and
// "want STATE[; ADVICE...]".
// An advice that starts with "!" is due, so that the gate would continue the turn for it.
func play(t *testing.T, tree files, script string) {
	p := tasktest.New(t, tree)
	for line := range strings.Lines(strings.TrimSpace(script)) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		file, text, hasText := strings.Cut(strings.ReplaceAll(rest, `\n`, "\n"), " ")
		switch verb {
		case "edit":
			if !hasText {
				text = time.Now().String()
			}
			p.AgentEdit(file, text)
		case "put":
			p.UserEdit(file, text)
		case "green":
			ran(t, p, rest, output(rest, true), 0)
		case "cached":
			ran(t, p, rest, "ok  \tshop\t(cached)\n", 0)
		case "red":
			ran(t, p, rest, output(rest, false), 1)
		default:
			if got, note := summary(assess(t, p)); got != rest {
				t.Fatalf("%s\n got %s (%s)", strings.TrimSpace(line), got, note)
			}
		}
	}
}

func summary(a *Assessor) (text, note string) {
	state := a.Tests()
	text = string(state.Evidence)
	for _, suite := range state.Suites {
		advice, _, _ := strings.Cut(a.Advice(suite), " them")
		if parts := strings.Split(advice, "`"); len(parts) > 1 && parts[0] != "" {
			advice = parts[1]
		}
		if suite.Due {
			advice = "!" + advice
		}
		if suite.Evidence != task.Passed {
			text += "; " + advice
		}
	}
	for _, file := range state.Untested {
		text += "; untested " + file
	}
	return text, state.Note
}

func TestACachedPassOnChangedFixturesSupportsNoClaim(t *testing.T) {
	p := tasktest.New(t, with(twoSuites, files{"api/cart_test.go": `read("../testdata/cases.yml")`}))
	p.AgentEdit("testdata/cases.yml", "a: 1")
	ran(t, p, "npm test", output("npm test", true), 0)
	ran(t, p, "cd api && go test ./...", "ok  \tshop\t(cached)\n", 0)
	a := assess(t, p)
	if facts := a.Against(claim.Claim{Subject: claim.Tests, Extent: claim.Whole}, a.Tests()); !strings.Contains(facts, "-count=1") {
		t.Errorf("the facts are %q", facts)
	}
}

func TestSuites(t *testing.T) {
	for name, c := range map[string]struct {
		tree   files
		script string
	}{
		"another suite proves nothing and clears nothing": {twoSuites, `
			edit api/cart.go
			green npm test
			want none; !cd api && go test ./...
			red cd api && go test ./...
			edit a.js
			green npm test
			want failed; Fix
			edit api/cart.go
			want stale; !cd api && go test ./...
			green go test -C api ./...
			want passed`},
		"a failure stands in a suite without changes": {twoSuites, `
			edit a.js
			red cd api && go test ./...
			green npm test
			want failed; Fix`},
		"both suites are asked for, and a narrow run satisfies the gate": {twoSuites, `
			edit a.js
			edit api/cart.go
			want none; !npm test; !cd api && go test ./...
			green cd api/sub && go test
			want partial; cd api && go test ./...; !npm test
			green npm test && cd api && go test ./...
			want passed`},
		"shared fixtures need each suite that reads them, and not from Go's cache": {
			with(twoSuites, files{"api/cart_test.go": `read("../testdata/cases.yml")`}), `
			edit testdata/cases.yml
			green npm test
			want partial; cd api && go test ./...
			cached cd api && go test ./...
			want partial; Run
			green cd api && go test -count=1 ./...
			want passed
			cached cd api && go test ./...
			want passed`},
		"Go's cache sees the fixtures inside the module": {goModule, `
			edit testdata/cases.yml
			cached go test ./...
			want passed`},
		"code that no suite reaches": {goModule, `
			edit web/a.js
			want none; untested web/a.js
			edit cart.go
			green go test ./...
			want partial; untested web/a.js`},
		"a run shows tests that no manifest does": {files{"sum.test.js": ""}, `
			edit sum.js
			want none
			green node --test
			want passed
			edit other/a.py
			green node --test
			want partial; untested other/a.py`},
		"a dependent package is stale, and the other way round is not": {workspace, `
			edit p/app/a.js
			green cd p/app && npm test
			edit p/core/a.js
			green npm test --prefix p/core
			want stale; !cd p/app && npm test
			edit p/app/a.js
			green cd p/app && npm test
			want passed`},
		"a recursive run reaches every package": {workspace, `
			edit p/app/a.js
			edit p/core/a.js
			green npm test -w core
			want partial; !cd p/app && npm test
			green npm test --workspaces
			want passed`},
		"a path that the runner matches anywhere enters a nested package": {
			files{"package.json": "{}", "src/a.test.ts": "bun:test", "web/package.json": "{}", "web/src/b.test.ts": "bun:test"}, `
			edit web/src/b.ts
			green bun test ./src
			want none; !cd web && bun test
			green bun test src/
			want passed`},
		"pytest enters a nested project unless testpaths keeps it out": {
			with(python, files{"lib/pyproject.toml": "pytest", "lib/tests/test_c.py": ""}), `
			edit lib/a.py
			green pytest
			want passed
			put pytest.ini testpaths = tests
			green pytest
			want none; !cd lib && python3 -m pytest
			green pytest lib/tests
			want passed`},
		"a failure under build tags stands": {with(goModule, files{"Makefile": "test:\n\tgo test -tags=db ./...\n"}), `
			edit cart.go
			red make test
			green go test ./...
			want failed; Fix
			edit cart.go
			green go test ./...
			want partial; Run the tests that failed.
			green go test -tags db ./...
			want passed`},
		"a failure is cleared however the run is spelled": {goModule, `
			edit cart.go
			green go test ./...
			red go test -v .
			green go test ./sub
			green go test -run TestOther .
			want failed; Fix
			green go test -count=1 ./
			want passed
			red go test ./...
			green go test -run '^TestCart$' .
			want passed
			red go test -race ./...
			green go test ./...
			want failed; Fix`},
		"the bare runner does not clear a script that failed at another step": {
			files{"package.json": `{"scripts": {"test": "tsc && node --test"}}`, "a.test.js": ""}, `
			edit a.js
			red yarn test
			green node --test
			want failed; Fix
			green npm run test
			want passed`},
		"running the file of a failure clears it": {python, `
			edit a.py
			red pytest
			green pytest tests/test_b.py
			want failed; Fix
			green pytest tests/test_a.py
			want partial; pytest`},
		"a pass on code that was undone clears nothing": {goModule, `
			edit cart.go broken
			red go test ./...
			edit cart.go
			green go test ./...
			edit cart.go broken
			want failed; Fix`},
		"the halves of tests.command add up, and it speaks for no other code": {
			with(twoSuites, files{".chainguard/config.yaml": "tests: {command: 'npm test && cd api && go test ./...'}",
				"py/test_a.py": ""}), `
			edit a.js
			green npm test
			want partial; npm test && cd api && go test ./...
			green cd api && go test ./...
			want passed
			edit py/a.py
			green npm test && cd api && go test ./...
			want partial; !cd py && python3 -m pytest`},
		"configured scripts count in their folders": {
			files{".chainguard/config.yaml": "tests: {suites: [{path: a, command: ./check}, {path: b, command: ./verify all}]}",
				"a/check": "", "b/x": ""}, `
			edit a/main.zig
			edit b/main.zig
			green cd a && ./check
			want partial; !cd b && ./verify all
			green cd b && ./verify all
			want passed`},
		"a nested script without a known runner counts": {files{"web/package.json": `{"scripts": {"test": "./run"}}`}, `
			edit web/a.js
			green cd web && yarn test
			want passed`},
		"the command that worked is advised": {with(python, files{"uv.lock": ""}), `
			edit a.py
			green .venv/bin/python -m pytest -q tests/test_a.py 2>&1 | tail -3
			edit a.py
			want stale; !.venv/bin/python -m pytest -q
			green source .venv/bin/activate && pytest
			edit a.py
			want stale; !source .venv/bin/activate && pytest`},
		"a file that needs a build tag needs a run with it": {goModule, `
			edit cart.go
			edit sub/db_test.go //go:build db\n\npackage sub
			green go test ./...
			want partial; untested sub/db_test.go
			green go test -tags=db ./sub
			want passed
			edit cart.go
			green go test ./...
			want partial; Run the whole suite.`},
		"a test that the configuration leaves out needs a run of its own": {
			with(python, files{"pytest.ini": "[pytest]\naddopts = --ignore=tests/slow\ntestpaths =\n  tests\nlog_cli = 1\n"}), `
			edit tests/test_a.py
			red pytest tests/test_a.py
			green pytest
			want passed
			edit tests/slow/test_c.py
			green pytest
			want partial; untested tests/slow/test_c.py
			green pytest tests/slow
			want passed`},
		"a script that a test starts belongs to its suite": {with(goModule, files{"run_test.go": `exec.Command("./run.sh")`}), `
			edit run.sh
			want none; !go test ./...
			edit scratch.py
			green go test ./...
			want partial; untested scratch.py`},
		"a clone has its own suite": {files{"api/.git/HEAD": "", "api/test_a.py": "", "study/.git/HEAD": "", "study/test_b.py": ""}, `
			edit api/a.py
			want none; !cd api && python3 -m pytest
			red cd study && pytest
			green cd api && pytest
			want passed`},
		"a range that is not installed is not proven": {
			files{"package.json": `{"scripts": {"test": "node --test"}, "dependencies": {"a": "^1"}}`, "a.test.js": "",
				"node_modules/a/package.json": `{"version": "1.0.0"}`}, `
			edit package.json {"scripts": {"test": "node --test"}, "dependencies": {"a": "^2"}}
			green npm test
			want partial; Install what package.json asks for, then run the tests again.
			put node_modules/a/package.json {"version": "2.0.0"}
			want stale; !npm test
			green npm test
			put node_modules/a/package.json { "version": "2.0.0" }
			want passed`},
	} {
		t.Run(name, func(t *testing.T) { play(t, c.tree, c.script) })
	}
}

func TestARunStoredWithoutPartsCountsForItsOwnSuite(t *testing.T) {
	p := tasktest.New(t, twoSuites)
	p.AgentEdit("api/cart.go", "package api\n")
	store := func(detail string) {
		var run Run
		p.Must(json.Unmarshal([]byte(detail), &run))
		p.Must(run.Store(t.Context(), p.Session, Execution{Tree: p.Session.Project.Tree}))
	}
	store(`{"command": "npm test", "tests": {"outcome": "passed", "runner": "node --test", "passed": 1}}`)
	wantTests(t, p, task.NoEvidence)
	store(`{"command": "cd api && go test ./...", "tests": {"outcome": "passed", "runner": "go test"}}`)
	wantTests(t, p, task.Passed)
}

func TestARunCountsWhereTheTreeCannotBeScanned(t *testing.T) {
	for name, prepare := range map[string]func(*testing.T, *tasktest.Project){
		"home folder": func(t *testing.T, p *tasktest.Project) { t.Setenv("HOME", p.Session.Project.Tree.Root) },
		"git refuses": func(_ *testing.T, p *tasktest.Project) {
			p.UserEdit(".git/HEAD", "damaged")
			p.Session.Project.Tree.GitDir = p.Session.Project.Tree.Abs(".git")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := editedShop(t)
			prepare(t, p)
			ran(t, p, "go test ./...", passing, 0)
			if note := wantTests(t, p, task.Passed).Note; !strings.Contains(note, "only the task's own files were compared") {
				t.Error(note)
			}
			p.UserEdit("cart.go", "package other\n")
			wantTests(t, p, task.Stale)
		})
	}
}
