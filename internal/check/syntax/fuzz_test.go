package syntax

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
)

// A problem has a place in the file, and the JSON reader agrees with encoding/json.
func FuzzData(f *testing.F) {
	testenv.Seed(f, "{\"a\": [1.5e3, \"\\u00e9\", null], // c\n\"b\": {},}", "a: &a [1]\n---\nb: {{ x }}\n- *a\n", "[a]\nb = 'c'\n[[a]]\n", "export A=\"b\nc\" # d\nE\n", "if a; then b <<E\nE\n", "package a\nfunc (",
		"#if 0\nf(\"${a}\\(b)\", R\"x(c)x\") /* d */\n", "<script lang=\"ts\">a</script><b c=\"d\">")
	f.Setenv("PATH", "")
	f.Setenv("HOME", f.TempDir())
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range strings.Fields("package.json a.jsonc a.jsonl a.yaml a.toml .env a.ini a.sh a.go a.kt a.swift a.cc a.vue a.xml a.css a.tf") {
			if !Check.Applies(name) {
				continue
			}
			for _, found := range findingsIn(t, root, name, text) {
				if found.Line < 1 || found.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") || found.Column < 1 || found.Message == "" || strings.Contains(found.Excerpt+found.Message, "\n") {
					t.Errorf("%s: %+v", name, found)
				}
				if found.Certain && (name == "package.json" || name == "a.jsonc") && utf8.ValidString(text) && json.Valid([]byte(text)) {
					t.Errorf("%s is valid: %+v", name, found)
				}
			}
		}
	})
}
