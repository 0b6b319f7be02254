package suites

import (
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

type files = map[string]string

const (
	nodeScript = `{"name": "x", "scripts": {"test": "node --test"}}`
	untested   = "untested"
)

func commandsOf(suites []*Suite) string {
	var lines []string
	for _, s := range suites {
		lines = append(lines, s.Command.Line())
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), " | ")
}

func TestEachFileBelongsToTheSuiteThatCanRunIt(t *testing.T) {
	for name, c := range map[string]struct {
		files      files
		configured []Command
		want       files
	}{
		"a backend below a package": {
			files: files{"package.json": nodeScript, "a.test.js": "", "backend/go.mod": "", "backend/a_test.go": "",
				"jobs/test_a.py": "TestCase", "scripts/test_connection.py": ""},
			want: files{"src/a.js": "npm test", "backend/x/a.go": "cd backend && go test ./...",
				"backend/rates.json": "cd backend && go test ./...",
				"jobs/a.py":          "cd jobs && python3 -m unittest discover", "scripts/deploy.py": untested, "deploy.sh": untested,
				"src/a.css": "npm test"},
		},
		"nested Go modules": {
			files: files{"go.mod": "module m\nrequire m/lib v0.0.0\n", "a_test.go": "", "tool/go.mod": "module m/tool\n",
				"tool/a_test.go": "",
				"lib/go.mod":     "module m/lib\n", "lone/go.mod": "module lone\n", "testdata/x/go.mod": "", "testdata/x/a_test.go": "",
				"gen.go": "//go:build ignore\n\npackage main\n"},
			want: files{"a/b.go": "go test ./...", "tool/a.go": "cd tool && go test ./...", "lib/a.go": "go test ./...",
				"lone/a.go":       untested,
				"testdata/x/a.py": "go test ./...", "_old/a.go": untested, "gen.go": untested, "cgo.c": "go test ./...",
				"web/a.ts": untested},
		},
		"a workspace without a root script": {
			files: files{"package.json": "{}", "pnpm-workspace.yaml": "packages: [p/*]", "pnpm-lock.yaml": "",
				"p/app/package.json": `{"scripts": {"test": "node --test"}, "dependencies": {"@x/lib": "workspace:*"}}`,
				"p/app/a.test.js":    "",
				"p/lib/package.json": `{"name": "@x/lib"}`, "p/site/package.json": `{"name": "site"}`},
			want: files{"p/app/a.js": "cd p/app && pnpm test", "p/lib/a.js": "cd p/app && pnpm test", "p/site/a.js": untested},
		},
		"packages without scripts below a root runner": {
			files: files{"package.json": `{"workspaces": ["p/*"], "scripts": {"test": "jest"}}`,
				"test/a.js":        "require('../scripts/used')",
				"p/a/package.json": `{"name": "a"}`, "site/package.json": `{"name": "site"}`, "esm/package.json": `{"type": "module"}`},
			want: files{"p/a/a.js": "npm test", "site/a.js": untested, "esm/a.js": "npm test", "scripts/used.js": "npm test",
				"examples/b.js": untested},
		},
		"a Cargo workspace beside a package": {
			files: files{"package.json": nodeScript, "a.test.js": "", "Cargo.toml": "[workspace]\nmembers = ['c/*']\nexclude = ['fuzz']",
				"c/a/Cargo.toml": "[package]\nname = 'a'", "c/b/Cargo.toml": "[package]\nname = 'b'", "c/b/src/lib.rs": "#[test]",
				"fuzz/Cargo.toml": "[package]\nname = 'f'", "fuzz/src/lib.rs": "#[test]"},
			want: files{"c/a/src/lib.rs": "cargo test --workspace", "fuzz/src/lib.rs": "cd fuzz && cargo test",
				"notes/sample.rs": untested,
				"a.js":            "npm test", "Cargo.lock": "cargo test --workspace", "rates.json": "cargo test --workspace | npm test"},
		},
		"a solution": {
			files: files{"A.sln": `"A", "src\A\A.csproj"` + "\n" + `"T", "tests\T\T.csproj"`, "src/A/A.csproj": "",
				"tests/T/T.csproj":   "xunit",
				"samples/S/S.csproj": ""},
			want: files{"src/A/A.cs": "dotnet test", "tests/T/T.cs": "dotnet test", "samples/S/S.cs": untested,
				"docs/Snippet.cs": untested},
		},
		"data outside every suite": {
			files: files{"api/go.mod": "", "api/a_test.go": `os.ReadFile("../shared/rates.json")`, "web/package.json": nodeScript, "web/a.test.js": ""},
			want:  files{"shared/rates.json": "cd api && go test ./...", "compose.yaml": ""},
		},
		"fixtures that several suites read": {
			files: files{"api/go.mod": "", "api/a_test.go": `os.ReadFile(filepath.Join("..", "testdata", name))`,
				"web/package.json": nodeScript, "web/a.test.js": "read('../testdata'); read('../api/testdata/a.json')",
				"cli/package.json": nodeScript, "cli/a.test.js": "read('../api')"},
			want: files{"testdata/good/a.yml": "cd api && go test ./... | cd web && npm test",
				"api/testdata/a.json": "cd api && go test ./... | cd web && npm test", "api/testdata/b.json": "cd api && go test ./..."},
		},
		"Maven modules": {
			files: files{"pom.xml": "<modules><module>core</module><module>it</module></modules>", "core/pom.xml": "", "it/pom.xml": "",
				"it/src/test/java/ATest.java": "", "tool/pom.xml": "", "tool/src/test/java/BTest.java": ""},
			want: files{"core/src/main/java/A.java": "mvn test", "tool/src/main/java/B.java": "cd tool && mvn test",
				"docs/C.java": untested},
		},
		"Gradle modules": {
			files: files{"app/settings.gradle": "include ':libs:core'", "app/gradlew": "", "app/libs/core/build.gradle": "",
				"app/libs/core/src/test/kotlin/ATest.kt": "", "app/samples/s/build.gradle": ""},
			want: files{"app/libs/core/src/main/kotlin/A.kt": "cd app && ./gradlew test", "app/samples/s/src/S.kt": untested},
		},
		"Ruby beside a package": {
			files: files{"package.json": nodeScript, "a.test.js": "", "Gemfile": "gem 'rspec'", "spec/a_spec.rb": ""},
			want:  files{"lib/a.rb": "bundle exec rspec", "a.js": "npm test"},
		},
		"a Makefile that runs two of three suites": {
			files: files{"Makefile": "test:\n\tcd api && go test -tags=db ./...\n\tpytest\n", "api/go.mod": "", "api/a_test.go": "",
				"pytest.ini": "", "tests/test_a.py": "", "package.json": nodeScript, "a.test.js": ""},
			want: files{"api/a.go": "make test", "app.py": "make test", "a.js": "npm test"},
		},
		"manage.py in a package": {
			files: files{"pytest.ini": "", "shop/__init__.py": "", "shop/manage.py": "import flask", "shop/tests/test_a.py": "",
				"site/__init__.py": "", "site/manage.py": "import django", "site/blog/tests.py": ""},
			want: files{"shop/models.py": "python3 -m pytest", "site/blog/a.py": "cd site && python3 manage.py test"},
		},
		"a Makefile and no manifest": {
			files: files{"Makefile": "test:\n\t./check\n"},
			want:  files{"main.c": "make test", "tool.sh": "make test", "data.json": "make test"},
		},
		"a clone inside the project": {
			files: files{"pytest.ini": "", "test_a.py": "", "api/.git/HEAD": "", "api/tests/test_a.py": "", "other/.git/HEAD": ""},
			want:  files{"api/a.py": "cd api && python3 -m pytest", "other/a.py": untested},
		},
		"tests.command counts only for what it reaches": {
			files: files{"go.mod": "", "a_test.go": "", "sub/go.mod": "", "sub/a_test.go": "",
				"web/package.json": nodeScript, "web/a.test.js": ""},
			configured: []Command{{Text: "go test -race ./...", From: ".", Configured: true}},
			want: files{"a.go": "go test -race ./...", "sub/a.go": "cd sub && go test ./...",
				"web/a.js": "cd web && npm test", "a.py": untested},
		},
		"tests.suites": {
			files: files{"go.mod": "", "a_test.go": ""},
			configured: []Command{{Text: "./check", From: "ops", Configured: true},
				{Text: "./contract", From: ".", Covers: []string{"proto/**"}, Configured: true}},
			want: files{"a.go": "go test ./...", "ops/scripts/a.sh": "cd ops && ./check", "proto/a.proto": "./contract"},
		},
	} {
		layout := New(testenv.Tree(t, c.files), c.configured)
		for file, want := range c.want {
			got := commandsOf(layout.Of(file))
			if layout.IsUntested(file) {
				got = untested
			}
			if got != want {
				t.Errorf("%s: %s belongs to %q, want %q", name, file, got, want)
			}
		}
	}
}

func TestAllListsEverySuiteAndNoFixture(t *testing.T) {
	layout := New(testenv.Tree(t, files{
		"go.work": "use ./a", "a/go.mod": "", "a/a_test.go": "", "a/testdata/go.mod": "", "a/testdata/a_test.go": "",
		"web/package.json": nodeScript, "web/a.test.js": "",
		"web/node_modules/x/package.json": nodeScript, "web/node_modules/x/a.test.js": "",
		"jobs/test_a.py": "", "wt/.git": "gitdir: ../.git/worktrees/wt", "wt/go.mod": "", "wt/a_test.go": "",
	}), nil)
	if got := commandsOf(layout.All()); got != "cd a && go test ./... | cd jobs && python3 -m pytest | cd web && npm test" {
		t.Error(got)
	}
}

func TestAChangeBearsOnTheSuitesThatUseIt(t *testing.T) {
	tree := files{"go.work": ""}
	for name, imports := range map[string]string{"core": "fmt", "mid": "x.test/core/sub", "app": "x.test/mid", "other": "fmt"} {
		tree[name+"/go.mod"] = "module x.test/" + name + "\n"
		tree[name+"/a_test.go"] = "package a\n\nimport (\n\t\"" + imports + "\"\n)\n"
	}
	for name, source := range map[string]string{"ui": "", "site": "import ui from '../ui/index.js'", "cli": "import ui from './ui'"} {
		tree[name+"/package.json"] = `{"name": "` + name + `", "scripts": {"test": "node --test"}}`
		tree[name+"/a.test.js"] = source
	}
	layout := New(testenv.Tree(t, tree), nil)
	for _, c := range []struct {
		changed, suiteOf string
		want             Bearing
	}{
		{"core/a.go", "app/a.go", Direct},
		{"core/a_test.go", "app/a.go", Unrelated},
		{"app/a.go", "core/a.go", Unrelated},
		{"core/a.go", "other/a.go", Unrelated},
		{"core/rates.json", "ui/a.js", Unrelated},
		{"ui/a.js", "site/a.js", Direct},
		{"ui/a.js", "cli/a.js", Unrelated},
		{"ui/package.json", "core/a.go", Unrelated},
		{"go.work", "core/a.go", Possible},
		{"shared.json", "ui/a.js", Possible},
	} {
		if got := layout.Bearing(c.changed, layout.Of(c.suiteOf)[0]); got != c.want {
			t.Errorf("%s on the suite of %s: got %d, want %d", c.changed, c.suiteOf, got, c.want)
		}
	}
}
