package rust

import (
	"strings"
	"testing"
)

func TestSplitTests(t *testing.T) {
	const tests = "/// é\n#[cfg(test)]\n#[allow(unused)]\nmod tests { const A: &str = \"}\"; }"
	code, got, ok := SplitTests("//! top\nfn a() {}\n" + tests + "\nfn b() {}\n// end")
	if !ok || strings.TrimSpace(got) != tests || code != "//! top\nfn a() {}\nfn b() {}\n// end\n" {
		t.Errorf("got %q, %q, %t", code, got, ok)
	}
	for _, source := range []string{"#[cfg(test)] mod tests;", "mod a { #[test] fn b() {} }", "#[cfg(all(test, unix))] mod a {}", "fn ("} {
		if _, _, ok := SplitTests(source); ok {
			t.Errorf("%s was split", source)
		}
	}
}
