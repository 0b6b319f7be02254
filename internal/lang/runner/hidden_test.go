package runner

import "testing"

func TestCoverageThresholdBehindAPipe(t *testing.T) {
	const table = "-----|-----|\n"
	bunGreen := load(t, "bun/pass-coverage").output
	checkAll(t, map[string]string{
		"bunfig.toml":  "[test]\ncoverageThreshold = 0.9\n",
		"package.json": `{"scripts": {"cover": "jest --coverage"}, "jest": {"coverageThreshold": {}}}`,
		".coveragerc":  "[report]\nfail_under = 90\n",
	}, []judgement{
		{bunGreen, 0, Unproven, []string{"bun test --coverage 2>&1 | tail -50", "bun test --coverage || true"}},
		{bunGreen, 0, Passed, []string{"bun test --coverage", "bun test 2>&1 | tail -50", "set -o pipefail; bun test --coverage | tail"}},
		{jestGreen, 0, Unproven, []string{"npm run cover 2>&1 | tail -2", "jest --coverage 2>&1 | grep Test"}},
		{jestGreen, 0, Passed, []string{"jest 2>&1 | tail -2", "jest --coverage | cat"}},
		{table + jestGreen, 0, Passed, []string{"jest --coverage 2>&1 | tail -3"}},
		{pytestGreen, 0, Unproven, []string{"pytest --cov=app | tail -1", "pytest --cov | grep passed"}},
		{"Required test coverage of 90% reached.\n" + pytestGreen, 0, Passed, []string{"pytest --cov | tail -2"}},
		{mochaGreen + "ERROR: Coverage for lines (50%) does not meet global threshold (90%)\n", 0, Failed,
			[]string{"nyc mocha 2>&1 | tail", "c8 mocha || true"}},
	})
	checkAll(t, map[string]string{"bunfig.toml": "[test]\ncoverage = true\ncoverageThreshold = 0.9\n"}, []judgement{
		{bunGreen, 0, Unproven, []string{"bun test 2>&1 | tail -50"}},
	})
	checkAll(t, nil, []judgement{{pytestGreen, 0, Passed, []string{"pytest --cov | tail -1"}}})
}

func TestSuccessWithoutATest(t *testing.T) {
	const total = "100% tests passed, 0 tests failed out of 1\n"
	checkAll(t, map[string]string{"CMakeLists.txt": ""}, []judgement{
		{total, 0, Unproven, []string{`ctest | grep "tests passed"`, `ctest | grep -E "passed|failed" | tail -1`}},
		{total, 0, Passed, []string{"ctest | tail -5", "ctest | grep -v Start"}},
		{"  0 passing (41ms)\n  1 pending\n", 0, Empty, []string{"cypress run --quiet"}},
		{"  0 passing (41ms)\n  1 pending\n" + mochaGreen, 0, Passed, []string{"cypress run --quiet"}},
		{mochaGreen, 0, Unproven, []string{"cypress run --quiet | tail -1"}},
		{goGreen, 0, "", []string{"go test -exec true ./...", "go test -exec=/bin/true ./..."}},
		{goGreen, 0, Passed, []string{"go test -exec sudo ./..."}},
		{pytestGreen, 0, "", []string{"git worktree add .old HEAD && (cd .old && pytest); git worktree remove .old"}},
	})
}

func TestFiltersThatEditTheSummary(t *testing.T) {
	checkAll(t, nil, []judgement{
		{pytestGreen, 0, Unproven, []string{
			"pytest | grep -oE '[0-9]+ passed.*'", "pytest | tail -1 | cut -d, -f2", "pytest | awk -F, '{print $NF}'",
			"pytest | sed 's/.*, //'",
		}},
		{pytestGreen, 0, Passed, []string{
			"pytest | tail -3 | cut -c1-200", "pytest | sed -n '$p'", `pytest | sed 's/\x1b\[[0-9;]*m//g'`, "pytest | grep -e -o -e passed",
			"set -o pipefail; pytest | grep -o '[0-9]* passed.*'",
		}},
	})
}

func TestOptionsThatHideFailures(t *testing.T) {
	checkAll(t, nil, []judgement{
		{"", 0, Unproven, []string{"mocha --pass-on-failing-test-suite >/dev/null", "pytest -qq --suppress-tests-failed-exit-code"}},
		{mochaGreen, 0, Passed, []string{"mocha --pass-on-failing-test-suite"}},
		{goGreen, 0, Partial, []string{"go test ./... -args -test.run=A"}},
		{goGreen, 0, Passed, []string{"go test ./... -args -run A golden"}},
	})
}
