package runner

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/shell"
)

func TestDetect(t *testing.T) {
	type files = map[string]string
	const jestScript = `{"scripts": {"test": "jest"}}`
	for _, c := range []struct {
		files files
		want  string
	}{
		{nil, ""},
		{makeProject, "make test"},
		{goProject, "go test ./..."},
		{files{"go.mod": "", "a.go": "", "vendor/x/a_test.go": "", "Makefile": "test:\n\tgo test ./...\n"}, ""},
		{files{"go.mod": "", "a_test.go": "", "Makefile": ".PHONY: test\nbuild:\n\tgo build\n"}, "go test ./..."},
		{nodeProject, "npm test"},
		{unknownRunner, "npm test"},
		{files{"package.json": jestScript}, ""},
		{files{"package.json": jestScript, "a.spec.ts": "", "pnpm-lock.yaml": ""}, "pnpm test"},
		{files{"package.json": jestScript, "a.test.js": "", "bun.lock": ""}, "bun run test"},
		{files{"package.json": `{"packageManager": "yarn@4.1.0", "scripts": {"test": "uvu"}}`}, "yarn test"},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},
		{files{"package.json": `{"scripts": `}, ""},
		{phpProject, "composer test"},
		{files{"phpunit.xml.dist": "", "tests/ATest.php": "", "vendor/bin/phpunit": ""}, "vendor/bin/phpunit"},
		{files{"phpunit.xml": "", "tests/ATest.php": "", "composer.json": `{"require-dev": {"pestphp/pest": "^3"}}`}, "vendor/bin/pest"},
		{pythonProject, "python3 -m pytest"},
		{files{"pyproject.toml": "[tool.pytest.ini_options]", "app.py": ""}, ""},
		{files{"uv.lock": "", "tests/test_a.py": ""}, "uv run python -m pytest"},
		{files{".venv/bin/python": "", "tests/test_a.py": "class A(unittest.TestCase): pass"}, ".venv/bin/python -m unittest discover -s tests"},
		{files{"manage.py": "", "shop/tests.py": ""}, "python3 manage.py test"},
		{files{"scripts/test_connection.py": ""}, ""},
		{files{"Cargo.toml": "[package]", "src/lib.rs": "fn a() {}"}, ""},
		{files{"Cargo.toml": "# no [workspace] yet\n[package]", "src/lib.rs": "#[test]"}, "cargo test"},
		{files{"Cargo.toml": "workspace.members = ['a']", "a/src/lib.rs": "#[test]"}, "cargo test --workspace"},
		{files{"Cargo.toml": "[workspace]", "a/src/lib.rs": "#[test]"}, "cargo test --workspace"},
		{files{"A.sln": "", "A/A.csproj": ""}, ""},
		{files{"A.sln": "", "B/B.csproj": "Microsoft.NET.Test.Sdk"}, "dotnet test"},
	} {
		root := testenv.Tree(t, c.files)
		got, ok := Detect(root)
		if got.Command != c.want || ok != (c.want != "") || (ok && !textfile.Exists(root, got.Source)) {
			t.Errorf("%v: got %+v, want %q", c.files, got, c.want)
		}
		if ok && judged(t, root, "", got.Command, "", 0).Outcome != Passed {
			t.Errorf("%s is not a full run of its own project", got.Command)
		}
	}
}

func TestMatches(t *testing.T) {
	root := t.TempDir()
	both := &Match{ProvenBySuccess: true, OwnsFailure: true}
	for _, c := range []struct {
		command, script string
		want            *Match
	}{
		{"make lint", "cd " + root + " &&  make 'lint' 2>&1", both},
		{"make lint", "CI=1 make lint && echo ok", both},
		{"make lint", "make build && make lint", &Match{ProvenBySuccess: true}},
		{"make lint", "make lint | tail", &Match{}},
		{"make lint", "make lint || true", &Match{}},
		{"make lint", "make lint; echo ok", &Match{}},
		{"make lint", "make lint &", &Match{}},
		{"make lint", "make lint -n", nil},
		{"make lint", "SKIP=1 make lint", nil},
		{"make lint", "cd sub && make lint", nil},
		{"make lint", "echo make lint", nil},
		{"cd web && make a && make b", "cd web&&make a&&make b", both},
		{"make a && make b", "make a; make b", &Match{OwnsFailure: true}},
		{"make a && make b", "make b", nil},
		{"! grep -r TODO src", "! grep -r TODO src", both},
		{"! grep -r TODO src", "grep -r TODO src", &Match{}},
		{"! grep -r TODO src", "grep -r TODO src || true", &Match{}},
		{"grep -q x f && exit 1 || true", "cd . && grep -q x f && exit 1 || true", both},
		{"grep -q x f && exit 1 || true", "grep -q x f", &Match{}},
		{"", "ls", nil},
	} {
		got, ok := Matches(shell.Parse(c.script, root), root, c.command)
		if ok != (c.want != nil) || (ok && got != *c.want) {
			t.Errorf("%q in %q: got %+v, %v; want %+v", c.command, c.script, got, ok, c.want)
		}
	}
}

func TestResolveChangesOnlyWithTheMeaning(t *testing.T) {
	files := map[string]string{
		"package.json":  `{"version": "1.0", "scripts": {"pretest": "lint-it", "test": "npm run inner", "inner": "bash run.sh && npm test", "other": "unrelated"}}`,
		"composer.json": `{"scripts": {"test": ["@unit"], "unit": "phpunit"}}`,
		"run.sh":        "make check\n",
		"Makefile":      "include *.mk\n",
		"rules.mk":      "check:\n\t./tools/go.py && pytest a_test.py && node --test a.test.js\n",
		"tools/go.py":   "print(1)",
		"a_test.py":     "one",
		"a.test.js":     "one",
		"justfile":      "test:\n  one\n",
	}
	for _, c := range []struct {
		command, file, old string
		changes            bool
	}{
		{"npm test", "package.json", "lint-it", true},
		{"npm test", "package.json", "bash", true},
		{"npm test", "run.sh", "check", true},
		{"npm test", "rules.mk", "pytest", true},
		{"npm test", "tools/go.py", "1", true},
		{"pnpm -r test", "package.json", "lint-it", true},
		{"uv run python tools/go.py", "tools/go.py", "1", true},
		{"composer test", "composer.json", "phpunit", true},
		{"just test", "justfile", "one", true},
		{"npm test", "package.json", "1.0", false},
		{"npm test", "package.json", "unrelated", false},
		{"npm test", "a_test.py", "one", false},
		{"npm test", "a.test.js", "one", false},
	} {
		root := testenv.Tree(t, files)
		before := Resolve(c.command, root)
		testenv.Write(t, root, c.file, strings.Replace(files[c.file], c.old, "changed", 1))
		if after := Resolve(c.command, root); (after != before) != c.changes || strings.Contains(after, root) {
			t.Errorf("%s after a change of %q in %s: want a change: %v; got\n%s", c.command, c.old, c.file, c.changes, after)
		}
	}
}
