package syntax

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
	"chainguard/internal/check"
	"chainguard/internal/project/workspace"
)

type files = map[string]string

// An example wants "" for no finding, "line:column" for a certain one and "line:column?" for a hint.
type example struct {
	name, path, content, want string
	project                   files
}

func findingsIn(t testing.TB, root, path, content string) []diagnostic.Finding {
	t.Helper()
	if !Check.Applies(path) {
		t.Fatalf("the check does not apply to %s", path)
	}
	findings, err := Check.Run(&check.Pass{Workspace: &workspace.Workspace{Context: t.Context(), Root: root}, Path: path, Content: []byte(content)})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func verdict(findings []diagnostic.Finding) string {
	var text string
	for _, finding := range findings {
		text += fmt.Sprintf("%d:%d", finding.Line, finding.Column)
		if !finding.Certain {
			text += "?"
		}
	}
	return text
}

func expect(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			if findings := findingsIn(t, testenv.Tree(t, e.project), e.path, e.content); verdict(findings) != e.want {
				t.Errorf("got %q, want %q: %v", verdict(findings), e.want, findings)
			}
		})
	}
}

func TestApplies(t *testing.T) {
	for path, want := range map[string]bool{
		"a/b.GO": true, "bin/deploy": true, "Cargo.lock": true, ".eslintrc": true,
		"README.md": false, "yarn.lock": false, "main.go.tmpl": false, "values.yaml.j2": false, ".gitignore": false,
	} {
		if Check.Applies(path) != want {
			t.Errorf("Applies(%q) = %v", path, !want)
		}
	}
}

func TestGo(t *testing.T) {
	const broken = "package a\n\nfunc f() {\n\tx := \"é\" +)\n}\n"
	expect(t, []example{
		{"modern", "a.go", "package a\ntype S[T any] = []T\nvar p = new(1)\n", "", nil},
		{"broken", "a.go", broken, "4:12", files{"go.mod": "module a\ngo 1.21\n"}},
		{"line directive", "a.go", "package a\n//line x.y:900\nvar = 1\n", "3:5", nil},
		{"cut off", "a.go", "package a\nfunc f() {\n\n\n", "2:11", nil},
		{"newer module", "m/a.go", broken, "4:12?", files{"go.mod": "go 1.21\n", "m/go.mod": "module a\n\ngo 1.99.0\n"}},
		{"newer build tag", "a.go", "//go:build go1.99\n" + broken, "5:12?", nil},
		{"test data", "x/testdata/a.go", broken, "4:12?", nil},
		{"template", "templates/a.go", "package {{.Name}}\n", "", nil},
		{"a filter with an argument", "templates/a.go", "package {{ app.name|default:\"a\" }}\n", "", nil},
		{"code about templates", "templates/a.go", broken, "4:12", nil},
		{"cookiecutter", "{{cookiecutter.name}}/a.go", broken, "", nil},
	})
}

func TestScripts(t *testing.T) {
	expect(t, []example{
		{"JSX in .js", "a.js", "export const a = <p>a & b</p>\n", "", nil},
		{"mismatched tags", "a.tsx", "const a = <p></b>\n", "1:16", nil},
		{"sloppy", "a.js", "with (a) { b = 010 }\nvar yield, static\nreturn\n", "", nil},
		{"await as a name", "a.cjs", "var await = 1\n", "", nil},
		{"top-level await", "a.mjs", "await import('a')\n", "", nil},
		{"await in a plain function", "a.js", "function f() { await g() }\n", "1:16", nil},
		{"redeclared", "a.js", "let a\nlet a\n", "2:5", nil},
		{"assigning a constant is no syntax error", "a.js", "const a = 1\na = 2\n", "", nil},
		{"decorators", "a.ts", "@C() class A { constructor(@I() private a: B) {}\n@d accessor #x = 1 }\n", "", nil},
		{"modern", "a.mts", "export type * from 'a'\ninterface A<in out T> {}\nusing a = b satisfies C\n", "", nil},
		{"comma before >=", "a.ts", "type A<T,>= T\n", "", nil},
		{"cast", "a.cts", "import a = require('a')\nexport = <T>a\n", "", nil},
		{"constant without a value", "a.ts", "export const a: number\n", "1:14", nil},
		{"declaration file", "a.d.ts", "export const a: number\nexport function f(): void\n", "", nil},
		{"broken declaration file", "a.d.ts", "export const a: number\ninterface {\n", "2:11", nil},
		{"column in characters", "a.ts", "f('日本語', ]\n", "1:10", nil},
		{"types in .js", "a.js", "let a: number\n", "1:6", nil},
		{"Flow pragma", "a.js", "// @flow\nlet a: ?number\n", "", nil},
		{"Flow project", "a.js", "let a: ?number\n", "1:6?", files{".flowconfig": "[options]\n"}},
		{"Babel proposal", "a.js", "a |> f(%)\n", "1:4?", files{".babelrc": `{"plugins":["@babel/plugin-proposal-pipeline-operator"]}`}},
		{"EJS", "a.js", "const a = <%= name %>\n", "", nil},
		{"Go template", "a.js", "const a = [{{range .Types}}'{{.}}', {{end}}]\n", "", nil},
		{"Qt", "de.ts", "<?xml version=\"1.0\"?>\n<TS/>\n", "", nil},
		{"shebang", "bin/run", "#!/usr/bin/env -S node --no-warnings\nf(]\n", "2:3", nil},
		{"deep nesting", "a.js", strings.Repeat("[", 200_000), "", nil},
	})
}

func TestJSON(t *testing.T) {
	const commented = "// c\n{\"a\": \"http://x\\\"/*\", /* c */ \"b\": [1,], // c\n}\n"
	expect(t, []example{
		{"missing comma", "a.json", "{\n \"a\": 1\n \"b\": 2\n}", "3:2", nil},
		{"trailing comma", "package.json", "{\n \"a\": 1,\n}", "2:8", nil},
		{"comment", "package.json", commented, "1:1", nil},
		{"tsconfig", "x/tsconfig.build.json", commented, "", nil},
		{"jest", "jest.config.json", commented, "", nil},
		{"another tool's settings", "tool.config.json", commented, "1:1?", nil},
		{"editor", ".vscode/tasks.json", commented, "", nil},
		{"appsettings", "appsettings.Development.json", commented, "", nil},
		{"eslintrc as JSON", ".eslintrc", commented, "", nil},
		{"eslintrc as YAML", ".eslintrc", "root: true\n", "", nil},
		{"broken with comments", "a.jsonc", "/* é\n*/ {\"a\" 1}", "2:9", nil},
		{"lone comma", "a.jsonc", "[,]", "1:2", nil},
		{"open comment", "a.jsonc", "{}\n/* c", "2:1", nil},
		{"only a comment", "a.jsonc", "// c\n", "", nil},
		{"empty", "a.json", "\n", "", nil},
		{"empty manifest", "package.json", "", "1:1", nil},
		{"cut off", "a.ipynb", "{\"cells\": [\n", "1:12", nil},
		{"lines", "a.jsonl", "{}\n\n[1]\n", "", nil},
		{"broken line", "a.ndjson", "{}\n{\"a\":\n1}\n", "2:6", nil},
		{"lines as .json", "a.json", "{}\n{}\n", "", nil},
		{"NaN", "a.json", `{"a": NaN}`, "1:7?", nil},
		{"template", "a.json", `{"a": {{ port }}, "b": ${PORT}}`, "", nil},
		{"tag in a string", "a.json", `{"a": "{{name}}" "b": 1}`, "1:18", nil},
	})
}

func TestYAML(t *testing.T) {
	expect(t, []example{
		{"documents, tags, anchors", "a.yaml", "%YAML 1.2\n---\na: &x !Ref b\nc: *x\n---\n- !!python/name:a.b ''\n", "", nil},
		{"far from the block's start", "a.yaml", "x: 1\na:\n  b: 1\n  c: 2\n  d:\n    e: 1\n   f: 2\n", "7:4", nil},
		{"second document", "a.yml", "a: 1\n---\nb: c: d\n", "3:5", nil},
		{"missing colon", "a.yml", "a: 1\nb\nc: 2\n", "2:1", nil},
		{"open quote", "a.yml", "a: 1\nb: \"x\nc: 2\n", "2:4", nil},
		{"tab", "a.yml", "a:\n\tb: 1\n", "2:1", nil},
		{"unknown anchor", "a.yml", "a: 1\nb: *x\n", "2:4", nil},
		{"control character", "a.yml", "a: é\nb: x\x01\n", "2:5?", nil},
		{"missing comma", "a.yml", "a: [\n  b,\n  \"c\" d]\n", "3:7", nil},
		{"repeated key", "a.yml", "a: 1\nb: 1\na: 2\n", "3:1?", nil},
		{"valid in 1.2", "a.yml", "a: &x.y 1\nb: [c?d, \"\\/\"]\n", "", nil},
		{"valid in 1.1", "a.yml", "a:\n  b: {\nc: 1\n}\nd: 'e'#f\n", "", nil},
		{"surrogate pair", "a.yml", "a: \"\\ud83d\\ude00\"\n", "1:7?", nil},
		{"Helm", "c/templates/a.yaml", "a: {{ include \"x\" . }}: [\n", "", files{"c/Chart.yaml": "name: c\n"}},
		{"Jinja", "a.yml", "{% if a %}\nb: 1\n{% endif %}\n", "", nil},
		{"Go template", "a.yml", "image: {{ .Image }}:{{ .Tag }}\n", "", nil},
		{"ERB", "a.yml", "a: <%= b ? c : d %>\n", "", nil},
		{"Maven filter", "a.yml", "a: @project.version@\n", "", nil},
		{"Ansible", "a.yml", "- a: \"{{ x }}\"\n b: 1\n", "2:2", nil},
		{"workflow", ".github/workflows/a.yml", "a: ${{ b }}\nc: ${{ d }}: e\n", "2:12", nil},
	})
}

func TestTOML(t *testing.T) {
	expect(t, []example{
		{"version 1.1", "a.toml", "a = {\n b = \"\\e\\x41\",\n}\nt = 07:32\n", "", nil},
		{"bare word", "a.toml", "a = 1\nb = c\n", "2:5", nil},
		{"repeated key", "Cargo.toml", "[a]\nb = 1\nb = 2\n", "3:1", nil},
		{"repeated table", "Cargo.toml", "[a]\n[b]\n[a]\n", "3:2", nil},
		{"large", "uv.lock", strings.Repeat("[[package]]\na = 1\n", 5000) + "b = c\nd = 1\n", "10001:5", nil},
		{"template", "a.toml", "a = {{ port }}\n", "", nil},
	})
}

func TestCSharp(t *testing.T) {
	expect(t, []example{
		{"empty collection", "A.cs", "class A { int[] a = []; int[]? b; string s = $\"{a} {{\"; }\n", "", nil},
		{"newer than the grammar", "A.cs", "class A { void F() { a?.B = 1; } }\n", "", nil},
		{"type without a body", "A.cs", "class A : B;\n", "", nil},
		{"branches", "A.cs", "#if X\nclass A : B {\n#else\nclass A {\n#endif\n}\n", "", nil},
		{"open brace", "A.cs", "class A {\n  void F() {\n    G(\"}\");\n}\n", "1:9?", nil},
		{"missing semicolon", "A.cs", "class A {\n  int[] a = [];\n  void F() { G() }\n}\n", "3:14?", nil},
	})
}

func TestSavedForms(t *testing.T) {
	const clean = "{\n  \"é\": 1\n  \"b\": 2\n}\n"
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	want := findingsIn(t, t.TempDir(), "a.json", clean)
	for _, saved := range []string{"\xef\xbb\xbf" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "é", "\xe9"), wide} {
		if got := findingsIn(t, t.TempDir(), "a.json", saved); len(got) != 1 || got[0] != want[0] || got[0].Excerpt != `"b": 2` {
			t.Errorf("%q: got %+v, want %+v", saved, got, want)
		}
	}
}

func TestMessageNamesTheWholeCharacter(t *testing.T) {
	for path, content := range (files{"a.json": "{\u00a0}", "a.toml": "a =\u00a01"}) {
		if got := findingsIn(t, t.TempDir(), path, content)[0].Message; !strings.Contains(got, "U+00A0") {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestExcerptOfMinifiedLine(t *testing.T) {
	padding := strings.Repeat("é();", 5000)
	got := findingsIn(t, t.TempDir(), "a.js", padding+"oops(]"+padding)[0]
	if !strings.Contains(got.Excerpt, "oops(]") || utf8.RuneCountInString(got.Excerpt) > 122 || got.Column != 20006 {
		t.Errorf("got %+v", got)
	}
}

func TestAnyInputGivesAPlaceInTheFile(t *testing.T) {
	t.Setenv("PATH", "")
	t.Setenv("HOME", t.TempDir())
	root := t.TempDir()
	pieces := []string{"{", "}", "[", "]", "(", ")", "\"", "'", "\\", "/*", "//", "\n", "\r", "\t", " ", ":", ",", "=", "a", "é", "\xff", "\u2028", "#", "$", "<", "<?php ", "*", "&", "-", "\x01"}
	property.Check(t, func(r *rapid.T) {
		content := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(r, "pieces"), "")
		for _, extension := range strings.Fields("go js tsx py php rs cs sh zsh json jsonc jsonl yaml toml") {
			for _, f := range findingsIn(t, root, "a."+extension, content) {
				if f.Line < 1 || f.Line > 1+strings.Count(content, "\n")+strings.Count(content, "\r") || f.Column < 1 || f.Message == "" || strings.Contains(f.Excerpt+f.Message, "\n") {
					r.Fatalf("%s: %+v", extension, f)
				}
			}
		}
	})
}

func BenchmarkFiveHundredLines(b *testing.B) {
	for _, sample := range []struct{ path, head, unit string }{
		{"a.go", "package a\n", "func f%d(items []int, name string) int {\n\ttotal := len(name) + items[0]\n\treturn total * 2\n}\n\n"},
		{"a.ts", "", "export function f%d(items: number[], name: string): number {\n  const total = name.length + items[0]\n  return total * 2\n}\n\n"},
	} {
		content := sample.head
		for i := range 100 {
			content += fmt.Sprintf(sample.unit, i)
		}
		b.Run(sample.path, func(b *testing.B) {
			root := b.TempDir()
			for b.Loop() {
				if findings := findingsIn(b, root, sample.path, content); findings != nil {
					b.Fatal(findings)
				}
			}
		})
	}
}
