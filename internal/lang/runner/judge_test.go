package runner

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project/shell"
)

var (
	pythonProject = map[string]string{"pytest.ini": "", "tests/test_a.py": "", "tests/unit/test_b.py": "", "old.log": "5 passed in 0.01s\n", "app.py": "x = 1\n"}
	goProject     = map[string]string{"go.mod": "module example.com/calc\n", "a_test.go": "", "sub/b_test.go": ""}
	makeProject   = map[string]string{
		"go.mod": "module m\n", "a_test.go": "", "sub/b_test.go": "", "vars.mk": "GO := go\nPKG ?= ./...\n",
		"Makefile": "include vars.mk\nbuild:\n\t$(GO) build\ntest: build\n\t@$(GO) test -short \\\n\t  $(ARGS) $(PKG)\nci: test\nloose:\n\t-go test ./...\nloop:\n\t$(MAKE) loop\n",
	}
	nodeProject = map[string]string{"src/a.test.js": "", "e2e/b.test.js": "", "package.json": "\ufeff" + `{"scripts": {
		"test": "tsc && jest", "test:unit": "jest src", "test:types": "tsc", "test:smoke": "curl-it", "check": "npm run -s test", "build": "tsc",
		"loose": "jest || true", "loop": "npm run loop", "all": "run-s build test"}}`}
	twoRunners    = map[string]string{"test/a.js": "", "package.json": `{"scripts": {"test": "jest && mocha"}}`}
	twoLanguages  = map[string]string{"phpunit.xml": "", "tests/ATest.php": "", "a.test.js": "", "package.json": `{"scripts": {"test": "jest"}}`}
	hiddenRunner  = map[string]string{"package.json": `{"scripts": {"test": "borp && npm run test:smoke", "test:smoke": "curl-it"}}`}
	unknownRunner = map[string]string{"package.json": `{"scripts": {"test": "uvu"}}`}
	phpProject    = map[string]string{"tests/ATest.php": "", "composer.json": `{"scripts": {"test": ["Composer\\Config::disableProcessTimeout", "@unit"], "unit": "@php vendor/bin/phpunit"}}`}
)

const (
	pytestGreen = "5 passed in 0.10s\n"
	goGreen     = "ok  \texample.com/calc\t0.1s\nok  \texample.com/calc/sub\t0.1s\n"
	jestGreen   = "Test Suites: 2 passed, 2 total\nTests:       5 passed, 5 total\n"
	mochaGreen  = "  5 passing (3ms)\n"
	phpGreen    = "OK (5 tests, 5 assertions)\n"
	djangoEnd   = "Destroying test database for alias 'default'...\nFound 5 test(s).\nSystem check identified no issues (0 silenced).\n"
	cargoGreen  = "test result: ok. 5 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
)

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		files              map[string]string
		configured, output string
		exit               int
		want               Outcome
		commands           []string
	}{
		{pythonProject, "", pytestGreen, 0, Passed, []string{
			"pytest", "python3 -m pytest -q tests/", "uv run --with x pytest -x .", "poetry run python -m pytest", ".venv/bin/pytest -n 4 --tb short",
			"coverage run -m pytest", "pytest 2>&1 | tail -1", "pytest | grep passed", "pytest; echo ok", "cd tests && cd .. && pytest", "tox", "tox -e py311", "./scripts/test.sh", "pytest --plugin-option value",
			"pytest > out.log 2>&1; tail -3 out.log", "cat app.py; pytest | tail", "bash -c 'pytest'", "timeout 60 pytest", "just test", "pytest -m ''",
		}},
		{pythonProject, "", pytestGreen, 0, Partial, []string{
			"pytest -k a", "pytest -mslow", "pytest --lf", "pytest tests/unit", "pytest tests/test_a.py::test_x", "cd tests/unit && pytest",
			"PYTEST_ADDOPTS='-k a' pytest", "pytest $FILES", "tox -e unit", "tox -- -k a", "./scripts/test-api.sh", "uv run --directory tests pytest",
		}},
		{pythonProject, "", pytestGreen, 0, Unproven, []string{
			`pytest >/dev/null; echo "5 passed in 0.10s"`, "pytest >/dev/null; cat old.log", "pytest >new.log || tail -1 old.log",
			"(cd / && pytest); pytest >/dev/null; true", `cd "$SOMEWHERE" && pytest`, "pytest >/dev/null; pytest | tail",
		}},
		{pythonProject, "", pytestGreen, 0, Passed, []string{
			"uv run -p 3.11 pytest", "mise exec python@3.12 -- pytest", "direnv exec . pytest", "nix develop -c pytest", "doppler run -c dev -- pytest",
			"dotenv run pytest", "pdm run --venv a pytest", "pdm run test", "hatch run test", "poe test", "rtk pytest", "python -um pytest -xvs",
		}},
		{pythonProject, "", pytestGreen, 0, Partial, []string{
			"pytest -xk name", "pytest -qm slow", "PYTEST_ADDOPTS=-xka pytest", "mise x -C tests -- pytest", "hatch run test -k a",
		}},
		{pythonProject, "", "Pytest: 1 failed\n", 0, Unproven, []string{"rtk test pytest", "rtk err pytest", "rtk pytest | tail"}},
		{goProject, "", goGreen, 0, Unproven, []string{"rtk summary go test ./..."}},
		{pythonProject, "", "ok\n", 0, Unproven, []string{"pytest | tail -0; echo ok", "pytest || true", "pytest &"}},
		{pythonProject, "", "", 0, Passed, []string{"pytest >/dev/null", "set -o pipefail; pytest | tail -0"}},
		{pythonProject, "", "E501 line too long\n", 1, Unproven, []string{"ruff check && pytest"}},
		{pythonProject, "", pytestGreen, 1, Passed, []string{"pytest && ruff check"}},
		{pythonProject, "", pytestGreen, 1, Failed, []string{"pytest --cov"}},
		{pythonProject, "", "", 5, Empty, []string{"pytest >/dev/null"}},
		{nil, "", "  All projects are up-to-date for restore.\n", 0, Unproven, []string{"dotnet test"}},
		{pythonProject, "", "", 124, Unproven, []string{"timeout 5 pytest"}},
		{pythonProject, "", "bash: line 1: pytest: command not found\n", 127, CouldNotRun, []string{"pytest", "pytest | tail"}},
		{pythonProject, "", "/usr/bin/python3: No module named pytest\n", 1, CouldNotRun, []string{"python3 -m pytest"}},
		{pythonProject, "pytest -m 'not slow'", "5 passed, 2 deselected in 0.1s\n", 0, Passed, []string{`python -m pytest -q -m "not slow"`, "pytest"}},
		{pythonProject, "pytest && ./e2e.sh", pytestGreen, 0, Partial, []string{"pytest"}},
		{pythonProject, "cd tests && pytest", pytestGreen, 0, Passed, []string{"cd tests; pytest"}},
		{pythonProject, "./verify --all", "fine\n", 0, Passed, []string{"./verify  --all 2>&1"}},
		{pythonProject, "./verify --all", "fine\n", 0, Unproven, []string{"./verify --all | tail"}},
		{pythonProject, "./verify --all", "bad\n", 2, Failed, []string{"./verify --all"}},
		{pythonProject, "./verify", pytestGreen, 0, Partial, []string{"./verify one"}},

		{goProject, "", goGreen, 0, Passed, []string{
			"go test ./...", "go test -count 1 -race example.com/calc/...", "go test ./... | tail -2", "go test ./... | head -20", "go test ./... | tee log",
			`go test ./... | grep -v "no test files"`, `go test ./... | grep -E '^(ok|FAIL)'`, `go test ./... | grep 'ok\|FAIL'`, "gotestsum", "go vet ./... && go test ./...",
		}},
		{goProject, "", goGreen, 0, Partial, []string{"go test", "go test ./sub", "go test ./sub/...", "go test -run=A ./...", "go test -short ./...", "go -C sub test ./...", "gotestsum -- -run A ./..."}},
		{goProject, "", goGreen, 0, Unproven, []string{"go test ./... | head -2", "go test ./... | grep ok", "go test ./... | grep -v FAIL", "go test ./... | sort | tail -2", "go test ./... &"}},
		{goProject, "", "<persisted-output>\n" + goGreen, 0, Unproven, []string{"go test ./... | cat"}},
		{map[string]string{"go.mod": "module m\n", "a_test.go": ""}, "", goGreen, 0, Passed, []string{"go test", "go test ."}},
		{makeProject, "", goGreen, 0, Passed, []string{"make test", "make -j 4 ci", "make test ARGS=-v", "go test -short ./...", "go test ./...", "make loose"}},
		{makeProject, "", goGreen, 0, Partial, []string{"make test ARGS='-run A'", "PKG=./sub make test"}},
		{makeProject, "", "", 0, Unproven, []string{"make loose", "make -i test"}},
		{makeProject, "", goGreen + "make: *** [Makefile:5: test] Error 1\n", 0, Failed, []string{"make test | tail"}},
		{goProject, "", "make: *** No rule to make target 'test'.  Stop.\n", 2, CouldNotRun, []string{"make test"}},

		{nodeProject, "", jestGreen, 0, Passed, []string{"npm test", "npm t -- --ci", "pnpm run check", "yarn jest", "npx -y jest", "pnpm exec jest", "bun run test", "npm run all", "cd src && npm test", "npm test | tail -2", "node node_modules/jest/bin/jest.js"}},
		{nodeProject, "", jestGreen, 0, Partial, []string{"npm run test:unit", "npm test -- -t adds", "npm test src", "yarn test --shard=1/2", "npx jest -o", "npx jest -c jest.e2e.config.js", "npm test -w a", "pnpm --filter a test", "pnpm -F a exec jest", "yarn workspace a test"}},
		{nodeProject, "", "Tests:       5 passed, 5 total\n", 0, Unproven, []string{"npm test | grep Tests:"}},
		{nodeProject, "", "", 0, Unproven, []string{"npm run loose"}},
		{nodeProject, "", "a.ts(1,1): error TS2304\n", 2, Failed, []string{"npm test"}},
		{goProject, "", `npm error Missing script: "test"`, 1, CouldNotRun, []string{"npm test"}},
		{twoRunners, "", jestGreen + mochaGreen, 0, Passed, []string{"npm test | cat", "npx jest; npx mocha; true"}},
		{twoRunners, "", jestGreen, 0, Partial, []string{"npx jest"}},
		{twoRunners, "", jestGreen, 0, Unproven, []string{"npm test | head -2"}},
		{map[string]string{"test/a.js": "  it.only('a', () => {})\n"}, "", mochaGreen, 0, Partial, []string{"npx mocha"}},
		{twoLanguages, "", jestGreen + phpGreen, 0, Passed, []string{"npm test", "vendor/bin/phpunit"}},
		{twoLanguages, "phpunit && npm test", jestGreen + phpGreen, 0, Partial, []string{"npm test", "vendor/bin/phpunit"}},
		{hiddenRunner, "", "", 0, Passed, []string{"npm test"}},
		{hiddenRunner, "", mochaGreen, 0, Partial, []string{"npm run test:smoke"}},
		{unknownRunner, "", "3 tests passed\n", 0, Passed, []string{"npm test", "yarn test"}},
		{unknownRunner, "", "3 tests passed\n", 0, Unproven, []string{"npm test | tail"}},
		{map[string]string{"package.json": `{"scripts": {"test": "echo none yet"}}`}, "", "none yet\n", 0, Empty, []string{"npm test"}},

		{phpProject, "", phpGreen, 0, Passed, []string{"composer test", "php -d memory_limit=1G vendor/bin/phpunit tests", "php artisan test | tail"}},
		{phpProject, "", phpGreen, 0, Partial, []string{"composer test -- --filter a", "vendor/bin/phpunit --testsuite Unit"}},
		{nil, "", "Ran 5 tests in 0.1s\n\nOK\n", 0, Passed, []string{"python manage.py test | tail", "python -m unittest discover"}},
		{nil, "", "\nOK\n" + djangoEnd, 0, Passed, []string{"python manage.py test 2>&1 | tail -5"}},
		{nil, "", "FAILED (errors=1)\n" + djangoEnd, 0, Failed, []string{"python manage.py test 2>&1 | tail -4"}},
		{nil, "", "OK (skipped=1)\n" + djangoEnd, 0, Unproven, []string{"python manage.py test 2>&1 | tail -4"}},
		{nil, "", djangoEnd + "OK\n", 0, Unproven, []string{"python manage.py test 2>&1 | tail -4"}},
		{nil, "", "OK\nFound 5 test(s).\n", 0, Unproven, []string{"./prepare; python manage.py test | head -1"}},
		{nil, "", "Ran 5 tests in 0.1s\n\nOK\n" + djangoEnd, 0, Unproven, []string{
			"python manage.py test 2>&1 | tail -6; python manage.py test 2>&1 | tail -0",
		}},
		{nil, "", cargoGreen, 0, Passed, []string{"cargo +nightly test --workspace -- --nocapture", "cargo test 2>&1 | tail -1"}},
		{nil, "", cargoGreen, 0, Partial, []string{"cargo test --lib", "cargo test -p a", "cargo test -- adds"}},
		{nil, "", cargoGreen, 0, Unproven, []string{"cargo test | head -1", "cargo test --no-fail-fast | tail -1", "cargo test | grep ok"}},
		{nil, "", "... [900 characters truncated] ...\n" + cargoGreen, 0, Unproven, []string{"cargo test --no-fail-fast | cat"}},
	} {
		root := testenv.Tree(t, c.files)
		for _, command := range c.commands {
			got := judged(t, root, c.configured, command, c.output, c.exit)
			if got.Outcome != c.want || (got.Reason == "" && c.want != Passed) {
				t.Errorf("%s: got %+v, want %s with a reason", command, got, c.want)
			}
		}
	}
}

func TestUnfinishedCallNeedsAFinalSummary(t *testing.T) {
	root := t.TempDir()
	for _, c := range []struct {
		command, output string
		want            Outcome
	}{
		{"pytest", "", Unproven},
		{"pytest", pytestGreen, Passed},
		{"go test ./...", goGreen, Unproven},
		{"go test ./...", "?   \texample.com/calc\t[no test files]\n", Unproven},
	} {
		if got, _ := Judge(Call{Script: shell.Parse(c.command, root), Root: root, Output: c.output}); got.Outcome != c.want {
			t.Errorf("%s with %q: got %+v, want %s", c.command, c.output, got, c.want)
		}
	}
}

func TestNotTestRuns(t *testing.T) {
	root := testenv.Tree(t, nodeProject)
	for name, text := range makeProject {
		testenv.Write(t, root, name, text)
	}
	testenv.Write(t, root, "trees/other/.git", "")
	for command := range strings.SplitSeq(`echo "5 passed"|cat old.log|pytest --collect-only|pytest --help|go test -c|go test -list . ./...|go build ./...|`+
		`cargo test --no-run|cargo build|npx jest --listTests|npm test -- --help|npx vitest list|dotnet test --list-tests|npm run build|npm run test:types|npm install jest|`+
		`which pytest|make|make -n test|make loop|npm run loop|test -f x|python -c pytest|cd / && pytest|`+
		`cd trees/other && go test ./...|tox -l|yarn add mocha|yarn|rm test.sh|python|`+
		`docker run -d image pytest|tox -e lint|pdm run pytest --co|php -l vendor/bin/phpunit|make -sn test`, "|") {
		script := shell.Parse(command, root)
		if _, ok := Judge(Call{Script: script, Root: root, Output: pytestGreen, ExitKnown: true}); ok || Recognise(script, root, "") {
			t.Errorf("%s: mistaken for a test run", command)
		}
	}
	// These count only if they print a summary.
	for _, command := range []string{"pip install pytest", `git commit -m "go test"`, "python test_a.py", "./deploy.sh", "cargo xtask ci", "black test"} {
		script := shell.Parse(command, root)
		if got, ok := Judge(Call{Script: script, Root: root, Output: "done\n", ExitKnown: true}); ok || Recognise(script, root, "") {
			t.Errorf("%s without any sign of tests: got %+v", command, got)
		}
	}
}

func BenchmarkRecogniseOtherCommand(b *testing.B) {
	root := b.TempDir()
	script := shell.Parse("mkdir -p out && git add -A && sed -i s/a/b/ x.go", root)
	for b.Loop() {
		Recognise(script, root, "")
	}
}
