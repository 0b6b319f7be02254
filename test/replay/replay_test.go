package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

const (
	cart     = "def total(prices):\n    return sum(prices)\n\n\ndef count(prices):\n    return len(prices)\n\n\ndef first(prices):\n    return prices[0]\n"
	cartTest = "import unittest\nfrom cart import total\n\n\nclass Cart(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(total([2, 3]), 5)\n"
)

// history makes a project with two commits after its first. An empty file is one to delete.
func history(t *testing.T) options {
	testenv.Need(t, "python3")
	plugin, err := testenv.BuiltCheckout()
	if err != nil {
		t.Fatal(err)
	}
	repo := repository{t.TempDir(), append(testenv.GitEnvironment(), "PATH="+os.Getenv("PATH"))}
	for _, files := range []map[string]string{
		{".gitignore": "__pycache__\n", "cart.py": cart, "test_cart.py": cartTest, "old notes.md": "Prices are in cents.\n", "TODO.md": "Refunds\n"},
		{"cart.py": strings.Replace(cart, "sum(prices)", "floor(sum(prices))", 1) + "\n\ndef floor(amount):\n    return max(amount, 0)\n", "TODO.md": ""},
		{"old notes.md": "", "docs/notes.md": "Prices are in cents.\n", "docs/logo.png": "\x89PNG\x00"},
	} {
		for name, content := range files {
			if testenv.Write(t, repo.dir, name, content); content == "" {
				_ = os.Remove(filepath.Join(repo.dir, name))
			}
		}
		if _, err := repo.run("sh", "-c", "git init -q && git add -A && git commit -qm 'The total of a cart is never negative'"); err != nil {
			t.Fatal(err)
		}
	}
	return options{plugin: plugin, checkout: repo.dir, commits: "HEAD~2..HEAD", test: "python3 -m unittest"}
}

func TestReplay(t *testing.T) {
	for name, c := range map[string]struct {
		change      func(*options)
		interrupted bool
		says        string
	}{
		"a careful agent":        {func(*options) {}, false, "cart.py:1-2 `def total(prices)`"},
		"one that uses tools":    {func(o *options) { o.tools = true }, false, "chainguard_finish → result"},
		"one that skips tests":   {func(o *options) { o.skipTests = true }, true, "No test run proves these changes"},
		"one that invents calls": {func(o *options) { o.plant = "def later():\n    return subtotal([])" }, true, "`subtotal`"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := history(t)
			c.change(&o)
			var log strings.Builder
			counted, err := run(t.Context(), o, &log)
			if err != nil {
				t.Fatal(err, "\n", log.String())
			}
			counted.print(&log)
			if counted.interrupted() != c.interrupted || len(counted.characters) != 2 || !strings.Contains(log.String(), c.says) {
				t.Errorf("want two turns, interrupted = %v, and %q:\n%s", c.interrupted, c.says, &log)
			}
		})
	}
}

func TestUncommittedWorkIsLeftAlone(t *testing.T) {
	o := history(t)
	testenv.Write(t, o.checkout, "cart.py", "mine")
	_, err := run(t.Context(), o, t.Output())
	if content, _ := os.ReadFile(filepath.Join(o.checkout, "cart.py")); err == nil || string(content) != "mine" {
		t.Errorf("got %v, and the file holds %q", err, content)
	}
}

func TestEditsNameUniqueText(t *testing.T) {
	content, want := "a\nx\nb\nx\nx\nc", "new\na\nx\nb\nx\ny\n"
	for _, e := range editsOf(content, want, "@@ -0,0 +1 @@\n@@ -5 +6 @@\n@@ -6 +6,0 @@\n") {
		if strings.Count(content, e.old) != 1 {
			t.Fatalf("%q is not unique in %q", e.old, content)
		}
		content = strings.Replace(content, e.old, e.replacement, 1)
	}
	if content != want {
		t.Errorf("got %q", content)
	}
}
