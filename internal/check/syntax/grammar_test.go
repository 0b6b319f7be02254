//go:build unix

package syntax

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/parsers"
)

// withoutPrograms hides the installed toolchains.
func withoutPrograms(t *testing.T) {
	for _, name := range []string{"PATH", "JAVA_HOME", "HOME"} {
		t.Setenv(name, t.TempDir())
	}
}

func TestJava(t *testing.T) {
	testenv.Slow(t, "starts javac")
	testenv.Need(t, "javac")
	expect(t, []example{
		{"valid", "A.java", "record A(int a) { int f(Object o) { return switch (o) { case A(int b) -> b; default -> 0; }; } }\n", "", nil},
		{"missing semicolon", "A.java", "class A {\n  int é = 1\n  int b;\n}\n", "2:12", nil},
		{"a regular expression's escape", "A.java", "class A { String a = \"\\d\"; }\n", "1:24", nil},
		{"newer than the grammar and the compiler", "A.java", "import module java.base;\nclass A {}\n", "", nil},
		{"only the grammar objects", "A.java", "class A { A() { int a = 1; super(); } Unknown b; }\n", "", nil},
	})
}

func TestJavaTokensThatNeedTheCompiler(t *testing.T) {
	for field, want := range map[string]bool{
		`String a = "\d";`: true, `String a = "C:\users";`: true, `char a = 'ab';`: true, `char a = '\d';`: true,
		`long a = 3_000_000_000;`: true, `int class = 1;`: true, `void f(int default) {}`: true,
		`String a = "\\d\u00e9\0\"";`: false, `char a = '\'', b = 'é', c = '\\', d = '\177';`: false,
		`long a = 30000000000L, b = -2147483648;`: false, `Object record = A.class, var = int.class;`: false,
		"String a = \"\"\"\n b\\\n\\s\"\"\";": false,
	} {
		root, err := parsers.ExtractorFor(".java").Tree(t.Context(), ".java", "class A { "+field+" }")
		if err != nil {
			t.Fatal(err)
		}
		if got := root.HasError() || hasDoubtfulToken(root); got != want {
			t.Errorf("%s: got %v", field, got)
		}
	}
}

func TestRuby(t *testing.T) {
	testenv.Need(t, "ruby")
	future := files{".ruby-version": "9.9.0\n"}
	expect(t, []example{
		{"valid", "a.rb", "é = 'ü'\nBEGIN { exit 1 }\n__END__\n(\n", "", nil},
		{"broken", "a.rb", "a = 1\nb = )\n", "2:1", nil},
		{"Gemfile", "Gemfile", "gem 'a', ,\n", "1:1", nil},
		{"shebang", "bin/tool", "#!/usr/bin/env ruby\nb = )\n", "2:1", nil},
		{"newer pin", "a.rb", "b = )\n", "1:1?", future},
		{"a generator's template", "templates/a.rb", "class <%= name %>\nend\n", "", nil},
	})
}

func TestRubyLoadsNothing(t *testing.T) {
	testenv.Need(t, "ruby")
	root := testenv.Tree(t, files{"load.rb": "File.write(File.join(__dir__, 'ran'), '')\n"})
	findingsIn(t, root, "a.rb", "#!/usr/bin/ruby -r"+filepath.Join(root, "load.rb")+"\na = 1\n")
	if _, err := os.Stat(filepath.Join(root, "ran")); err == nil {
		t.Error("the option on the first line was obeyed")
	}
}

func TestTerraform(t *testing.T) {
	testenv.Slow(t, "starts terraform")
	testenv.Need(t, "terraform")
	expect(t, []example{
		{"valid", "a.tf", "locals {\n  a = \"${f(\"}\")}\"\n  b = <<-E\n  (\n  E\n}\n", "", nil},
		{"broken", "a.tf", "locals {\n  a = 1 b = 2\n}\n", "2:3", nil},
	})
}

func TestHintsWithoutAToolchain(t *testing.T) {
	withoutPrograms(t)
	expect(t, []example{
		{"Java", "A.java", "class A {\n  int a = 1\n  int b;\n}\n", "2:12?", nil},
		{"Java's text block", "A.java", "class A { char c = '{'; String a = \"\"\"\n (\\\"\"\" \"\"\"; }\n", "", nil},
		{"Ruby", "a.rb", "def f(a\n  1\nend\n", "1:6?", nil},
		{"Terraform", "a.tf", "locals {\n  a = 1\n", "1:8?", nil},
		{"HCL 1", "vault.hcl", "path \"$${a\" { # (\n  b = 1,\n  c = <<E\n(\nE\n}\n", "", nil},
		{"Kotlin", "a.kt", "fun f() {\n  g(\"${h(1}\")\n}\n", "2:9?", nil},
		{"Kotlin's literals", "a.kt", "/* /* ( */ ' */\nfun `it's`() = \"\"\"\\\"\"\"\" + '\"' + \"${f(\"}\")}\" + $$\"${\"\n", "", nil},
		{"Kotlin's gaps", "a.kt", "class A\ninternal constructor(a: Int) : B { val b = 0b1u }\n", "", nil},
		{"Kotlin without a value", "a.kts", "val a =\nval b = 1\n", "1:7?", nil},
		{"Swift", "a.swift", "func f() {\n  let a = \"b\n}\n", "2:11?", nil},
		{"Swift's literals", "a.swift", "let a = #\"\\(\"\"# + \"\\(f(\")\"))\"\nlet r = /\\(\"/\nlet s = (a / b) / c\n", "", nil},
		{"Swift's branches", "a.swift", "#if A\nlet a = #Macro {\n}\n#else\n#endif\n", "", nil},
		{"C", "a.c", "int f(void) {\n  int a = g(1)\n  return a;\n}\n", "2:15?", nil},
		{"C's branches", "a.c", "#if 0\nit's (\n#elif A\nif (a) {\n#else\nif (b) {\n#endif\n}\n#define B do { \\\n (\n", "", nil},
		{"C's other branch", "a.c", "#ifdef _WIN32\nint a;\n#else\nint b = (1;\n#endif\n", "4:9?", nil},
		{"C's comment after a directive", "a.h", "#define A 1 /* it's\n ( */\n#error don't\n", "", nil},
		{"C's macros", "a.h", "class API A {\n  Q_OBJECT\n  void f() LOCKS(m)\n      REQUIRES(n);\n  ~A();\n};\n", "", nil},
		{"C++'s literals", "a.cpp", "auto a = R\"x()\")x\"; int b = 1'000; auto c = L'(';\n", "", nil},
		{"C++", "a.cpp", "namespace a {\nvoid f() {\n}\n", "1:13?", nil},
	})
}

func TestComponents(t *testing.T) {
	expect(t, []example{
		{"Vue", "a.vue", "<template><p>é</p></template>\n<script setup lang=\"ts\">\nconst a: number = )\n</script>\n", "3:19", nil},
		{"two scripts", "a.vue", "<script>const a = 1</script>\n<script setup generic=\"T extends A<B>\">const a = 1</script>\n", "", nil},
		{"types need lang", "a.vue", "<script>let a: number</script>\n", "1:14", nil},
		{"another language", "a.vue", "<script lang=\"coffee\">\nf = -> 1\n</script>\n", "", nil},
		{"scripts of the page", "a.vue", "<!--\n<script>(</script>\n-->\n<template>\n<script>(</script>\n</template>\n", "", nil},
		{"never closed", "a.vue", "<script setup>\nlet a\n", "1:1", nil},
		{"Svelte", "a.svelte", "<script>\n  export let a\n  $: b = a +\n</script>\n", "4:1", nil},
		{"a snippet is exported", "a.svelte", "<script module>\nexport { row }\n</script>\n{#snippet row()}{/snippet}\n", "", nil},
		{"Svelte's head", "a.svelte", "<svelte:head>\n<script>{a b}</script>\n</svelte:head>\n{@html `<script>${a}</script>`}\n", "", nil},
	})
}

func TestXMLAndCSS(t *testing.T) {
	expect(t, []example{
		{"valid", "pom.xml", "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<a b=\"${c}\">&oslash;<![CDATA[<]]></a>\n", "", nil},
		{"mismatched", "pom.xml", "<a>\n  <b>${c}\n</a>\n", "3:4", nil},
		{"bare ampersand", "a.csproj", "<a>b & c</a>\n", "1:6", nil},
		{"repeated attribute", "a.xml", "<a b=\"1\" x:b=\"2\" b=\"3\"/>\n", "1:1", nil},
		{"a comment before the declaration", "pom.xml", "<!-- MIT -->\n<?xml version=\"1.0\"?>\n<a/>\n", "2:1", nil},
		{"a style sheet", "a.xml", "\ufeff<?xml version=\"1.0\"?>\n<?xml-stylesheet href=\"a\"?>\n<a/>\n", "", nil},
		{"second root", "pom.xml", "<a/>\n<b/>\n", "2:1", nil},
		{"fragment", "a.xml", "<a/>\n<b/>\n", "2:1?", nil},
		{"entity of a DTD", "a.xml", "<!DOCTYPE a [<!ENTITY own \"c\">]>\n<a>&own;</a>\n", "", nil},
		{"another format", "a.config", "a = <b\n", "", nil},
		{"Tailwind and hacks", "a.css", "@theme { --a: 1; }\n.a { @apply b c; *zoom: 1; &:hover { color: red } }\n", "", nil},
		{"open block", "a.css", ".a {\n  color: red;\n", "2:14", nil},
		{"extra brace", "a.css", ".a { color: red }\n}\n", "2:1", nil},
		{"missing semicolon", "a.css", ".a {\n  color: red\n  margin: 0;\n}\n", "2:13?", nil},
	})
}

func TestSavedWrongly(t *testing.T) {
	_, utf16, err := textfile.Unwrap([]byte("\xff\xfe"))
	if err != nil {
		t.Fatal(err)
	}
	wide := func(text string) string { return string(utf16.Wrap([]byte(text))) }
	const mark = textfile.UTF8Mark
	for _, c := range []struct{ path, content, cause string }{
		{"a.py", wide("a = 1\n"), "UTF-16"}, {"a.go", wide("package a\n"), "UTF-16"}, {"a.js", wide("f()\n"), "UTF-16"},
		{"package.json", wide("{}"), "UTF-16"}, {"a.cs", wide("class A {}\n"), ""}, {"a.xml", wide("<a/>"), ""},
		{"pyproject.toml", mark + "a = 1\n", "byte order mark"}, {"A.java", mark + "class A {}\n", "byte order mark"},
		{"a.sh", mark + "#!/bin/sh\n", "byte order mark"}, {"a.php", mark + "<?php\nnamespace A;\n", "byte order mark"},
		{"Cargo.toml", mark + "a = 1\n", ""}, {"a.go", mark + "package a\r\n", ""},
		{"a.go", "package a // \xe9\n", "UTF-8"},
		{"a.sh", "# a\r\necho a\r\n", "CRLF"}, {"tool", "#!/usr/bin/env node\r\nf()\r\n", "CRLF"},
		{"a.js", "#!/usr/bin/env node\r\nf()\r\n", ""}, {"a.sh", "cat <<E\na\r\nE\n", ""},
	} {
		found := findingsIn(t, t.TempDir(), c.path, c.content)
		if c.cause == "" && len(found) > 0 {
			t.Errorf("%s: %v", c.path, found)
		} else if c.cause != "" && (len(found) != 1 || !found[0].Certain || !strings.Contains(found[0].Message, c.cause)) {
			t.Errorf("%s: got %v, want a finding about %s", c.path, found, c.cause)
		}
	}
}
