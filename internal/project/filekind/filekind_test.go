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

func TestWhatCodeMayReadIsCode(t *testing.T) {
	for _, file := range []string{"rates.txt", "src/stop_words.txt", "docs/requirements.txt", "CMakeLists.txt", "app/prompts/greet.md",
		"data/logo.png", "tests/golden/report.md", "testdata/README.md", "VERSION", "beads/issues.jsonl", "notes.py",
		".cargo/config", ".ci/requirements.txt", ".nvmrc"} {
		if !IsCode(file) {
			t.Errorf("%s is not treated as code", file)
		}
	}
	for _, file := range []string{"README.txt", "LICENSE-MIT", "release_notes.txt", "docs/usage.txt", "guide.md", "data/README.md",
		"docs/data/chart.png", ".beads/issues.jsonl", "web/.taskmaster/tasks/tasks.json", "web/.claude/settings.json", ".mcp.json",
		".drafts/COMMIT_MSG", ".tmp/pr.txt"} {
		if IsCode(file) {
			t.Errorf("%s is treated as code", file)
		}
	}
}
