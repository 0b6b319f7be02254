package runner

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project/shell"
)

const (
	pytestRed = "FAILED tests/test_a.py::test_a - assert 0\n1 failed, 4 passed in 0.10s\n"
	goRed     = "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\texample.com/calc\t0.1s\nFAIL\n"
	noDocs    = "   Doc-tests calc\n\nrunning 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
)

type judgement struct {
	output   string
	exit     int
	want     Outcome
	commands []string
}

func checkAll(t *testing.T, files map[string]string, cases []judgement) {
	t.Helper()
	root := testenv.Tree(t, files)
	for _, c := range cases {
		for _, command := range c.commands {
			got, _ := Judge(Call{Script: shell.Parse(command, root), Root: root, Output: c.output, Exit: c.exit, ExitKnown: true})
			if got.Outcome != c.want {
				t.Errorf("%s with %q: got %q (%s), want %q", command, c.output, got.Outcome, got.Reason, c.want)
			}
		}
	}
}

func TestEchoedStatusSpeaks(t *testing.T) {
	echoes := []string{
		`pytest >/dev/null 2>&1; echo "exit=$?"`, `pytest >/dev/null; rc=$?; ls; printf 'exit=%d\n' $rc`,
		`cd . && pytest 2>&1 | tail -0; echo exit=${PIPESTATUS[0]}`, `set -o pipefail; pytest | tail -0; echo "exit=$?"`,
		`cd "$(git rev-parse --show-toplevel)" && pytest >/dev/null; echo "exit=$?"`,
	}
	checkAll(t, map[string]string{"pytest.ini": "", "tests/test_a.py": "", ".git/HEAD": ""}, []judgement{
		{"exit=0\n", 0, Passed, echoes},
		{"exit=1\n", 0, Failed, echoes},
		{"exit=5\n", 0, Empty, echoes},
		{"exit=0\nexit=1\n", 0, Unproven, echoes},
		{"exit=0\n", 0, Unproven, []string{`pytest | tail -0; echo "exit=$?"`, `pytest >/dev/null; ls; echo "exit=$?"`, "pytest >/dev/null; echo exit=0"}},
		{"GREEN\n", 0, Passed, []string{"pytest >/dev/null && echo GREEN || echo RED", "if pytest >/dev/null; then echo GREEN; fi"}},
		{"RED\n", 0, Failed, []string{"pytest >/dev/null && echo GREEN || echo RED"}},
		{"GREEN\n", 0, Unproven, []string{"pytest | tail -0 && echo GREEN", "pytest >/dev/null; echo GREEN"}},
		{pytestGreen, 0, Passed, []string{"pytest | tail -1 && git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\""}},
	})
}

func TestUnknownRunners(t *testing.T) {
	scripts := []string{"bin/test", "./run_tests.sh", "bash scripts/test.sh", "mise run test:ci", "tox -e py", "mix test", "zig build test"}
	piped := []string{"bin/test | tail -30", "mix test 2>&1 | tail -30"}
	checkAll(t, map[string]string{"bin/test": "#!/usr/bin/env elixir\n", "run_tests.sh": "set -e\nbats t\n", "noop/test.sh": "echo later\n",
		"loop/test.sh": "for t in $(ls); do $t || bad=1; done\nexit $bad\n", "lax/test.sh": "bats t\necho done\n",
		"deploy.sh": "if [ -n \"$CHECK\" ]; then pytest; fi\n"}, []judgement{
		{"fine\n", 0, Passed, scripts},
		{"broken\n", 1, Failed, scripts},
		{"No tests to run.\n", 0, Empty, scripts},
		{"error: unrecognized subcommand 'x'\n", 2, CouldNotRun, scripts},
		{"fine\n", 0, Partial, []string{"bin/test one", "mise run test:smoke"}},
		{"not ok 1 adds\n", 0, Failed, scripts},
		{"fine\n", 0, Passed, []string{"loop/test.sh"}},
		{"fine\n", 0, Unproven, []string{"lax/test.sh"}},
		{"fine\n", 0, "", []string{"./deploy.sh"}},
		{"later\n", 0, Empty, []string{"noop/test.sh"}},
		{"fine\n", 0, Unproven, piped},
		{"Task 2 failed\n12 tests, 0 failures\n", 0, Passed, piped},
		{"12 tests, 1 failure\n", 0, Failed, piped},
		{"Passed: 3, Failed: 1\n", 0, Failed, piped},
		{"0 tests, 0 failures\n", 0, Empty, piped},
		{"12 tests, 0 failures\n", 0, Unproven, []string{"bin/test | tail -1", "bin/test | grep '0 fail'", "bin/test >/dev/null; echo 12 tests, 0 failures"}},
		{"Total: 12 passed, 0 failed\n", 0, Passed, []string{"bin/test | tail -1"}},
		{pytestGreen, 0, Partial, []string{"git commit -m x", "./verify.sh", "python test_a.py"}},
		{pytestGreen, 0, Unproven, []string{"cargo xtask ci | tail -1"}},
		{pytestGreen + "Failed commands: 1\n", 0, Unproven, []string{"bin/test | tail -2", "./verify.sh | cat"}},
		{goGreen, 137, Unproven, []string{"go vet ./... && go test ./..."}},
		{pytestGreen, 0, Unproven, []string{"ssh box pytest", "kubectl exec pod -- pytest"}},
		{pytestGreen, 0, "", []string{"gh run view --log", "docker logs web", "/opt/elsewhere/test.sh"}},
	})
}

func TestFilteredOutput(t *testing.T) {
	checkAll(t, map[string]string{"Cargo.toml": "[package]\nname = 'calc'\n", "src/lib.rs": "#[test]\n"}, []judgement{
		{"E       AssertionError: no\n", 0, Failed, []string{"pytest | grep Assert"}},
		{"tests/a.py::test_a FAILED [ 50%]\n", 0, Failed, []string{"pytest -v | head -1"}},
		{"E       AssertionError: no\n", 0, Unproven, []string{"grep -r Assert docs; pytest | grep x"}},
		{"error[E0599]: no method\n", 0, Failed, []string{"cargo test 2>&1 | grep error"}},
		{cargoGreen + "test a ... FAILED\n", 0, Failed, []string{"cargo test | grep -e ok -e 'test a'"}},
		{"error: Database connection failed\n", 0, Unproven, []string{"npx jest | grep error"}},
		{cargoGreen + "running 2 tests\n", 0, Unproven, []string{"cargo test 2>/dev/null | cat"}},
		{"Summary [1s] 2 tests run: 1 passed, 1 failed\nSummary [1s] 1 test run: 1 passed\n", 0, Failed, []string{"bin/test | cat"}},
		{"Summary [1s] 2 tests run: 2 passed\n", 0, Passed, []string{"cargo nextest run --no-fail-fast 2>&1 | grep Summary"}},
		{noDocs, 0, Passed, []string{"cargo test 2>&1 | tail -5"}},
		{noDocs, 0, Unproven, []string{"cargo test adds 2>&1 | tail -5", "cargo test --no-fail-fast | tail -5"}},
		{noDocs, 0, Empty, []string{"cargo test"}},
		{cargoGreen + "== lint ==\nerror: could not compile `calc`\n", 0, Passed, []string{"cargo test | tail -1; echo '== lint =='; cargo clippy"}},
		{cargoGreen + cargoGreen, 0, Partial, []string{"cargo test -p a | tail -1; cargo test -p b | tail -1"}},
	})
	checkAll(t, nil, []judgement{
		{"--- PASS: TestA (0s)\nPASS\n", 0, Passed, []string{"go test -v ./... | grep -E 'PASS|FAIL'"}},
		{"--- PASS: TestA (0s)\nPASS\n", 0, Unproven, []string{"go test -v ./... | grep PASS", "go test -v ./... | grep -E 'PASS|FAIL' | head -2"}},
		{"ss                [100%]\n", 0, Empty, []string{"pytest -qq"}},
		{".s                [100%]\n", 0, Passed, []string{"pytest -qq"}},
		{"Pytest: 4 passed, 1 failed\n", 0, Failed, []string{"rtk pytest | tail"}},
		{"PASS (4) FAIL (1)\n", 0, Failed, []string{"rtk vitest run | tail"}},
		{"📊 OUTPUT (last 5 lines):\n  " + pytestGreen, 0, Passed, []string{"rtk test pytest"}},
		{`{"tool":"pest","result":"passed","tests":2,"passed":2,"duration_ms":3}`, 0, Passed, []string{"php artisan test | tail -1"}},
		{`{"result":"failed","tests":2,"passed":1,"duration_ms":3,"errors":1}`, 0, Failed, []string{"vendor/bin/phpunit | tail -1"}},
	})
}

func TestTaskDefinitionsAreFollowed(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"mise.toml":          "[tasks.check]\ndepends = ['lint', 'unit']\n[tasks.lint]\nrun = 'vet'\n[tasks.unit]\ndir = 'api'\nrun = 'go test -tags=db ./...'\n",
		"mise-tasks/go/all":  "#!/bin/sh\ngo test ./...\n",
		"justfile":           "py := 'uv run'\n\n# Tests\ncheck *args='-k a': lint\n    @{{ py }} pytest {{args}}\n\nlint:\n    ruff\n",
		"Taskfile.yml":       "version: '3'\ntasks:\n  check:\n    cmds:\n      - task: unit\n  unit:\n    cmds: ['cargo test {{.CLI_ARGS}}']\n",
		"pyproject.toml":     "[tool.poe.tasks]\nunit = 'pytest -m fast'\ncheck = ['unit']\n[tool.pdm.scripts]\ncheck = {cmd = ['pytest', '-k', 'a b']}\n[tool.hatch.envs.default.scripts]\ncheck = 'pytest {args:api}'\n",
		"package.json":       `{"scripts": {"check": "jest", "both": "concurrently 'jest -t a' npm:check"}}`,
		".cargo/config.toml": "[alias]\nquick = 'test --lib'\n",
		"scripts/verify":     "#!/bin/bash\ncd \"$(dirname \"$0\")/../api\"\nexec pytest \"$@\"\n",
		"compose.yaml":       "services:\n  app:\n    working_dir: /app/api\n    volumes: ['.:/app:cached', 'data:/var']\n  baked:\n    build: .\n    volumes: []\n",
		"test_root.py":       "",
		"api/go.mod":         "module api\n",
	})
	for command, want := range map[string]string{
		"mise run check":    "go test|api|||-tags db|",
		"mise go:all":       "go test|.||||",
		"just check":        "pytest|.||-k a||",
		"just check -k b":   "pytest|.||-k b||",
		"task check":        "cargo test|.||||",
		"task unit -- adds": "cargo test|.||adds||",
		"poe check":         "pytest|.||-m fast||",
		"pdm run check":     "pytest|.||-k a b||",
		"hatch run check":   "pytest|.|api|||",
		"node --run check":  "jest|.||||",
		"npm run both":      "jest|.||-t a|| jest|.||||",
		"cargo quick":       "cargo test|.||--lib||",

		"scripts/verify -k a":                              "pytest|api||-k a||",
		"uv run bash -c 'cd api && pytest'":                "pytest|api||||",
		"docker compose exec -T app pytest":                "pytest|api||||",
		"docker compose run app sh -c 'cd /app && pytest'": "pytest|.||||",
		`docker run -v "$(pwd)":/src -w /src img pytest`:   "pytest|.||||",
		"./vendor/bin/sail test":                           "pest|.||||",
		"ddev exec phpunit":                                "phpunit|.||||",
	} {
		var keys []string
		for _, selection := range Selections(command, root) {
			keys = append(keys, selection.Key())
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestContainersNeedThePresentCode(t *testing.T) {
	checkAll(t, map[string]string{
		"data/a.csv":   "",
		"compose.yaml": "services:\n  app:\n    container_name: shop\n    volumes: [{type: bind, source: ., target: /app}]\n  baked:\n    build: .\n  data:\n    volumes: ['./data:/data']\n",
	}, []judgement{
		{pytestGreen, 0, Passed, []string{
			"docker compose exec app pytest", "docker exec shop pytest", "docker compose run --build baked pytest", "docker build -t i . && docker run i pytest",
		}},
		{pytestGreen, 0, Unproven, []string{
			"docker compose exec baked pytest", "docker compose run data pytest", "docker run image pytest", "docker exec other pytest",
			"docker run -v .:/mnt -w /app image pytest", "docker --context prod compose exec app pytest",
			"docker compose build && docker compose exec baked pytest",
		}},
	})
}

func TestOneRunnerSpeaksForAnother(t *testing.T) {
	root := testenv.Tree(t, twoRunners)
	if got := judged(t, root, "", "npm test | tail -1", mochaGreen, 0); got.Outcome != Passed {
		t.Errorf("mocha runs only after jest has passed, but got %+v", got)
	}
	parts := judged(t, root, "", "npm test", jestGreen+mochaGreen+"  1 failing\n", 1).Parts
	if parts[0].Outcome != Passed || parts[1].Outcome != Failed {
		t.Errorf("only mocha failed, but got %+v", parts)
	}
}

// The recordings are of two packages with one passing test each. In "fail", the first has a failing test too.
func TestRecordedTaskRunners(t *testing.T) {
	paths, _ := filepath.Glob("testdata/tasks/*.txt")
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		tool, kind, _ := strings.Cut(name, "-")
		rec := load(t, name)
		root := t.TempDir()
		want := map[string]Outcome{"pass": Passed, "fail": Failed, "zero": Empty}[kind]
		if got := judged(t, root, "", rec.command, rec.output, rec.exit); got.Outcome != want {
			t.Errorf("%s: got %+v", name, got)
		}
		lines := strings.SplitAfter(strings.TrimSpace(rec.output), "\n")
		for n := 1; n < len(lines); n++ {
			count := strconv.Itoa(n)
			head := judged(t, root, "", rec.command+" | head -"+count, strings.Join(lines[:n], ""), 0).Outcome
			tail := judged(t, root, "", rec.command+" | tail -"+count, strings.Join(lines[len(lines)-n:], ""), 0).Outcome
			if head == Passed || (tail == Passed && want != Passed) || (tail != want && n == 12 && tool != "npm") {
				t.Errorf("%s cut to %d lines: got %s for head and %s for tail", name, n, head, tail)
			}
		}
	}
	if len(paths) == 0 {
		t.Error("no recordings")
	}
}

func TestToxEnvironments(t *testing.T) {
	const lintFailed = "done\n  py312: OK (1.0 seconds)\n  lint: FAIL code 1 (1.0 seconds)\n  evaluation failed :( (2.0 seconds)\n"
	checkAll(t, nil, []judgement{
		{lintFailed, 0, Passed, []string{"tox | tail -4"}},
		{lintFailed, 1, Passed, []string{"tox"}},
		{lintFailed[len("done\n"):], 0, Unproven, []string{"tox | tail -3"}},
	})
}

func TestFilesThatTheRunWrote(t *testing.T) {
	red, err := os.ReadFile("testdata/junit-pytest.xml")
	if err != nil {
		t.Fatal(err)
	}
	root := testenv.Tree(t, map[string]string{
		"red.log": pytestRed, "green.log": pytestGreen, "red.xml": string(red), "cut.xml": `<testsuite><testcase name="a"/>`,
		"green.xml":                `<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase classname="A" name="a"/></testsuite>`,
		"long.log":                 strings.Repeat(goGreen, 2*maxOutput/len(goGreen)) + goRed,
		"skips/test-results/a.xml": `<testsuite><testcase name="a"><skipped/></testcase></testsuite>`,
		"fails/junit.xml":          string(red),
		"passes/junit.xml":         `<testsuite><testcase name="a"/></testsuite>`,
	})
	judge := func(command string, started time.Time) Outcome {
		got, _ := Judge(Call{Script: shell.Parse(command, root), Root: root, Started: started, ExitKnown: true})
		return got.Each()[0].Outcome
	}
	for command, want := range map[string]Outcome{
		"pytest > green.log 2>&1; true":         Passed,
		"pytest | tee green.log | tail -0":      Passed,
		"pytest &> red.log; true":               Failed,
		"go test ./... > long.log; true":        Failed,
		"pytest >> green.log; true":             Unproven,
		"pytest > green.log; ls > green.log":    Unproven,
		"pytest --junitxml=red.xml | tail -0":   Failed,
		"pytest --junitxml green.xml | tail -0": Passed,
		"pytest --junitxml=cut.xml | tail -0":   Unproven,
		"cd fails && mix test | tail -0":        Failed,
		"cd passes && mix test | tail -0":       Unproven,
		"cd skips && mix test":                  Empty,
	} {
		if got := judge(command, time.Now().Add(-time.Minute)); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
		if got := judge(command, time.Now().Add(time.Minute)); got != Unproven && want != Empty {
			t.Errorf("%s, with files from before the run: got %s", command, got)
		}
	}
}

func TestRunThatATimeoutMayHaveStopped(t *testing.T) {
	root := t.TempDir()
	for limit, want := range map[string]Outcome{"60": Unproven, "5m": Passed} {
		script := shell.Parse("timeout "+limit+" go test ./... | tail", root)
		got, _ := Judge(Call{Script: script, Root: root, Output: goGreen, ExitKnown: true, Started: time.Now().Add(-time.Minute)})
		if got.Outcome != want {
			t.Errorf("timeout %s after a minute: got %+v, want %s", limit, got, want)
		}
	}
}

func TestOutputThatTheClientCut(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"red.txt": goGreen + goRed, "green.txt": goGreen})
	for file, want := range map[string]Outcome{"red.txt": Failed, "green.txt": Passed, "gone.txt": Unproven} {
		got, _ := Judge(Call{Script: shell.Parse("go test ./... | cat", root), Root: root, Output: goGreen, ExitKnown: true,
			OutputCut: true, OutputFile: filepath.Join(root, file)})
		if got.Outcome != want {
			t.Errorf("%s: got %+v, want %s", file, got, want)
		}
	}
}
