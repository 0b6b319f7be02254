package parsers_test

import (
	"errors"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/check/packages"
	"chainguard/internal/check/symbol"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/memory/outline"
	"chainguard/internal/project/workspace"
)

func FuzzCSharp(f *testing.F)     { fuzzLanguage(f, "csharp", "a.cs") }
func FuzzGo(f *testing.F)         { fuzzLanguage(f, "golang", "a.go") }
func FuzzTypeScript(f *testing.F) { fuzzLanguage(f, "javascript", "a.ts") }
func FuzzPHP(f *testing.F)        { fuzzLanguage(f, "php", "a.php") }
func FuzzPython(f *testing.F)     { fuzzLanguage(f, "python", "a.py") }
func FuzzRust(f *testing.F)       { fuzzLanguage(f, "rust", "a.rs") }

// fuzzLanguage holds all that reads a source file to lines that the file has.
func fuzzLanguage(f *testing.F, folder, name string) {
	language := parsers.For(name)
	for _, file := range testenv.Archived(f, "../"+folder+"/testdata/*.txtar") {
		if language.Handles(file.Name) && len(file.Data) > 400 {
			testenv.Seed(f, string(file.Data))
		}
	}
	f.Setenv("PATH", "") // so that the built-in tables stand in for the toolchains
	root := testenv.Tree(f, map[string]string{"go.mod": "module a\n", "Cargo.toml": "[package]\nname = 'a'\n[lib]\npath = 'a.rs'\n", "a.csproj": "<Project/>",
		"package.json": "{}", "composer.json": "{}", "requirements.txt": ""})
	f.Fuzz(func(t *testing.T, raw string) {
		source := string(textfile.Decode([]byte(raw)))
		lines := 1 + strings.Count(source, "\n")
		inFile := func(first, last int, what any) {
			if first < 1 || first > last || last > lines {
				t.Errorf("lines %d to %d of %d: %+v", first, last, lines, what)
			}
		}
		if language.Prepare != nil && !strings.Contains(strings.ToLower(source), "__halt_compiler") {
			if got := 1 + strings.Count(language.Prepare(source), "\n"); got != lines {
				t.Errorf("%d lines became %d", lines, got)
			}
		}
		ws := &workspace.Workspace{Context: t.Context(), Root: root}
		defer ws.Close()
		for _, c := range []*check.Check{&symbol.Check, &packages.Check} {
			findings, err := c.Run(&check.Pass{Workspace: ws, Path: name, Content: []byte(raw)})
			if err != nil && !errors.Is(err, check.ErrCannotTell) {
				t.Fatal(err)
			}
			for _, finding := range findings {
				inFile(finding.Line, finding.Line, finding)
			}
		}
		parts, err := outline.Of(t.Context(), name, []byte(raw), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range parts {
			inFile(part.StartLine, part.EndLine, part.Document)
		}
	})
}

// Files in no known language are outlined by their headings and statements.
func FuzzOtherText(f *testing.F) {
	testenv.Seed(f, "# A\n\nText <b>b</b>\n\nB\n===\n```\n# c\n```\n", "CREATE TABLE IF NOT EXISTS a (\n id int);\n-- b\n", "[a.b]\nc:\n  d: 1\n", "public class A {\n  // b\n  void f() {}\n}\ndef g\n")
	f.Fuzz(func(t *testing.T, raw string) {
		lines := 1 + strings.Count(string(textfile.Decode([]byte(raw))), "\n")
		for _, name := range strings.Fields("a.md a.rst a.sql a.yaml a.toml a.json a.java a.rb a.sh a.html Makefile") {
			parts, err := outline.Of(t.Context(), name, []byte(raw), nil)
			for _, part := range parts {
				if err != nil || part.StartLine < 1 || part.StartLine > part.EndLine || part.EndLine > lines {
					t.Errorf("%s: %+v of %d lines, %v", name, part.Document, lines, err)
				}
			}
		}
	})
}

func TestDeepNestingIsNotFollowed(t *testing.T) {
	const levels = 20_000
	call := strings.Repeat("f(", levels) + strings.Repeat(")", levels)
	for name, source := range map[string]string{"a.py": call, "a.ts": call, "a.php": "<?php " + call + ";", "a.cs": call + ";",
		"a.go": "package a\nvar a = " + call, "a.rs": "const A: u8 = " + call + ";"} {
		if file, err := parsers.For(name).Parse(t.Context(), name, []byte(source)); err != nil || !file.Broken || len(file.Refs) > levels/2 {
			t.Errorf("%s was followed: %v", name, err)
		}
	}
}
