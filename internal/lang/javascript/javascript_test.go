package javascript_test

import (
	"slices"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/check/symbol/symboltest"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/javascript"
)

func TestWithNode(t *testing.T) {
	testenv.Slow(t, "compares many cases with a real tool")
	testenv.Need(t, "node")
	symboltest.Run(t, "testdata/*.txtar")
}

func TestWithoutNode(t *testing.T) {
	t.Setenv("PATH", "")
	symboltest.Run(t, "testdata/fallback/*.txtar")
}

func parse(t *testing.T, path, source string) *code.File {
	t.Helper()
	file, err := javascript.Language.Parse(t.Context(), path, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestDefinitions(t *testing.T) {
	file := parse(t, "a.js", `/** Adds. */
export const add = (a, b) => {
  return a + b
}
// Draws.
View.prototype.render = function (options) {}
`)
	type summary struct {
		name, signature, doc string
		line, endLine        int
	}
	var got []summary
	for def := range file.Definitions() {
		if def.Kind.IsCallable() {
			got = append(got, summary{def.Name, def.Signature, def.Doc, def.Line, def.EndLine})
		}
	}
	want := []summary{
		{"add", "add = (a, b) =>", "/** Adds. */", 2, 4},
		{"View.render", "View.prototype.render = function (options)", "// Draws.", 6, 6},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOptionalImports(t *testing.T) {
	file := parse(t, "a.js", `import 'a'
try { require('b') } catch {}
import('c').then(use).catch(ignore)
try { require('d') } finally {}
`)
	optional := map[string]bool{}
	for _, ref := range file.Refs {
		if ref.Use == code.Imported {
			optional[ref.Expr.Name] = ref.Guarded
		}
	}
	if len(optional) != 4 || optional["a"] || !optional["b"] || !optional["c"] || optional["d"] {
		t.Errorf("optional imports: %v", optional)
	}
}

func TestSyntaxNewerThanTheGrammar(t *testing.T) {
	for source, broken := range map[string]bool{
		"export type * from './a'":                                  false,
		"interface A<in out T, out U> {}":                           false,
		"function f() {\n  using a = g()\n  await using b = g()\n}": false,
		"interface A {\n  <T>(a: T): T\n  <T>(a: T, b: T): T\n}":    false,
		"declare const a: import('a').B<string>;":                   false,
		"export default function (a: string): void;":                false,
		"declare module 'a' {\n  global {\n    var b: 1\n  }\n}":    false,
		"const a = <a href=\"?a=1&b=2\">R & D</a>":                  false,
		"const a = await import(url(b).href)":                       false,
		"const a = await b<typeof import('c')>()":                   false,
		"function f( {":     true,
		"class A { m() { }": true,
	} {
		if got := parse(t, "a.tsx", source).Broken; got != broken {
			t.Errorf("%q: broken is %v", source, got)
		}
	}
}
