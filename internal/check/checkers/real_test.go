//go:build unix

package checkers

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/task"
	"chainguard/internal/task/tasktest"
)

type files = map[string]string

// newProject keeps the real toolchains and their caches, which a scratch home would hide.
func newProject(t *testing.T, content files) *tasktest.Project {
	t.Helper()
	home, _ := os.UserHomeDir()
	installs := filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "chainguard-ci")
	t.Setenv("PATH", strings.Join([]string{
		filepath.Join(installs, "python-checkers-1", "bin"), filepath.Join(installs, "js-checkers-1", "node_modules", ".bin"), os.Getenv("PATH"),
	}, ":"))
	t.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
	if _, isGo := content["go.mod"]; isGo {
		cache, _ := exec.Command("go", "env", "GOCACHE").Output()
		t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	}
	t.Setenv("TMPDIR", t.TempDir())
	return tasktest.New(t, content)
}

// summary is each finding as "path:line code level".
func summary(outcomes []Outcome) string {
	var lines []string
	for _, f := range Findings(outcomes) {
		level := []string{"style", "doubtful", "error"}[gravity(f)]
		lines = append(lines, fmt.Sprintf("%s:%d %s %s", f.Path, f.Line, cmp.Or(f.Kind, "-"), level))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func contentOf(t *testing.T, root string) files {
	t.Helper()
	found := files{}
	if err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		found[path] = string(content)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return found
}

// settle runs the checkers, and fails the test if that changes the project.
func settle(t *testing.T, p *tasktest.Project) []Outcome {
	t.Helper()
	root := p.Session.Project.Tree.Root
	before := contentOf(t, root)
	outcomes := Settle(t.Context(), p.Session, p.Task(), Granted)
	if after := contentOf(t, root); !maps.Equal(before, after) {
		t.Errorf("the project was written to:\n%q\n%q", before, after)
	}
	return outcomes
}

// Each project has an old problem that the edit moves, and asks its checker to write into the tree if it can.
var realCheckers = []struct {
	name, program string
	files, edits  files
	want          string
}{
	{"ruff", "ruff", files{
		"pyproject.toml": "[tool.ruff]\nfix = true\nfix-only = true\nlint.select = ['F', 'T10']\n",
		"-it's $(a).py":  "import os\nprint(old)\n",
	}, files{"-it's $(a).py": "import sys\nimport os\nprint(new)\nbreakpoint()\nprint(old)\n"},
		"-it's $(a).py:1 F401 style, -it's $(a).py:3 F821 error, -it's $(a).py:4 T100 error"},

	{"mypy", "mypy", files{
		"mypy.ini":         "[mypy]\npretty = True\ndisallow_untyped_defs = True\ninstall_types = True\nnon_interactive = True\n",
		"shop/__init__.py": "",
		"shop/cart.py":     "old: int = ''\ndef total(a: int) -> int: return a\n",
		"main.py":          "from shop.cart import total\ntotal(1)\n",
		"test_cart.py":     "from shop.cart import total\ntotal(1)\n",
		"shop/steps/a.py":  "from shop.cart import total\ntotal(1)\n",
	}, files{"shop/cart.py": "import nowhere\ndef f(x): pass\nold: int = ''\ndef total(a: int, b: int) -> int: return a\n"},
		"main.py:2 call-arg error, shop/cart.py:1 import-not-found doubtful, shop/cart.py:2 no-untyped-def style, " +
			"shop/steps/a.py:2 call-arg error, test_cart.py:2 call-arg doubtful"},

	{"pyright", "pyright", files{
		"pyrightconfig.json": "{}",
		"cart.py":            "old: int = ''\ndef total(a): return a\n",
		"main.py":            "from cart import total\ntotal(a=1)\n",
	}, files{"cart.py": "\nold: int = ''\ndef total(): return 1\n"}, "main.py:2 reportCallIssue error"},

	{"tsc in web", "tsc", files{
		"web/tsconfig.json":     `{"files": [], "references": [{"path": "./tsconfig.app.json"}]}`,
		"web/tsconfig.app.json": `{"compilerOptions": {"composite": true, "outDir": "out", "lib": ["es5"], "skipLibCheck": true}}`,
		"web/cart.ts":           "const old: number = '';\nexport function total(a: number) {}\n",
		"web/[id].ts":           "import {total} from './cart';\ntotal(1);\n",
	}, files{"web/cart.ts": "\nconst old: number = '';\nexport function total(a: number, b: number) {}\n"}, "web/[id].ts:2 TS2554 error"},

	{"eslint", "eslint", files{
		"eslint.config.mjs": "export default [{ignores: ['made.js']}, {rules: {'no-undef': 2, 'no-var': 2, 'no-debugger': 1}}];\n",
		".eslintcache":      "[]",
		"[id].js":           "old();\n",
	}, files{"[id].js": "var a = fresh;\ndebugger;\nold();\n", "made.js": "wrong();\n", "b.js": "var b;\n"},
		"[id].js:1 no-undef error, [id].js:1 no-var style, [id].js:2 no-debugger style, b.js:1 no-var style"},

	{"biome", "biome", files{"biome.json": "{}", "a.js": "export const a = 1 == b;\n"},
		files{"a.js": "debugger;\nconst unused = 1;\nexport const a = 1 == b;\n"},
		"a.js:1 lint/suspicious/noDebugger error, a.js:2 lint/correctness/noUnusedVariables style"},

	{"go vet", "go", files{
		"go.mod":  "module shop\n\ngo 1.22\n",
		"a/a.go":  "package a\n\nfunc Old(x int) { x = x }\n",
		"b/b.go":  "package b\n\nfunc Total(a int) {}\n",
		"main.go": "package main\n\nimport \"shop/b\"\n\nfunc main() { b.Total(1) }\n",
	}, files{"a/a.go": "package a\n\nfunc New(y int) { y = y }\n\nfunc Old(x int) { x = x }\n", "b/b.go": "package b\n\nfunc Total() {}\n"},
		"a/a.go:3 assign error, main.go:5 - error"},

	{"cargo check", "cargo", files{
		"Cargo.toml":       "[workspace]\nmembers = ['shop']\nresolver = '2'\n",
		"shop/Cargo.toml":  "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n",
		"shop/src/lib.rs":  "pub mod cart;\npub fn run() { cart::total(1); }\n",
		"shop/src/cart.rs": "use std::fmt;\npub fn total(_a: u8) {}\n",
	}, files{"shop/src/cart.rs": "\nuse std::fmt;\npub fn total() {}\n"}, "shop/src/lib.rs:2 E0061 error"},

	{"rubocop", "rubocop", files{
		".rubocop.yml": "AllCops:\n  NewCops: disable\nStyle/FrozenStringLiteralComment:\n  Enabled: false\n",
		".rubocop":     "--autocorrect-all\n",
		"a.rb":         "byebug\n",
	}, files{"a.rb": "puts \"a\"\nbinding.pry\nbyebug\n"}, "a.rb:1 Style/StringLiterals style, a.rb:2 Lint/Debugger error"},

	{"shellcheck", "shellcheck", files{".github/workflows/ci.yml": "run: shellcheck *.sh\n", "bin/a.sh": "#!/bin/sh\necho $1\n"},
		files{"bin/a.sh": "#!/bin/sh\nrm $@\nls $2\necho $1\n"}, "bin/a.sh:2 SC2068 error, bin/a.sh:3 SC2086 style"},

	{"sarif", "ruff", files{
		".chainguard/config.yaml": "checks:\n  commands:\n    - {name: sarif, command: ruff check --select F821 --output-format sarif}\n",
		"my app.py":               "old\n",
	}, files{"my app.py": "new()\nold\n"}, "my app.py:1 F821 error"},

	{"lines", "sh", files{
		".chainguard/config.yaml": "checks:\n  commands:\n    - {name: lines, command: sh lint.sh, covers: '*.md'}\n",
		"lint.sh":                 "echo 'Started at 12:30 today' | tee log; grep -Hn TODO *.md | sed 's/:TODO/: /'\n",
		"a.md":                    "TODO old\n",
	}, files{"a.md": "TODO warning: long [MD1]\nTODO wrong\nTODO old\n"}, "a.md:1 MD1 style, a.md:2 - error"},
}

func TestRealCheckersReportOnlyWhatIsNewAndWriteNothing(t *testing.T) {
	testenv.Slow(t, "it starts real linters")
	for _, test := range realCheckers {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t, test.files)
			testenv.Need(t, test.program)
			for path, content := range test.edits {
				p.AgentEdit(path, content)
			}
			outcomes := settle(t, p)
			if len(outcomes) != 1 || outcomes[0].Name != test.name || outcomes[0].Result != task.CheckerRan || summary(outcomes) != test.want {
				t.Errorf("got %s\nwant %s\nfrom %+v", summary(outcomes), test.want, outcomes)
			}
		})
	}
}

func TestOldProblemsAreNeverBlamed(t *testing.T) {
	const old = "def f():\n    return missing + 1\n"
	for name, test := range map[string]struct {
		before, after files
		want          string
	}{
		"a moved function":     {files{"a.py": old}, files{"a.py": "", "b.py": old}, ""},
		"an edited line":       {files{"a.py": old}, files{"a.py": "def f():\n    return 2 * missing\n"}, ""},
		"a renamed variable":   {files{"a.py": "def f():\n    a = 1\n"}, files{"a.py": "def f():\n    b = 1\n"}, ""},
		"other line ends":      {files{"a.py": "\ufeff" + strings.ReplaceAll(old, "\n", "\r\n")}, files{"a.py": "\n" + old}, ""},
		"a fixed syntax error": {files{"a.py": "def (\n" + old}, files{"a.py": "x = y\n" + old}, "a.py:1 F821 doubtful"},
		"a stricter config": {files{"a.py": "breakpoint()\n"},
			files{"a.py": "\nbreakpoint()\n", "ruff.toml": "lint.select = ['T10']\n"}, ""},
		"a second use":        {files{"a.py": old}, files{"a.py": "print(missing)\n" + old}, "a.py:1 F821 error"},
		"one swapped for one": {files{"a.py": old}, files{"a.py": "def f():\n    return 1\nprint(other)\n"}, "a.py:3 F821 error"},
	} {
		t.Run(name, func(t *testing.T) {
			test.before["ruff.toml"] = "lint.select = ['F']\n"
			p := newProject(t, test.before)
			testenv.Need(t, "ruff")
			for path, content := range test.after {
				p.AgentEdit(path, content)
			}
			if outcomes := settle(t, p); outcomes[0].Result != task.CheckerRan || summary(outcomes) != test.want {
				t.Errorf("got %+v, want %q", outcomes, test.want)
			}
		})
	}
}

func TestTheUsersEditsAreNotTheTasks(t *testing.T) {
	p := newProject(t, files{"ruff.toml": "", "a.py": "", "b.py": ""})
	testenv.Need(t, "ruff")
	p.AgentEdit("a.py", "x = 1\n")
	p.AgentEdit("b.py", "y = agents\n")
	p.UserEdit("a.py", "x = users\n")
	if got := summary(settle(t, p)); got != "b.py:1 F821 error" {
		t.Errorf("got %q", got)
	}
}

func TestAnOlderSyntaxErrorIsNotTakenForAPass(t *testing.T) {
	p := newProject(t, files{"ruff.toml": "", "a.py": "def (\n"})
	testenv.Need(t, "ruff")
	p.AgentEdit("a.py", "x = y\ndef (\n")
	if got := settle(t, p)[0]; !got.LeftGap() || !strings.Contains(got.Note, "older error, in a.py:2") {
		t.Errorf("got %+v", got)
	}
}
