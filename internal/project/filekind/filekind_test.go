package filekind

import (
	"testing"

	"chainguard/internal/project/languages"
)

func TestEveryLanguageNeedsTestsAndItsLockFilesAreKnown(t *testing.T) {
	for _, language := range languages.All {
		for _, extension := range language.Extensions {
			if file := "docs/cart" + extension; !IsSource(file) || !NeedsTests(file) {
				t.Errorf("%s is not treated as source", file)
			}
		}
		for _, manifest := range language.Manifests {
			for _, lock := range manifest.Locks {
				if !IsLock("app/" + lock) {
					t.Errorf("%s is not treated as a lock file", lock)
				}
			}
		}
	}
}

func TestTestSubject(t *testing.T) {
	for file, want := range map[string]string{
		"cart_test.go": "cart", "test_cart.py": "cart", "cart.spec.ts": "cart", "CartTests.cs": "Cart", "cart_unittest.cc": "cart",
		"cart_unittest.py": "", "Test.php": "", "contest.js": "", "cart_test.json": "",
	} {
		if subject, named := TestSubject(file); named != (want != "") || (named && subject != want) {
			t.Errorf("TestSubject(%q) = %q, %v; want %q", file, subject, named, want)
		}
	}
}
